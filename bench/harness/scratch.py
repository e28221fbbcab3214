"""The folder that runs write to."""

import fcntl
import shutil
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from harness.cache import empty
from harness.console import BenchError


class Scratch:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.logs = root / "logs"
        self.reference = root / "reference"
        self.work = root / "work"
        self.output = self.work / "output"
        self.checkpoints = self.work / "checkpoints"
        self.temporary = self.work / "tmp"

    def start_run(self) -> None:
        empty(self.work)
        self.temporary.mkdir()

    def keep_as_reference(self) -> None:
        shutil.rmtree(self.reference, ignore_errors=True)
        self.output.rename(self.reference)

    def keep_mismatch(self, name: str) -> Path:
        """Sets the output and its reference aside, for the user to compare."""
        folder = empty(self.root / "mismatch" / name)
        if self.output.exists():
            self.output.move_into(folder)
        if self.reference.exists():
            self.reference.copy_into(folder)
        return folder

    def clear(self) -> None:
        shutil.rmtree(self.work, ignore_errors=True)
        shutil.rmtree(self.reference, ignore_errors=True)


@contextmanager
def claim_scratch(root: Path) -> Generator[Scratch]:
    scratch = Scratch(root)
    scratch.logs.mkdir(parents=True, exist_ok=True)
    with (root / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BenchError(f"another benchmark is using {root}") from None
        try:
            yield scratch
        finally:
            scratch.clear()
