"""Times one process."""

import os
import resource
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from harness.cache import BENCH
from harness.console import Command
from harness.outputs import Summary
from harness.scratch import Scratch


@dataclass
class Run:
    wall_s: float
    job_s: float | None  # by the program's own clock, without its start-up
    cpu_s: float
    rss_mib: float
    checkpoints: float | None
    failure: str | None
    output: Summary | None = None


def measure(command: Command, scratch: Scratch, log: Path, timeout: float) -> Run:
    environment = os.environ | {
        "TMPDIR": str(scratch.temporary),
        "PYTHONPATH": str(BENCH),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
    }
    with log.open("wb") as out:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=scratch.work, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=out
        )
        usage = _wait(child, timeout)
        wall_s = time.perf_counter() - start

    metrics = _metrics(log)
    return Run(
        wall_s=wall_s,
        job_s=metrics.get("job_s"),
        cpu_s=usage.ru_utime + usage.ru_stime,
        rss_mib=usage.ru_maxrss / 1024,
        checkpoints=metrics.get("checkpoints"),
        failure=_failure(child.returncode, metrics) if wall_s < timeout else "TIMEOUT",
    )


def _wait(child: subprocess.Popen[bytes], timeout: float) -> resource.struct_rusage:
    """Kills the child on a timeout or an interruption. Popen's own wait would lose the resource usage."""
    signal.signal(signal.SIGALRM, lambda _signal, _frame: os.kill(child.pid, signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, timeout)
    try:
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)  # unreaped, its id stays safe to signal
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        os.kill(child.pid, signal.SIGKILL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    return usage


def _metrics(log: Path) -> dict[str, float]:
    """Reads lines such as `METRICS job_s=1.5 late=0`."""
    lines = [line for line in log.read_text(errors="replace").splitlines() if line.startswith("METRICS ")]
    pairs = (word.split("=") for line in lines for word in line.split()[1:])
    return {name: float(value) for name, value in pairs}


def _failure(exit_status: int, metrics: dict[str, float]) -> str | None:
    if exit_status == 0:
        return None
    return "LATE DATA" if metrics.get("late") else f"FAILED (exit {exit_status})"
