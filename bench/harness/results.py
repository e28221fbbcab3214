"""Condenses runs into the figures that are reported."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass

from harness.machine import Machine
from harness.measure import Run
from harness.workloads import WEIR


@dataclass
class Result:
    """One engine on one workload. It has no figures if a run failed."""

    workload: str
    engine: str
    check: str
    runs: list[Run]
    wall_s: float | None = None
    job_s: float | None = None
    cpu_s: float | None = None
    rss_mib: float | None = None
    checkpoints: float | None = None
    rows: int | None = None
    wall_ratio: float | None = None  # both ratios are over the wall time of Weir's whole process
    job_ratio: float | None = None

    @property
    def failed(self) -> bool:
        return any(run.failure for run in self.runs)


@dataclass
class Report:
    scale: float
    seed: int
    repeat: int
    parallelism: int
    checkpoints: bool
    machine: Machine
    versions: dict[str, str]
    results: list[Result]


def condense(workload: str, runs_by_engine: dict[str, list[Run]]) -> list[Result]:
    compared = sum(not runs[0].failure for runs in runs_by_engine.values()) > 1
    results = [_result(workload, engine, runs, compared) for engine, runs in runs_by_engine.items()]
    if weir_s := next((result.wall_s for result in results if result.engine == WEIR), None):
        for result in results:
            if result.engine != WEIR:
                result.wall_ratio = result.wall_s and result.wall_s / weir_s
                result.job_ratio = result.job_s and result.job_s / weir_s
    return results


def _result(workload: str, engine: str, runs: list[Run], compared: bool) -> Result:
    last = runs[-1]
    if last.failure:
        return Result(workload, engine, last.failure, runs)
    return Result(
        workload,
        engine,
        "agrees" if compared else "not compared",
        runs,
        wall_s=_median(run.wall_s for run in runs),
        job_s=_median(run.job_s for run in runs),
        cpu_s=_median(run.cpu_s for run in runs),
        rss_mib=max(run.rss_mib for run in runs),
        checkpoints=_median(run.checkpoints for run in runs),
        rows=last.output.rows if last.output else None,
    )


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.median(known) if known else None
