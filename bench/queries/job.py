"""The command line and the clock that the Python peers share."""

import argparse
import time
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Job:
    workload: str
    input: str
    input2: str
    output: Path
    parallelism: int

    @property
    def part(self) -> Path:
        return self.output / "part-00000"


def parse_job(workloads: Iterable[str]) -> Job:
    parser = argparse.ArgumentParser()
    parser.add_argument("workload", choices=list(workloads))
    parser.add_argument("--input", required=True)
    parser.add_argument("--input2", default="")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--parallelism", type=int, required=True)
    known, _checkpoint_options = parser.parse_known_args()
    return Job(**vars(known))


@contextmanager
def timed(job: Job) -> Generator[None]:
    job.output.mkdir(parents=True, exist_ok=True)
    start = time.perf_counter()
    yield
    print(f"METRICS job_s={time.perf_counter() - start}")
