"""Applies each library's own rules for HIP, which are in its folder's hip.py."""

import functools
import importlib
from types import ModuleType

from porting_kit import features
from porting_kit.features.library import Library
from porting_kit.source import libraries
from porting_kit.translate.translation import Translation


def rewrite(translation: Translation) -> None:
    for library in libraries.used(translation.parsed.sources):
        if library in _rules():
            _rules()[library].rewrite(translation)


def needing_arguments() -> set[str]:
    """The functions whose arguments a rule must see, so that no macro may hide them."""
    return {name for rules in _rules().values() for name in getattr(rules, "NEED_ARGUMENTS", ())}


@functools.cache
def _rules() -> dict[Library, ModuleType]:
    return {
        library: importlib.import_module(f"{features.__name__}.{library.name}.hip")
        for library in features.LIBRARIES
        if (library.folder / "hip.py").exists()
    }
