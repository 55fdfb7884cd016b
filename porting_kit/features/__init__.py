"""One folder for each GPU library that the kit runs and ports. A folder's `LIBRARY` describes it."""

import importlib
import pkgutil
from collections.abc import Collection
from pathlib import Path

from porting_kit.features.library import Library

LIBRARIES: tuple[Library, ...] = tuple(
    importlib.import_module(f"{__name__}.{found.name}").LIBRARY
    for found in pkgutil.iter_modules(__path__)
    if found.ispkg
)
LINKED = tuple(library for library in LIBRARIES if library.linked)
# For patterns: what follows `cu` or `hip` in those libraries' names.
PREFIXES = "|".join(library.linked for library in LINKED)


def with_needed(libraries: Collection[Library | None]) -> list[Library]:
    """In the order of LIBRARIES."""
    needed = {name for library in libraries if library for name in library.needs}
    return [library for library in LIBRARIES if library in libraries or library.name in needed]


def paths(pattern: str) -> list[Path]:
    """What matches in any library's folder."""
    return [path for library in LIBRARIES for path in sorted(library.folder.glob(pattern))]
