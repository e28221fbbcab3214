"""Finds a JDK, and compiles and starts the jobs for Spark and Flink."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import packages
from harness.cache import BENCH, CACHE, cached, fingerprint
from harness.console import BenchError, Command, call

_JAVA_RELEASE = 25
_JAR_FOLDERS = {"spark": "pyspark/jars", "flink": "pyflink/lib"}

# The peers' jars name other jars (path) and annotations (classfile) that they do not ship.
_JAVAC_FLAGS = ("--release", "17", "-proc:none", "-Xlint:all,-path,-classfile", "-Werror")

# The peers' own launchers open these too.
_OPENED_PACKAGES = (
    "java.io",
    "java.lang",
    "java.lang.invoke",
    "java.lang.reflect",
    "java.net",
    "java.nio",
    "java.util",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "jdk.internal.ref",
    "sun.nio.ch",
    "sun.nio.cs",
    "sun.util.calendar",
)


@dataclass(frozen=True)
class Jdk:
    home: Path
    version: str

    @property
    def release(self) -> int:
        return int(self.version.partition(".")[0])


def find_jdk(home: Path | None) -> Jdk:
    """The JDK at `home`, else the one on the path if it is the right release, else conda-forge's."""
    if home:
        return _inspect(home)
    if javac := shutil.which("javac"):
        jdk = _inspect(Path(javac).resolve().parent.parent)
        if jdk.release == _JAVA_RELEASE:
            return jdk
    if not shutil.which("micromamba"):
        raise BenchError(f"Spark and Flink need JDK {_JAVA_RELEASE} or micromamba on the path, or --java-home")
    folder = CACHE / "packages" / f"jdk-{_JAVA_RELEASE}"
    create: Command = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    cached(folder, "installing a JDK", lambda: call([*create, "--prefix", folder / "env", f"openjdk={_JAVA_RELEASE}"]))
    return _inspect(folder / "env" / "lib" / "jvm")


def compile_jobs(peer: str, jdk: Jdk) -> str:
    """Returns the class path of the peer and its jobs."""
    jars = packages.files_of(peer) / _JAR_FOLDERS[peer] / "*"
    jobs = BENCH / "jvm" / "jobs"
    sources = sorted([*jobs.glob("*.java"), *(jobs / peer).glob("*.java")])
    key = fingerprint([_JAVAC_FLAGS, jdk.version, jars, *(path.read_bytes() for path in sources)])
    classes = CACHE / "programs" / f"{peer}-{key}"
    javac: Command = [jdk.home / "bin" / "javac", *_JAVAC_FLAGS, "-cp", jars, "-d", classes, *sources]
    cached(classes, f"building the jobs for {peer}", lambda: call(javac))
    return f"{classes}:{jars}"


def java_command(jdk: Jdk, heap: str, temporary: Path) -> Command:
    return [
        jdk.home / "bin" / "java",
        f"-Xms{heap}",
        f"-Xmx{heap}",
        "-XX:+UseParallelGC",
        "-XX:+UseTransparentHugePages",
        "-XX:-UsePerfData",
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES),
        "--enable-native-access=ALL-UNNAMED",
        *(["--sun-misc-unsafe-memory-access=allow"] if jdk.release >= 23 else []),
        "-Djava.net.preferIPv4Stack=true",
        f"-Djava.io.tmpdir={temporary}",
        f"-Dlog4j2.configurationFile={BENCH / 'jvm' / 'log4j2.properties'}",
    ]


def _inspect(home: Path) -> Jdk:
    javac = home / "bin" / "javac"
    if not javac.exists():
        raise BenchError(f"{home} is not a JDK")
    banner = subprocess.check_output([javac, "-version"], stderr=subprocess.STDOUT, text=True)
    version = re.search(r"javac ([\d.]+)", banner)
    if not version:
        raise BenchError(f"{javac} does not tell its version")
    return Jdk(home, version[1])
