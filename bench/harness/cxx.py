"""Builds the generator and the native programs."""

import subprocess
from functools import cache
from pathlib import Path

from harness.cache import BENCH, CACHE, cached, fingerprint
from harness.console import call
from harness.machine import cpu_model

_FLAGS = ("-std=c++23", "-O3", "-march=native", "-pthread", "-Wall", "-Wextra", "-Werror")


@cache
def compiler_version() -> str:
    return subprocess.check_output(["g++", "-dumpfullversion"], text=True).strip()


def generator() -> Path:
    return _build("generator", sorted((BENCH / "generator").glob("*.cpp")))


def native_program(workload: str) -> Path:
    return _build(workload, [BENCH / "native" / f"{workload}.cpp"])


def _build(name: str, sources: list[Path]) -> Path:
    headers = sorted(sources[0].parent.glob("*.hpp"))
    key = fingerprint([_FLAGS, compiler_version(), cpu_model(), *(path.read_bytes() for path in sources + headers)])
    folder = CACHE / "programs" / f"{name}-{key}"
    cached(folder, f"building {name}", lambda: call(["g++", *_FLAGS, *sources, "-o", folder / name]))
    return folder / name
