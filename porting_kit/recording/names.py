"""Names each allocation after the variable that received it, from the call stack and the program's own text."""

import json
import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from porting_kit.monitor import Monitor
from porting_kit.recording.journal import WORKSPACE, Allocation
from porting_kit.source import syntax
from porting_kit.source.files import Sources
from porting_kit.source.tokens import END, Span, Token, arguments, closing_angle
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.compiler import run_tool

_MAKES_WORKSPACE = re.compile(r"/oneapi/dpl/|/thrust/detail/(allocator/)?temporary_|library-calls\.cpp$")


@dataclass(frozen=True)
class _Site:
    name: str
    variable: Span


class Namer:
    """Without `columns`, the line table's are not the text's: nvcc writes the host code anew before it is compiled."""

    def __init__(self, executable: Path, sources: Sources, columns: bool) -> None:
        self._executable, self._columns = executable, columns
        self._lines: dict[tuple[str, int], list[Token]] = defaultdict(list)
        for token in (token for file in sources.files for token in file.tokens):
            self._lines[token.file, token.line].append(token)
        self._sites: dict[int, list[_Site]] = {}
        self._of_libraries: set[int] = set()

    def name(self, allocations: list[Allocation], monitor: Monitor) -> None:
        addresses = dict.fromkeys(address for allocation in allocations for address in allocation.stack)
        self._look_up([address for address in addresses if address not in self._sites], monitor)
        # A port's SYCL_TRY is a lambda, so one assignment is on its stack twice.
        chains = [
            list(dict.fromkeys(site for at in allocation.stack for site in self._sites[at]))
            for allocation in allocations
        ]
        # A wrapper such as `upload` gives all its allocations one name; its callers may tell them apart.
        callers: dict[_Site, set[str]] = defaultdict(set)
        for chain in chains:
            if chain[1:]:
                callers[chain[0]].add(chain[1].name)
        chosen = [chain[len(callers[chain[0]]) > 1 and len(chain) > 1] if chain else None for chain in chains]
        seen: Counter[str] = Counter()
        for allocation, site in zip(allocations, chosen, strict=True):
            site = None if self._of_libraries.intersection(allocation.stack) else site
            unnamed = WORKSPACE if self._of_libraries.intersection(allocation.stack) else "buffer"
            name = allocation.name or (site.name if site else unnamed)
            seen[name] += 1
            allocation.name = name if seen[name] == 1 else f"{name}#{seen[name]}"
            allocation.receiver = _last_name(site.variable) if site else None

    def _look_up(self, addresses: list[int], monitor: Monitor) -> None:
        """`addresses` are in the order that they first allocated."""
        places = places_of(self._executable, addresses, monitor)
        calls: dict[tuple[str, int], list[int]] = defaultdict(list)
        for address, frames in zip(addresses, places, strict=True):
            for file, line, _ in frames:
                calls[file, line].append(address)
                self._of_libraries |= {address} if _MAKES_WORKSPACE.search(file) else set()
        for address, frames in zip(addresses, places, strict=True):
            receivers = (
                _receiver(next((token for token in self._lines[file, line] if token.column == column), END))
                if self._columns
                else _by_turn(self._lines[file, line], calls[file, line], address)
                for file, line, column in frames
                if not _is_in_vector(self._lines[file, line])
            )
            self._sites[address] = [_Site("".join(span.words), span) for span in receivers if span]


def places_of(executable: Path, addresses: list[int], monitor: Monitor) -> list[list[tuple[str, int, int]]]:
    """For each address: its file, line and column, and then those of the calls that it was inlined at."""
    if not addresses:
        return []
    symbolizer = store.ensure(catalog.CLANG, monitor) / "bin/llvm-symbolizer"
    options = ["--output-style=JSON", "--relativenames", "--functions=none", f"--obj={executable.name}"]
    return [
        [(os.path.normpath(frame["FileName"]), frame["Line"], frame["Column"]) for frame in entry.get("Symbol", [])]
        for entry in json.loads(run_tool([symbolizer, *options, *map(hex, addresses)], executable.parent, monitor))
    ]


def _is_in_vector(line: list[Token]) -> bool:
    """A SYCL port defines its own device_vector, whose members all allocate into one variable."""
    outer = line[0].parent if line else None
    while outer and not (outer.text == "{" and outer.previous.text.rstrip("_") == "device_vector"):
        outer = outer.parent
    return bool(outer)


def _by_turn(line: list[Token], calls: list[int], address: int) -> Span | None:
    """The line's one receiver; or of several, the one whose turn it is, if each has been called."""
    found = list({span.first: span for span in map(_receiver, line) if span}.values())
    return found[0] if len(found) == 1 else found[calls.index(address)] if len(found) == len(calls) else None


def _last_name(variable: Span) -> tuple[str, int, int] | None:
    tokens = [token for token in variable if token.parent is variable.first.parent]
    name = next((token for token in reversed(tokens) if token.kind == "name"), None)
    if name is None:
        return None
    return name.file, name.start, sum(token.text == "[" and token.start > name.start for token in tokens)


def _receiver(call: Token) -> Span | None:
    """`x`, where `call` begins `f(&x, ...)`, `CHECK(f(&x, ...))`, `TRY(x = f(...))` or the call in `x = f(...)`."""
    if vector := _vector_at(call):
        return vector
    callee = call
    while callee.next.text in {"::", ".", "->"}:
        callee = callee.next.next
    opening = syntax.call_opening(callee) if callee.kind == "name" else END
    inner = opening
    while given := arguments(inner):
        first = given[0].first
        if target := syntax.addressed(given[0]):
            return target
        if assignment := next((token for token in given[0] if token.text == "=" and token.parent is inner), None):
            return _assigned(assignment)
        inner = syntax.call_opening(first) if first.kind == "name" else END
    if not opening or callee.text.startswith(("cuda", "hip")):
        return None
    while call.parent and call.parent.text == "(":
        call = call.parent
    assignments = [
        token for token in Span(syntax.statement_start(call), call) if token.text == "=" and token.parent is call.parent
    ]
    if assignments:
        return _assigned(assignments[-1])
    # A macro such as ALLOCATE(x, n).
    named = (
        argument for argument in arguments(opening)[:1] if argument.first.kind == "name" and syntax.is_primary(argument)
    )
    return next(named, None) if callee.text.isupper() else None


def _vector_at(call: Token) -> Span | None:
    """The `device_vector` that is declared or resized here."""
    if call.text == "resize" and call.previous.text in syntax.MEMBER_ACCESS:
        return Span(syntax.postfix_start(call.previous.previous), call.previous.previous)
    while call.parent and call.parent.text == "(":
        call = call.parent
    statement = Span(syntax.statement_start(call), call) if call else ()
    kind = next(
        (token for token in statement if token.text.rstrip("_") == "device_vector" and token.next.text == "<"), None
    )
    if not kind or not (end := closing_angle(kind.next)):
        return None
    names = [
        token
        for token in Span(end, call)
        if token.parent is end.parent and (token.previous is end or token.previous.text == ",")
    ]
    return Span(names[-1], names[-1]) if names and names[-1].kind == "name" and names[-1].start > end.start else None


def _assigned(assignment: Token) -> Span | None:
    first = syntax.postfix_start(assignment.previous)
    through_pointer = first.previous.text == "*" and first.previous.previous.text in {";", "{", "}", "("}
    return None if through_pointer else Span(first, assignment.previous)
