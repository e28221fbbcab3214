"""The generated inputs."""

import os
from pathlib import Path

from harness import cxx
from harness.cache import cached
from harness.console import call
from harness.options import Options


def dataset(name: str, options: Options) -> Path:
    generator = cxx.generator()
    scale, seed = repr(options.scale), str(options.seed)
    folder = options.scratch / "data" / f"scale{scale}-seed{seed}-{generator.parent.name}" / name
    path = folder / f"{name}.txt"
    cached(folder, f"generating {name}", lambda: call([generator, name, scale, seed, path]))
    return path


def warm(path: Path) -> None:
    """Leaves the file in the page cache, with no write-back pending that would slow a run."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
        while file.read(1 << 20):
            pass
