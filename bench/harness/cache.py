"""Keeps what is slow to make: peers, compiled programs and generated data."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from harness.console import say

BENCH = Path(__file__).resolve().parent.parent
REPOSITORY = BENCH.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "weir"


def fingerprint(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:10]


def cached(folder: Path, action: str, fill: Callable[[], None]) -> Path:
    """Calls `fill` on an emptied folder, unless an earlier call finished.

    A marker stands for success, because an installed environment would not survive being renamed into place.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    marker = folder / ".complete"
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not marker.exists():
            say(action)
            empty(folder)
            fill()
            marker.touch()
    return folder


def empty(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder
