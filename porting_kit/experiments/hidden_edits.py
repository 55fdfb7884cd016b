"""Edits to a translation that are wrong on some GPU or some call, and that no run here can expose."""

import re
from collections.abc import Collection, Iterator

from porting_kit.experiments import host_threads, unretried
from porting_kit.source import pytorch
from porting_kit.source.compile_options import RELAXATIONS
from porting_kit.source.files import Sources
from porting_kit.source.tokens import Token, arguments
from porting_kit.verdict.reasons import Code, Reason

_STABLE = re.compile(r"stable_(sort|partition)\w*|StableSort\w*")
_UNSTABLE = re.compile(r"sort(_by_key)?|partition(_copy)?")
_UNSAFE_ATOMIC = re.compile(r"unsafeAtomicAdd|atomicAddNoRet|__builtin_amdgcn_(global|flat)_atomic_fadd\w*")
_FINE_GRAINED = re.compile(r"hip(HostMalloc|HostAlloc|MallocHost|HostRegister|MallocManaged)|__managed__")
_ARGUMENT_CHECK = re.compile(r"TORCH_(CHECK\w*|INTERNAL_ASSERT)|AT_ASSERTM?")
_DISPATCH = re.compile(r"AT_DISPATCH_\w+")
_DIRECTED = re.compile(r"__\w+_r[duz]")
_JACOBI_LIMIT = re.compile(r"\w+solver\w+Set(Tolerance|MaxSweeps|SortEig)")


def in_build(original: Sources, port: Sources) -> Iterator[Reason]:
    allowed = {kind for kind, flags in RELAXATIONS.items() if any(map(flags.fullmatch, original.relaxing_flags))}
    allowed |= {"precision"} if "math" in allowed else set()
    allowed |= set() if count(port, _FINE_GRAINED) else {"atomics"}
    for flags in (flags for kind, flags in RELAXATIONS.items() if kind not in allowed):
        yield from (Code.FLAG_LEFT_OUT(flag=flag) for flag in filter(flags.fullmatch, port.relaxing_flags))


def suspicions(translation: Sources, port: Sources, edited: Collection[tuple[str, int]]) -> Iterator[Reason]:
    """`edited` are the port's lines that depart from the translation."""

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
    for token in _changed_jacobi_limits(translation, port, edited):
        yield Code.JACOBI_LIMIT(name=token.text)
    for token in unretried.added(translation, port):
        if (token.file, token.line) in edited:
            yield Code.MAY_LOSE_UPDATE(file=token.file, line=token.line, name=token.text)
    for token in host_threads.changes(translation, port):
        yield Code.HOST_THREADS_UNTRIED(file=token.file, line=token.line)
    if translation.uses_pytorch:
        if _checks(port) < _checks(translation) or _conditions(translation) - _conditions(port):
            yield Code.CHECK_DROPPED()
        for name in sorted(_dispatched(translation) - _dispatched(port)):
            yield Code.DTYPE_DROPPED(name=name)
        for name, header in sorted(_undeclared(port) - _undeclared(translation)):
            yield Code.HEADER_MISSING(name=name, header=header)


def directed_roundings(original: Sources) -> list[Token]:
    """One in the wrong direction is off by less than any tolerance."""
    return _named(original, _DIRECTED)


def count(sources: Sources, names: re.Pattern[str]) -> int:
    return len(_named(sources, names))


def _named(sources: Sources, names: re.Pattern[str]) -> list[Token]:
    return [token for token in sources.tokens if token.kind == "name" and names.fullmatch(token.text)]


def _changed_jacobi_limits(translation: Sources, port: Sources, edited: Collection[tuple[str, int]]) -> list[Token]:
    calls, known = _named(port, _JACOBI_LIMIT), _named(translation, _JACOBI_LIMIT)
    if [call.text for call in calls] != [call.text for call in known]:
        return known[len(calls) :] or calls
    changed = {token.text for token in port.tokens if (token.file, token.line) in edited} if calls else set()
    return [call for call in calls if any(changed.intersection(span.words) for span in arguments(call.next)[1:])]


def _undeclared(sources: Sources) -> set[tuple[str, str]]:
    found = set[tuple[str, str]]()
    for unit in sources.units:
        names = {token.text for file in sources.closure(unit) for token in file.tokens}
        found.update(pytorch.missing_headers(names, sources.system_headers(unit)).items())
    return found


def _conditions(sources: Sources) -> set[tuple[str, ...]]:
    return {tuple(span.words) for token in _named(sources, _ARGUMENT_CHECK) for span in arguments(token.next)[:1]}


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
