"""The program behind scripts/bench."""

import dataclasses
import json
import sys
import time

from harness import markdown
from harness.console import BenchError, say
from harness.contest import Contest
from harness.engines import prepare_engines
from harness.machine import this_machine
from harness.options import Options, parse_options
from harness.results import Report, condense
from harness.scratch import Scratch, claim_scratch
from harness.workloads import WORKLOADS


def benchmark(options: Options, scratch: Scratch) -> Report:
    machine = this_machine()
    engines = prepare_engines(options, scratch)
    report = Report(
        scale=options.scale,
        seed=options.seed,
        repeat=options.repeat,
        parallelism=options.parallelism,
        checkpoints=options.checkpoints,
        machine=machine,
        versions={engine.name: engine.version for engine in engines},
        results=[],
    )
    saved = options.json or scratch.root / time.strftime("results-%Y%m%d-%H%M%S.json")
    saved.parent.mkdir(parents=True, exist_ok=True)
    for name, workload in WORKLOADS.items():
        if entrants := [engine for engine in engines if name in engine.commands]:
            report.results += condense(name, Contest(workload, options, scratch).run(entrants))
            # After each workload, so that an interrupted benchmark leaves what it has.
            saved.write_text(json.dumps(dataclasses.asdict(report), indent=2) + "\n")
    say(f"saved {saved}")
    return report


def main() -> int:
    options = parse_options(sys.argv[1:])
    try:
        with claim_scratch(options.scratch) as scratch:
            report = benchmark(options, scratch)
    except (BenchError, OSError) as error:
        say(f"bench: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    print(markdown.render(report))
    return 1 if any(result.failed for result in report.results) else 0


if __name__ == "__main__":
    sys.exit(main())
