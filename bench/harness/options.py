"""The command line."""

import argparse
import math
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.cache import CACHE
from harness.workloads import PEER_WORKLOADS, WEIR, WORKLOADS


@dataclass(frozen=True)
class Options:
    workloads: list[str] | None
    engines: list[str]
    weir: Path | None
    scale: float
    seed: int
    repeat: int
    parallelism: int
    timeout: int
    checkpoints: bool
    scratch: Path
    json: Path | None
    java_home: Path | None
    java_heap: str
    java_options: list[str]


def parse_options(words: Sequence[str]) -> Options:
    parser = _parser()
    options = Options(**vars(parser.parse_args(words)))
    if not 0 < options.scale < math.inf or min(options.repeat, options.parallelism, options.timeout) < 1:
        parser.error("scale, repeat, parallelism and timeout must be positive")
    if not 0 <= options.seed < 2**64:
        parser.error("the seed must be an unsigned 64-bit number")
    if options.weir and WEIR not in options.engines:
        parser.error("--weir needs weir among the engines")
    return options


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Runs the engines in turn on the same files, checks that outputs agree, and prints the times.",
        epilog="The exit status is 1 if a run fails or outputs disagree.",
    )
    engines = [*PEER_WORKLOADS, WEIR]
    add = parser.add_argument
    add(
        "--workloads",
        type=_subset(list(WORKLOADS)),
        metavar="A,B",
        help=f"of {', '.join(WORKLOADS)} (default: all but the profiles)",
    )
    add(
        "--engines",
        type=_subset(engines),
        default="duckdb,native,weir",
        metavar="A,B",
        help=f"of {', '.join(engines)} (default: %(default)s)",
    )
    add("--weir", type=_path, metavar="DIR", help="take Weir's programs from DIR, and skip the build")
    add("--scale", type=float, default=1.0, help="multiplies the size of the inputs (default: 1)")
    add("--seed", type=int, default=1, help="of the inputs (default: 1)")
    add("--repeat", type=int, default=1, help="times are medians, and RSS is the maximum (default: 1)")
    add("--parallelism", type=int, default=2, help="threads per engine (default: 2)")
    add("--timeout", type=int, default=900, help="seconds per run (default: 900)")
    add("--checkpoints", action=argparse.BooleanOptionalAction, default=True, help="in stream jobs (default: on)")
    add("--scratch", type=_path, default=CACHE / "bench", metavar="DIR", help="for inputs, outputs and logs")
    add("--json", type=_path, metavar="FILE", help="for the results (default: a new file in the scratch folder)")
    add("--java-home", type=_path, metavar="DIR", help="another JDK for Spark and Flink")
    add("--java-heap", default="8g", metavar="SIZE", help="(default: 8g)")
    add("--java-options", type=shlex.split, default=[], metavar="WORDS", help="as in --java-options='-Da=1 -Db=2'")
    return parser


def _path(text: str) -> Path:
    return Path(text).absolute()


def _subset(known: list[str]) -> Callable[[str], list[str]]:
    """A parser of comma-separated names, which puts them in the order of `known`."""

    def parse(text: str) -> list[str]:
        names = text.split(",")
        if unknown := [repr(name) for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f"unknown: {', '.join(unknown)}")
        return [name for name in known if name in names]

    return parse
