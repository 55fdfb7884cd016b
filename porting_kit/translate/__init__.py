"""Translate parsed CUDA into a port, as edits on the original text."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from porting_kit.errors import BuildError, InputError
from porting_kit.source.files import Sources
from porting_kit.source.notes import Note
from porting_kit.source.parse import Parsed
from porting_kit.translate import expansion, hip, sycl, tables
from porting_kit.translate.hip.libraries import NEED_ARGUMENTS
from porting_kit.translate.port import Port

TARGETS = ("hip", "sycl")
_MOST_ROUNDS = 4


def translate(parsed: Parsed, target: str, parse: Callable[[Sources], Parsed]) -> Port:
    """`parse` reads the program again, if some of its macros have to be written out first."""
    if target not in TARGETS:
        raise InputError(f"the target must be hip or sycl, not {target!r}")
    notes: set[Note] = set()
    parsed = _reread(parsed, expansion.with_plain_names(parsed), parse)
    for _ in range(_MOST_ROUNDS):
        if not (plainer := expansion.expanded(parsed, target, _needing_arguments(target))):
            break
        try:
            parsed = parse(plainer[0])
        except BuildError:
            break  # the names that stay hidden get notes of their own
        notes.update(plainer[1])
    parsed = _reread(parsed, expansion.with_calls(parsed, _needing_arguments(target)), parse)
    if target == "sycl":
        parsed = _reread(parsed, expansion.with_named_types(parsed), parse)
    port = hip.translate(parsed) if target == "hip" else sycl.translate(parsed)
    return replace(port, notes=tuple(sorted({*port.notes, *notes})))


def _reread(parsed: Parsed, plainer: Sources | None, parse: Callable[[Sources], Parsed]) -> Parsed:
    """If the plainer program does not compile, what it was to help with gets a note."""
    with suppress(BuildError):
        return parse(plainer) if plainer else parsed
    return parsed


def _needing_arguments(target: str) -> set[str]:
    names = {name for name, row in tables.rows(target).items() if row.forms and -1 not in row.forms}
    return names | (NEED_ARGUMENTS if target == "hip" else set())
