"""Messages for the user. Standard output is kept for the report."""

import shlex
import subprocess
import sys
from pathlib import Path

type Command = list[str | Path]


class BenchError(Exception):
    """A reason to stop, worded for the user."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def call(command: Command) -> None:
    """Runs a step that must succeed, with its output among the messages."""
    try:
        status = subprocess.call(command, stdout=sys.stderr)
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
    if status != 0:
        raise BenchError(f"exit status {status} from {shlex.join(map(str, command))}")
