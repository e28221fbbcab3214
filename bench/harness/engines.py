"""Readies the chosen engines, installing and building what is missing."""

import os
import subprocess
from dataclasses import dataclass

from harness import cxx, jvm, packages
from harness.cache import REPOSITORY
from harness.console import BenchError, Command, call
from harness.options import Options
from harness.scratch import Scratch
from harness.workloads import BATCH, PEER_WORKLOADS, STREAMING, WEIR, WORKLOADS


@dataclass(frozen=True)
class Engine:
    name: str
    version: str
    commands: dict[str, Command]  # by workload, without the options that every program takes


def prepare_engines(options: Options, scratch: Scratch) -> list[Engine]:
    """The engines that have any of the chosen workloads, in running order."""
    weir = [_weir(options)] if WEIR in options.engines else []
    chosen = list(weir[0].commands) if weir else options.workloads or [*BATCH, *STREAMING]
    offered = {name: [each for each in PEER_WORKLOADS.get(name, ()) if each in chosen] for name in options.engines}
    peers = [_peer(name, workloads, options, scratch) for name, workloads in offered.items() if workloads]
    if not peers and not weir:
        raise BenchError("none of these engines has any of these workloads")
    return peers + weir


def _weir(options: Options) -> Engine:
    if not options.weir:
        call([REPOSITORY / "scripts" / "build"])
    folder = options.weir or REPOSITORY / "build" / "release" / "bin"
    programs = {name: folder / workload.program for name, workload in WORKLOADS.items()}
    present = [name for name, program in programs.items() if program.is_file() and os.access(program, os.X_OK)]
    workloads = options.workloads or [name for name in present if not WORKLOADS[name].large_state]
    if missing := [name for name in workloads if name not in present]:
        raise BenchError(f"Weir has no program for {', '.join(missing)} in {folder}")
    if not workloads:
        raise BenchError(f"Weir has no programs in {folder}")
    version = "prebuilt" if options.weir else _revision()
    return Engine(WEIR, version, {name: [programs[name]] for name in workloads})


def _revision() -> str:
    try:
        describe: Command = ["git", "-C", REPOSITORY, "describe", "--always", "--dirty"]
        return subprocess.check_output(describe, stderr=subprocess.DEVNULL, text=True).strip()
    except OSError, subprocess.CalledProcessError:
        return "unknown revision"


def _peer(name: str, workloads: list[str], options: Options, scratch: Scratch) -> Engine:
    match name:
        case "native":
            return _native(workloads)
        case "duckdb" | "polars":
            return _python_peer(name, workloads)
        case _:
            return _jvm_peer(name, workloads, options, scratch)


def _native(workloads: list[str]) -> Engine:
    return Engine("native", f"GCC {cxx.compiler_version()}", {name: [cxx.native_program(name)] for name in workloads})


def _python_peer(name: str, workloads: list[str]) -> Engine:
    command: Command = [packages.python_with(name), "-m", f"queries.{name}_jobs"]
    return Engine(name, packages.pinned_version(name), {workload: [*command, workload] for workload in workloads})


def _jvm_peer(name: str, workloads: list[str], options: Options, scratch: Scratch) -> Engine:
    peer, dash, variant = name.partition("-")
    jdk = jvm.find_jdk(options.java_home)
    java = jvm.java_command(jdk, options.java_heap, scratch.temporary)
    command = [*java, *options.java_options, "-cp", jvm.compile_jobs(peer, jdk), f"jobs.{peer}.Main"]
    version = f"{packages.pinned_version(peer)} on Java {jdk.version}"
    return Engine(name, version, {workload: [*command, workload + dash + variant] for workload in workloads})
