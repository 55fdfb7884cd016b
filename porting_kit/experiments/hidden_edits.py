"""Edits to a translation that are wrong on some GPU or some call, and that no run here can expose."""

import re
from collections.abc import Iterator

from porting_kit.source.files import Sources
from porting_kit.source.tokens import Token
from porting_kit.verdict.reasons import Code, Reason

_STABLE = re.compile(r"stable_(sort|partition)\w*|StableSort\w*")
_UNSTABLE = re.compile(r"sort(_by_key)?|partition(_copy)?")
_UNSAFE_ATOMIC = re.compile(r"unsafeAtomicAdd|atomicAddNoRet|__builtin_amdgcn_(global|flat)_atomic_fadd\w*")
_FINE_GRAINED = re.compile(r"hip(HostMalloc|HostAlloc|MallocHost|HostRegister|MallocManaged)|__managed__")
_ARGUMENT_CHECK = re.compile(r"TORCH_(CHECK\w*|INTERNAL_ASSERT)|AT_ASSERTM?")
_DISPATCH = re.compile(r"AT_DISPATCH_\w+")
_DIRECTED = re.compile(r"__\w+_r[duz]")


def suspicions(translation: Sources, port: Sources) -> Iterator[Reason]:
    def added(names: re.Pattern[str]) -> list[Token]:
        return _named(port, names)[count(translation, names) :]

    def orderings(sources: Sources) -> list[bool]:
        calls = _named(sources, re.compile(f"{_STABLE.pattern}|{_UNSTABLE.pattern}"))
        return [bool(_STABLE.fullmatch(call.text)) for call in calls]

    # By their order and not their number, since a stable call may have moved, or be left in an inactive branch.
    if any(orderings(translation)) and orderings(port) != orderings(translation):
        for token in added(_UNSTABLE) or _named(port, _UNSTABLE):
            yield Code.LESS_STABLE(file=token.file, line=token.line, name=token.text)
    for token in added(_UNSAFE_ATOMIC) if count(port, _FINE_GRAINED) else ():
        yield Code.UNSAFE_ATOMIC(file=token.file, line=token.line, name=token.text)
    if translation.uses_pytorch:
        if _checks(port) < _checks(translation):
            yield Code.CHECK_DROPPED()
        for name in sorted(_dispatched(translation) - _dispatched(port)):
            yield Code.DTYPE_DROPPED(name=name)


def directed_roundings(original: Sources) -> list[Token]:
    """One in the wrong direction is off by less than any tolerance."""
    return _named(original, _DIRECTED)


def count(sources: Sources, names: re.Pattern[str]) -> int:
    return len(_named(sources, names))


def _named(sources: Sources, names: re.Pattern[str]) -> list[Token]:
    return [token for token in sources.tokens if token.kind == "name" and names.fullmatch(token.text)]


def _checks(sources: Sources) -> int:
    """With the uses of macros that hold one, such as the customary CHECK_INPUT."""
    names = {token.text for token in _named(sources, _ARGUMENT_CHECK)}
    for token in sources.tokens:
        if token.text in names and token.directive and token.directive.next.text == "define":
            names.add(token.directive.next.next.text)
    return sum(token.text in names and token.previous.text != "define" for token in sources.tokens)


def _dispatched(sources: Sources) -> set[str]:
    """The dispatch macros, and the further dtypes that they are given."""
    macros = _named(sources, _DISPATCH)
    openings = {macro.next for macro in macros}
    further = (
        token.text.removeprefix("k")
        for token in sources.tokens
        if token.parent in openings and token.previous.text == "::" and token.next.text == ","
    )
    return {*(macro.text for macro in macros), *further}
