"""Formats a report for the docs."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass

from harness.results import Report, Result


@dataclass(frozen=True)
class _Column:
    title: str
    cell: Callable[[Result], str]
    numeric: bool = True


_COLUMNS = (
    _Column("Workload", lambda result: f"`{result.workload}`", numeric=False),
    _Column("Engine", lambda result: result.engine, numeric=False),
    _Column("Wall s", lambda result: _number(result.wall_s, ".2f")),
    _Column("Job s", lambda result: _number(result.job_s, ".2f")),
    _Column("CPU s", lambda result: _number(result.cpu_s, ".1f")),
    _Column("Peak RSS MiB", lambda result: _number(result.rss_mib, ",.0f")),
    _Column("Checkpoints", lambda result: _number(result.checkpoints, ".0f")),
    _Column("Rows", lambda result: _number(result.rows, ",")),
    _Column("Wall / Weir", lambda result: _number(result.wall_ratio, ".2f")),
    _Column("Job / Weir", lambda result: _number(result.job_ratio, ".2f")),
    _Column("Output", lambda result: result.check, numeric=False),
)


def render(report: Report) -> str:
    return "\n".join([*_table(report.results), "", *_conditions(report), *_means(report)])


def _number(value: float | None, spec: str) -> str:
    return "" if value is None else format(value, spec)


def _table(results: list[Result]) -> list[str]:
    columns = [_lay_out(column, results) for column in _COLUMNS if any(map(column.cell, results))]
    return [f"| {' | '.join(row)} |" for row in zip(*columns, strict=True)]


def _lay_out(column: _Column, results: list[Result]) -> list[str]:
    """The title, rule and cells, padded so that the table also reads well in a terminal."""
    texts = [column.title, *map(column.cell, results)]
    width = max(map(len, texts))
    title, *cells = (text.rjust(width) if column.numeric else text.ljust(width) for text in texts)
    return [title, "-" * (width - 1) + (":" if column.numeric else "-"), *cells]


def _conditions(report: Report) -> list[str]:
    machine = report.machine
    runs = "one run" if report.repeat == 1 else f"median of {report.repeat} runs"
    checkpoints = "with checkpoints" if report.checkpoints else "no checkpoints"
    versions = ", ".join(f"{engine} ({version})" for engine, version in report.versions.items())
    inputs = f"scale {report.scale:g}, seed {report.seed}"
    return [
        f"- Settings: {inputs}, parallelism {report.parallelism}, {checkpoints}, {runs}.",
        f"- Machine: {machine.cpu}, {machine.cores} cores, {machine.memory_gib:.0f} GiB.",
        f"- Engines: {versions}.",
    ]


def _means(report: Report) -> list[str]:
    lines = []
    for engine in report.versions:
        results = [result for result in report.results if result.engine == engine]
        wall = [result.wall_ratio for result in results if result.wall_ratio]
        job = [result.job_ratio for result in results if result.job_ratio]
        if len(wall) > 1:
            means = f"wall {statistics.geometric_mean(wall):.2f}"
            if job:
                means += f", job {statistics.geometric_mean(job):.2f}"
            lines.append(f"- {engine} / Weir, geometric mean of {len(wall)} workloads: {means}.")
    return lines
