"""For scripts/lint-bench: compiles all the harness's programs, which fails on a warning, and installs the linters.

Prints the folder of the Python linters, then the JDK's home.
"""

import sys

from harness import cxx, jvm, packages
from harness.console import BenchError
from harness.workloads import PEER_WORKLOADS


def main() -> None:
    cxx.generator()
    for workload in PEER_WORKLOADS["native"]:
        cxx.native_program(workload)
    jdk = jvm.find_jdk(None)
    for peer in ("spark", "flink"):
        jvm.compile_jobs(peer, jdk)
    print(packages.python_with("lint").parent)
    print(jdk.home)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"lint-bench: {error}")
