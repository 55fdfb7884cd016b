"""NVIDIA's open CCCL, as clang is to find it for the engine."""

import re
import tomllib
from pathlib import Path

from porting_kit.errors import ToolchainError
from porting_kit.features import libcudacxx, thrust
from porting_kit.monitor import Monitor
from porting_kit.toolchains import catalog, clang, store
from porting_kit.toolchains.cache import cached


def flags(dialect: clang.GpuDialect, monitor: Monitor) -> list[str]:
    theirs = store.ensure(catalog.stand_in(thrust.LIBRARY), monitor) / "include/cccl"
    folders = [libcudacxx.OVER_CCCL, _patched(theirs, dialect, monitor), theirs]
    return [*libcudacxx.SWITCHES, *clang.search_flags("-isystem", folders)]


def _patched(theirs: Path, dialect: clang.GpuDialect, monitor: Monitor) -> Path:
    """A folder with those of its headers that patches.toml changes."""
    patches = libcudacxx.PATCHES.read_text()

    def make(folder: Path) -> None:
        paths = (path for path in theirs.rglob("*") if path.is_file() and "experimental" not in path.parts[-4:])
        originals = {str(path.relative_to(theirs)): path.read_text(errors="surrogateescape") for path in paths}
        texts, sections = dict(originals), tomllib.loads(patches)
        for name, changes in [*sections["both"].items(), *sections.get(dialect, {}).items()]:
            for pattern, new in changes:
                chosen = texts if name == "*" else {name: texts[name]}
                changed = {file: re.sub(pattern, new, text, flags=re.DOTALL) for file, text in chosen.items()}
                if changed == chosen:
                    raise ToolchainError(f"{theirs / name} is not of the release of CCCL that the kit fetches")
                texts |= changed
        for name in (name for name in texts if texts[name] != originals[name]):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(texts[name], errors="surrogateescape")

    return cached("cccl", (theirs, dialect), make, monitor, of_the_kit=patches)
