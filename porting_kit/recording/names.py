"""Names each allocation after the variable that received it, from the call stack and the program's own text."""

import itertools
import json
import os
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from porting_kit.monitor import Monitor
from porting_kit.recording import receivers
from porting_kit.recording.journal import WORKSPACE, Allocation, thread_by_thread
from porting_kit.recording.kernel_names import Submission
from porting_kit.source.files import Sources
from porting_kit.source.tokens import END, Span, Token
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.compiler import run_tool

_MAKES_WORKSPACE = re.compile(
    r"/oneapi/dpl/|/sycl/(reduction|stream)\.hpp$|/thrust/detail/(allocator/)?temporary_|library-calls\.cpp$"
)


@dataclass(frozen=True)
class _Site:
    """A place that receives memory. An object only `holds` what a call within it has received."""

    variable: Span
    holds: bool = False

    @property
    def name(self) -> str:
        return "".join(self.variable.words)


class Namer:
    """Without `columns`, the line table's are not the text's: nvcc writes the host code anew before it is compiled."""

    def __init__(self, executable: Path, sources: Sources, columns: bool) -> None:
        self._executable, self._columns = executable, columns
        self._lines: dict[tuple[str, int], list[Token]] = defaultdict(list)
        for token in (token for file in sources.files for token in file.tokens):
            self._lines[token.file, token.line].append(token)
        self._sites: dict[int, list[_Site]] = {}
        self._destinations: dict[int, str | None] = {}
        self._of_libraries: set[int] = set()
        self._submissions: dict[tuple[int, ...], Submission | None] = {}
        self._lock = threading.Lock()

    def name(self, allocations: list[Allocation], monitor: Monitor) -> None:
        stacks = [stack for own in allocations for stack in (own.stack, *(frames for _, frames in own.copy_calls))]
        addresses = dict.fromkeys(address for stack in stacks for address in stack)
        with self._lock:  # runs of one build go side by side
            self._look_up([address for address in addresses if address not in self._sites], monitor)
        for rank, own in itertools.groupby(allocations, lambda allocation: allocation.rank):
            self._name_in_rank(list(own), f"#rank{rank}" * bool(rank))

    def _name_in_rank(self, allocations: list[Allocation], suffix: str) -> None:
        seen: Counter[str] = Counter()
        allocations = [allocation for _, allocation in thread_by_thread(allocations)]
        for allocation, (name, site) in zip(allocations, _named(list(map(self._chain, allocations))), strict=True):
            if self._of_libraries.intersection(allocation.stack):
                name, site = WORKSPACE, None
            name = allocation.name or name
            seen[name] += 1
            allocation.name = (name if seen[name] == 1 else f"{name}#{seen[name]}") + suffix
            allocation.receiver = receivers.last_name(site.variable) if site else None
            for offset, frames in allocation.copy_calls:
                if destination := next(filter(None, map(self._destinations.get, frames)), None):
                    allocation.destinations.setdefault(destination, offset)

    def submitted_at(self, stack: tuple[int, ...], monitor: Monitor) -> Submission | None:
        """The innermost of the user's functions that has a name, and its line."""
        with self._lock:
            if stack not in self._submissions:
                frames = (frame for own in _frames(self._executable, list(stack), "short", monitor) for frame in own)
                own = (frame for frame in frames if self._lines[os.path.normpath(frame["FileName"]), frame["Line"]])
                found = ((frame["FunctionName"], frame["Line"]) for frame in own)
                self._submissions[stack] = next((place for place in found if place[0] != "operator()"), None)
        return self._submissions[stack]

    def _chain(self, allocation: Allocation) -> list[_Site]:
        """From the innermost. A port's SYCL_TRY is a lambda, so one assignment is on its stack twice."""
        sites = dict.fromkeys(site for address in allocation.stack for site in self._sites[address])
        return list(itertools.dropwhile(lambda site: site.holds and not allocation.is_sycl_buffer, sites))

    def _look_up(self, addresses: list[int], monitor: Monitor) -> None:
        """`addresses` are in the order that they first allocated."""
        places = places_of(self._executable, addresses, monitor)
        calls: dict[tuple[str, int], list[int]] = defaultdict(list)
        for address, frames in zip(addresses, places, strict=True):
            for file, line, _ in frames:
                calls[file, line].append(address)
                self._of_libraries |= {address} if _MAKES_WORKSPACE.search(file) else set()
        for address, frames in zip(addresses, places, strict=True):
            lines = [(self._lines[file, line], column, calls[file, line]) for file, line, column in frames]
            sites = (self._site(*line, address) for line in lines if not receivers.is_in_vector(line[0]))
            self._sites[address] = list(filter(None, sites))
            destinations = (
                receivers.destination(tokens, column if self._columns else None) for tokens, column, _ in lines
            )
            self._destinations[address] = next(filter(None, destinations), None)

    def _site(self, line: list[Token], column: int, calls: list[int], address: int) -> _Site | None:
        for find, holds in ((receivers.receiver, False), (receivers.holder, True)):
            if self._columns:
                span = find(next((token for token in line if token.column == column), END))
            else:
                span = _by_turn(list(filter(None, map(find, line))), calls, address)
            if span:
                return _Site(span, holds)
        return None


def _named(chains: list[list[_Site]]) -> Iterator[tuple[str, _Site | None]]:
    """A wrapper gives all its allocations one name, so theirs are its callers'. An object may hold several."""
    uses = Counter(site for chain in chains for site in chain)
    is_wrapper = {site: count > 1 and receivers.is_handed_on(site.variable) for site, count in uses.items()}
    climbed = [chain[: 1 + len(list(itertools.takewhile(is_wrapper.get, chain[:-1])))] for chain in chains]
    members: dict[_Site, set[_Site]] = defaultdict(set)
    for inner, outer in (pair for chain in climbed for pair in itertools.pairwise(chain)):
        members[outer].add(inner)
    for chain in climbed:
        told = [inner for inner, outer in itertools.pairwise(chain) if outer.holds and len(members[outer]) > 1]
        name = ".".join(site.name for site in reversed([*told, *chain[-1:]]))
        yield name or "buffer", next((site for site in reversed(chain) if not site.holds), None)


def _by_turn(spans: list[Span], calls: list[int], address: int) -> Span | None:
    """The line's one receiver; or of several, the one whose turn it is, if each has been called."""
    found = list({span.first: span for span in spans}.values())
    return found[0] if len(found) == 1 else found[calls.index(address)] if len(found) == len(calls) else None


def places_of(executable: Path, addresses: list[int], monitor: Monitor) -> list[list[tuple[str, int, int]]]:
    """For each address: its file, line and column, and then those of the calls that it was inlined at."""
    return [
        [(os.path.normpath(frame["FileName"]), frame["Line"], frame["Column"]) for frame in own]
        for own in _frames(executable, addresses, "none", monitor)
    ]


def _frames(executable: Path, addresses: list[int], functions: str, monitor: Monitor) -> list[list[dict[str, Any]]]:
    if not addresses:
        return []
    symbolizer = store.ensure(catalog.CLANG, monitor) / "bin/llvm-symbolizer"
    options = ["--output-style=JSON", "--relativenames", f"--functions={functions}", f"--obj={executable.name}"]
    found = json.loads(run_tool([symbolizer, *options, *map(hex, addresses)], executable.parent, monitor))
    return [entry.get("Symbol", []) for entry in found]
