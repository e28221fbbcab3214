"""Compares the outputs of two engines."""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.workloads import Comparison

_TOLERANCE = 1e-6
_BLOCK_SIZE = 4 << 20


class OutputError(Exception):
    """An output is malformed, or differs from the reference."""


@dataclass(frozen=True)
class Summary:
    rows: int
    digest: str | None  # doubles have none, because their last digits may differ


@dataclass(frozen=True)
class Reference:
    folder: Path
    summary: Summary


def check(folder: Path, comparison: Comparison, reference: Reference | None) -> Summary:
    """Raises OutputError unless the output is well formed and agrees with the reference, if there is one."""
    summary = _summarize(folder, comparison)
    if reference is None:
        return summary
    if summary.rows != reference.summary.rows:
        raise OutputError(f"{summary.rows} rows against {reference.summary.rows}")
    if summary.digest != reference.summary.digest:
        raise OutputError("rows differ")
    if comparison is Comparison.APPROXIMATE and not _close(folder, reference.folder):
        raise OutputError("values differ")
    return summary


def _summarize(folder: Path, comparison: Comparison) -> Summary:
    rows = digest = 0
    for block in _blocks(folder):
        rows += block.count(b"\n")
        if comparison is Comparison.IN_ORDER:
            digest = zlib.crc32(block, digest)
        elif comparison is Comparison.ANY_ORDER:
            # A CRC is linear, so without squaring, values swapped between rows could cancel out.
            digest += sum(crc * crc for crc in map(zlib.crc32, block[:-1].split(b"\n")))
    return Summary(rows, None if comparison is Comparison.APPROXIMATE else f"{digest % 2**64:016x}")


def _close(folder: Path, reference: Path) -> bool:
    actual, expected = _doubles_by_key(folder), _doubles_by_key(reference)
    return actual.keys() == expected.keys() and all(_close_row(row, expected[key]) for key, row in actual.items())


def _close_row(actual: tuple[float, ...], expected: tuple[float, ...]) -> bool:
    return len(actual) == len(expected) and all(
        math.isclose(a, b, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE) for a, b in zip(actual, expected, strict=True)
    )


def _doubles_by_key(folder: Path) -> dict[bytes, tuple[float, ...]]:
    rows = (line.split(b",") for block in _blocks(folder) for line in block.splitlines())
    try:
        return {key: tuple(map(float, values)) for key, *values in rows}
    except ValueError as error:
        raise OutputError(str(error)) from error


def _blocks(folder: Path) -> Iterator[bytes]:
    """The part files in name order, as blocks of whole lines."""
    parts = sorted(folder.glob("part-*"))
    if not parts:
        raise OutputError("no part files")
    for part in parts:
        with part.open("rb") as file:
            while block := file.read(_BLOCK_SIZE) + file.readline():
                if not block.endswith(b"\n"):
                    raise OutputError(f"{part.name} does not end with a newline")
                yield block
