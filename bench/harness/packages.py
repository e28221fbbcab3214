"""Installs the dependency groups that pyproject.toml pins."""

import sys
import tomllib
from pathlib import Path

from harness.cache import CACHE, REPOSITORY, cached, fingerprint
from harness.console import call

_PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")


def pinned_version(peer: str) -> str:
    (pin,) = _pins(peer)
    return pin.partition("==")[2]


def python_with(group: str) -> Path:
    """The interpreter of an environment that holds the group."""
    pins = _pins(group)
    folder = CACHE / "packages" / f"{group}-{fingerprint([pins, sys.version, sys.base_prefix])}"
    python = folder / "bin" / "python"

    def install() -> None:
        call([sys.executable, "-m", "venv", folder])
        call([python, *_PIP_INSTALL, *pins])

    cached(folder, f"installing {' '.join(pins)}", install)
    return python


def files_of(group: str) -> Path:
    """The group unpacked without its dependencies, for the sake of the jars in it."""
    pins = _pins(group)
    folder = CACHE / "packages" / f"{group}-{fingerprint(pins)}"

    def install() -> None:
        call(
            [
                sys.executable,
                *_PIP_INSTALL,
                "--root-user-action=ignore",
                "--no-deps",
                "--no-compile",
                "--target",
                folder,
                *pins,
            ]
        )

    return cached(folder, f"installing {' '.join(pins)}", install)


def _pins(group: str) -> list[str]:
    groups = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["dependency-groups"]
    pins: list[str] = []
    for entry in groups[group]:
        pins += [entry] if isinstance(entry, str) else _pins(entry["include-group"])
    return pins
