"""Runs one workload on every engine that has it."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from harness import outputs
from harness.console import Command, say
from harness.datasets import dataset, warm
from harness.engines import Engine
from harness.measure import Run, measure
from harness.options import Options
from harness.scratch import Scratch
from harness.workloads import Workload


class Contest:
    def __init__(self, workload: Workload, options: Options, scratch: Scratch) -> None:
        self._workload = workload
        self._options = options
        self._scratch = scratch
        self._inputs = [dataset(name, options) for name in workload.datasets]
        self._reference: outputs.Reference | None = None

    def run(self, engines: list[Engine]) -> dict[str, list[Run]]:
        """Each engine's runs, up to its first failure. They take turns, so that drift hits all alike."""
        self._scratch.clear()
        runs: dict[str, list[Run]] = {engine.name: [] for engine in engines}
        for turn in range(self._options.repeat):
            for engine in engines:
                if not any(run.failure for run in runs[engine.name]):
                    runs[engine.name].append(self._run_once(engine, turn))
        return runs

    def _run_once(self, engine: Engine, turn: int) -> Run:
        self._scratch.start_run()
        for path in self._inputs:
            warm(path)
        name = f"{self._workload.name}-{engine.name}"
        evidence = log = self._scratch.logs / f"{name}-{turn}.log"
        run = measure(
            engine.commands[self._workload.name] + self._arguments(), self._scratch, log, self._options.timeout
        )
        if not run.failure:
            try:
                run.output = self._check_output()
            except (outputs.OutputError, OSError) as error:
                run.failure = f"MISMATCH ({error})"
                evidence = self._scratch.keep_mismatch(name)
        outcome = f"{run.failure}, see {evidence}" if run.failure else "ok"
        say(f"{self._workload.name} on {engine.name}: {run.wall_s:.2f} s, {outcome}")
        return run

    def _arguments(self) -> Command:
        arguments: Command = []
        for option, path in zip(("--input", "--input2"), self._inputs, strict=False):
            arguments += [option, path]
        arguments += ["--output", self._scratch.output, "--parallelism", str(self._options.parallelism)]
        if self._workload.large_state:
            arguments += ["--memory", "256MiB"]
        if self._workload.streaming and self._options.checkpoints:
            interval = "10s" if self._workload.large_state else "1s"
            arguments += ["--checkpoint-dir", self._scratch.checkpoints, "--checkpoint-interval", interval]
        return arguments

    def _check_output(self) -> outputs.Summary:
        # In another process, because this one's peak RSS counts towards that of each program it starts.
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            summary = pool.submit(
                outputs.check, self._scratch.output, self._workload.comparison, self._reference
            ).result()
        if self._reference is None:
            self._scratch.keep_as_reference()
            self._reference = outputs.Reference(self._scratch.reference, summary)
        return summary
