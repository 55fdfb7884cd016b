"""NVIDIA's open CCCL, as clang is to find it for the engine."""

import re
import tomllib
from pathlib import Path

from porting_kit.errors import ToolchainError
from porting_kit.features import libcudacxx, thrust
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached


def flags(monitor: Monitor) -> list[str]:
    theirs = store.ensure(catalog.stand_in(thrust.LIBRARY), monitor) / "include/cccl"
    folders = [libcudacxx.OVER_CCCL, _patched(theirs, monitor), theirs]
    return [*libcudacxx.SWITCHES, *clang.search_flags("-isystem", folders)]


def _patched(theirs: Path, monitor: Monitor) -> Path:
    """A folder with those of its headers that patches.toml changes."""
    patches = libcudacxx.PATCHES.read_text()

    def make(folder: Path) -> None:
        for name, changes in tomllib.loads(patches).items():
            text = (theirs / name).read_text()
            for pattern, new in changes:
                text, count = re.subn(pattern, new, text, flags=re.DOTALL)
                if not count:
                    raise ToolchainError(f"{theirs / name} is not of the release of CCCL that the kit fetches")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    return cached("cccl", theirs, make, monitor, of_the_kit=patches)
