"""Puts what the checker wrote down into words, at the user's lines."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from porting_kit.backends.base import Build
from porting_kit.compare.elements import find_elements
from porting_kit.monitor import Monitor
from porting_kit.recording.findings import Fault, Index
from porting_kit.recording.journal import Run
from porting_kit.recording.layout import Array, Site
from porting_kit.recording.names import places_of

Entry = dict[str, Any]

_VERBS = {"read": "reads", "write": "writes", "atomic": "updates"}
_OF_HOST = "host memory"
_FIXES: dict[str, str] = {
    "out-of-bounds": "Guard the access, or fix the index or the size",
    "uninitialized": "Set it first",
    "use-after-free": "Free it only after its last use",
    "host-pointer": "Allocate device memory, and copy to that",
    "device-pointer": "Copy it to the host first, or use managed memory",
    "launch-config": "Fix the launch. Until then its kernel does not run",
    "missing-wait": "Wait for the copy's event, or for its queue, first",
    "read-only": "Give the accessor a mode that writes",
    "other-context": "Allocate and use it with queues of one context",
}
# A finding's message and fix, by its kind and detail. These have no variable.
_OF_CALLS = {
    ("invalid-argument", "order"): (
        "this atomic has a memory order that it may not have",
        "A load or a compare-and-swap's failure may be relaxed, acquire or seq_cst, "
        "and a store relaxed, release or seq_cst",
    ),
    ("invalid-argument", "copy"): (
        "work-items give this async_work_group_copy different arguments",
        "Give all the same pointers, count and stride: the work-group makes one copy together",
    ),
    ("barrier-divergence", "copy"): (
        "only some work-items of a work-group call this async_work_group_copy",
        "Move the call to where every work-item of the work-group passes",
    ),
    ("invalid-argument", "alignment"): (
        "this atomic's address is not a multiple of its size",
        "Align the variable, or use an atomic of its own size",
    ),
    ("missing-wait", "unawaited"): ("nothing waits for this async_work_group_copy", "Give its event to wait_for"),
}
# The same for those that have one: the end of the message, and the fix.
_OF_VARIABLES = {
    ("out-of-bounds", "range"): ("which is outside its accessor's range", "Fix the index, or widen the range"),
    ("read-only", ""): ("through a read-only accessor", _FIXES["read-only"]),
    ("other-context", ""): ("which belongs to another context", _FIXES["other-context"]),
    ("other-context", "device"): (
        "which belongs to another device",
        "Launch the kernel on that device, copy the data, or enable peer access",
    ),
    ("missing-wait", ""): (
        "while an async_work_group_copy may still use it",
        "Give the copy's event to wait_for first",
    ),
    ("missing-wait", "cp.async"): (
        "while an asynchronous copy to it is still under way",
        "Commit the copy and wait for its group or barrier first. Other threads then need a barrier too",
    ),
}
# The checker also notes pairs of accesses that rest on a memory order. They are no faults by themselves.
# By that order: the kind of a pair that has it, and of one that lacks it.
MEMORY_ORDERS = {"acquire": ("acquired", "unacquired"), "seq_cst": ("sequenced", "unsequenced")}
_ORDER_OF = {kind: order for order, kinds in MEMORY_ORDERS.items() for kind in kinds}
# By what a race lacks: the end of its message, and its fix.
_TOO_NARROW = {
    "scope": ("and the memory scope of one does not hold the other", "Give both atomics a wider memory_scope"),
    "fence": ("and no barrier between them fences this memory", "Use group_barrier, which fences all memory"),
    "acquire": (
        "and the atomic between them lacks a release or an acquire whose scope holds both",
        "Release with the writer's atomic and acquire with the reader's, or use atomic_fence",
    ),
    "seq_cst": (
        "and each loads what the other stores, with nothing to keep its own store ahead of its load",
        "Make the stores and the loads seq_cst, or put a seq_cst fence between them",
    ),
    "texel": (
        "in the same launch. A texture or a surface need not see that",
        "Read it in a later launch, or keep the value in a variable",
    ),
}
_OF_HOST_ACCESSORS = {
    "out-of-bounds": ("the host uses an element outside its accessor's range", "Fix the index, or widen the range"),
    "read-only": ("the host writes through a read-only accessor", _FIXES["read-only"]),
    "uninitialized": ("a host task reads an element that no_init has discarded", "Set it first, or drop no_init"),
}
_EARLY_USES = {
    "target": "the host uses the target of a copy that may not have been made yet",
    "source": "the host changes the source of a copy that may not have been made yet",
    "never": "nothing waits for this copy to the host",
}


def faults_of(run: Run, build: Build, monitor: Monitor) -> list[Fault]:
    """Those of one kind, line and variable are one."""
    found: dict[tuple[str, int, str, str], Fault] = {}
    for fault in (
        *_Reader(run, build, _library_calls(run, build, monitor)).in_kernels(),
        *_on_host(run, build, monitor),
    ):
        key = fault.key
        if first := found.get(key):
            graver = fault if first.needs_lockstep and not fault.needs_lockstep else first
            others = (first.other_kernels | {first.kernel, fault.kernel}) - {graver.kernel}
            fault = replace(graver, count=first.count + fault.count, other_kernels=others)
        found[key] = fault
    named = {key[:3] for key in found if key[3]}  # these say more than an index past a row at the same line
    return [fault for key, fault in found.items() if key[3] or key[:3] not in named]


def hand_overs_of(run: Run, build: Build) -> dict[str, list[Fault]]:
    """By each kind in MEMORY_ORDERS, its pairs of accesses, each as the race that it is without that order."""
    reader = _Reader(run, build, {})
    return {kind: list(reader.in_kernels(kind)) for kind in _ORDER_OF}


def index_of(text: str) -> Index:
    return tuple(map(int, text.split()))


@dataclass(frozen=True)
class Words:
    """A dialect's own. SYCL lists the axes the other way round."""

    thread: str = "thread"
    block: str = "block"
    barrier: str = "__syncthreads()"
    in_step: str = "A warp need not move in step: put __syncwarp() between them"
    axes: int = 1


_OF_SYCL = Words(
    "work-item", "work-group", "a group_barrier", "A sub-group need not move in step: give it a group_barrier", -1
)


def words_of(is_sycl: bool) -> Words:
    return _OF_SYCL if is_sycl else Words()


def who(block: Index, thread: Index, words: Words) -> str:
    """Without the dimensions that are 0 at the end."""

    def short(index: Index) -> str:
        kept = index[: 3 if index[2] else 2 if index[1] else 1]
        return str(kept[0]) if len(kept) == 1 else str(kept[:: words.axes])

    return f"{words.thread} {short(thread)} of {words.block} {short(block)}"


def _library_calls(run: Run, build: Build, monitor: Monitor) -> dict[str, tuple[str, int]]:
    """By the call stack of a launch of a library's kernel, the user's line that led to it."""
    files, calls = {file.name for file in build.sources.files}, dict[str, tuple[str, int]]()
    for frames in {entry.get("frames", "") for entry in run.for_checker if entry["kind"] == "finding"} - {""}:
        places = itertools.chain(*places_of(build.executable, list(map(int, frames.split())), monitor))
        if own := next(((file, line) for file, line, _ in places if file in files and line), None):
            calls[frames] = own
    return calls


class _Reader:
    def __init__(self, run: Run, build: Build, calls: dict[str, tuple[str, int]]) -> None:
        self._run, self._code, self._words, self._calls = run, build.code, words_of(build.code.is_sycl), calls
        self._is_port = build.sources.dialect != "cuda"
        self._sizes = [element.size for element in find_elements(build.code, run.allocations)]

    def in_kernels(self, hand_over: str = "") -> Iterator[Fault]:
        """The faults, or else one kind of hand-over."""
        records = self._run.for_checker
        counts = {entry["finding"]: entry["count"] for entry in records if entry["kind"] == "finding-count"}
        skipped = {entry["finding"]: entry["site"] for entry in records if entry["kind"] == "finding-barrier"}
        numbered = enumerate(record for record in records if record["kind"] == "finding")
        # The first of a line's races stands for all, and its fix must cure them all.
        for number, entry in sorted(numbered, key=lambda own: (not _crosses_blocks(own[1]), own[0] not in skipped)):
            is_wanted = entry["what"] == hand_over if hand_over else entry["what"] not in _ORDER_OF
            if not is_wanted or self._is_librarys_own(entry):
                continue
            entry = self._at_the_later_line(
                entry | {"what": "race", "detail": _ORDER_OF[hand_over]} if hand_over else entry
            )
            site, block, thread = self._site(entry, "site"), index_of(entry["block"]), index_of(entry["thread"])
            fix = _FIXES.get(entry["what"], "")
            fault = Fault(
                site.file, site.line, entry["what"], "", fix, counts.get(number, 1), entry["kernel"], block, thread
            )
            fault = self._described(fault, entry, site, who(block, thread, self._words))
            barrier = self._code.sites[skipped[number]] if number in skipped else None
            if barrier and barrier.file == site.file and 0 < barrier.line <= site.line:
                fault = replace(fault, fix=_skipped_barrier_fix(barrier, self._words))
            yield fault

    def _site(self, entry: Entry, key: str) -> Site:
        """One in a library's kernel, and in no functor of the user's, is put at the call."""
        site = self._code.sites[entry[key]]
        file, line = self._calls.get(entry.get("frames", ""), (site.file, site.line))
        return site if site.line else replace(site, file=file, line=line)

    def _is_librarys_own(self, entry: Entry) -> bool:
        """oneDPL reads past what it has set of its temporary buffers, and drops those values.

        Outside the user's functors, a verdict goes by neither a library's hand-overs nor a port's library's faults,
        unless it was given a bad range.
        """
        if entry["what"] in {"out-of-bounds", "use-after-free"} and "allocation" in entry:
            return False
        in_functor = any(self._code.sites[entry[key]].line for key in ("site", "other_site") if key in entry)
        if (
            entry.get("frames")
            and not in_functor
            and (entry["what"] in _ORDER_OF or (self._is_port and entry["sampled"]))
        ):
            return True
        is_unset = self._code.is_sycl and entry["what"] == "uninitialized" and "allocation" in entry
        return is_unset and self._run.allocations[entry["allocation"]].is_of_library

    def _at_the_later_line(self, entry: Entry) -> Entry:
        """Which of a race's two accesses came first is chance. The missing barrier goes ahead of the later line."""
        if entry["what"] != "race" or entry["detail"] == "texel":
            return entry
        one, other = self._site(entry, "site"), self._site(entry, "other_site")
        if (one.file, one.line) >= (other.file, other.line):
            return entry
        keys = ("site", "block", "thread")
        return entry | {key: entry[f"other_{key}"] for key in keys} | {f"other_{key}": entry[key] for key in keys}

    def _described(self, fault: Fault, entry: Entry, site: Site, culprit: str) -> Fault:
        if "other_site" in entry:
            other = self._site(entry, "other_site")
            rival = who(index_of(entry["other_block"]), index_of(entry["other_thread"]), self._words)
            where = f"line {other.line}" if other.file == site.file else f"{other.file}:{other.line}"
            fault = replace(fault, other=f"{other.kind} by {rival} at {where}")
        if words := _OF_CALLS.get((fault.kind, entry["detail"])):
            return replace(fault, message=words[0], fix=words[1])
        if fault.kind == "barrier-divergence":
            thread, group = self._words.thread, entry["detail"] or self._words.block
            others = f"{rival} waits at {where}" if fault.other else "the rest have returned"
            if entry.get("other_site") == entry["site"]:
                others = f"{rival} comes here in another iteration of a loop"
            fix = f"Move the {'call' if entry['detail'] else 'barrier'} to where every {thread} of the {group} passes"
            return replace(
                fault, message=f"{entry['offset']} {thread}s of a {group} wait here, while {others}", fix=fix
            )
        if fault.kind == "invalid-argument":
            message = (
                f"{culprit} and {rival} give this group function different values of a delta, mask, id, range or init"
            )
            return replace(
                fault,
                message=message,
                fix="Give all the same value. Only select_from_group takes one for each work-item",
            )
        act, array = f"{culprit} {_VERBS[site.kind]}", self._array(entry, site)
        if entry["detail"] == "row" and array:
            return replace(
                fault, message=f"{act} element {entry['offset']} of a row or member that has {array.extents[0]}"
            )
        if array is None:
            ending = "has freed" if fault.kind == "use-after-free" else "has allocated"
            places = {
                "null": "through a null pointer",
                "private": f"a local variable of another {self._words.thread}",
                "wild": "through a pointer into no allocation",
                "heap": f"{'outside ' * (fault.kind == 'out-of-bounds')}memory that a kernel {ending}",
            }
            return replace(fault, message=f"{act} {places.get(entry['detail'], _OF_HOST)}")
        index = _index(array, int(entry["offset"]))
        act += f" {array.name}{''.join(f'[{subscript}]' for subscript in index)}"
        fault = replace(fault, variable=array.name, index=index)
        if words := _OF_VARIABLES.get((fault.kind, entry["detail"])):
            return replace(fault, message=f"{act}, {words[0]}", fix=words[1])
        if fault.kind == "race":
            unordered = "with nothing to order the two", self._race_fix(entry, site, other)
            ending, fix = _TOO_NARROW.get(entry["detail"], unordered)
            message = f"{act}, which {rival} {_VERBS[other.kind]} at {where}, {ending}"
            in_step = bool(entry["same_warp"]) and entry["site"] != entry["other_site"] and not self._code.is_sycl
            return replace(fault, message=message, fix=fix, needs_lockstep=in_step and entry["detail"] != "texel")
        size = " x ".join(map(str, array.extents or [1]))
        endings = {
            "out-of-bounds": f", and {array.name} has {size} elements",
            "use-after-free": ", which has been freed",
        }
        return replace(fault, message=act + endings.get(fault.kind, ", which nothing has set"))

    def _race_fix(self, entry: Entry, site: Site, other: Site) -> str:
        if entry.get("frames"):
            return "An algorithm works on many elements at once: use an atomic, or give each a place of its own"
        if _crosses_blocks(entry):
            return f"{self._words.block.capitalize()}s cannot wait for each other: use an atomic, or a second launch"
        if entry["same_warp"] and site.volatile:
            return self._words.in_step
        if (site.file, site.line) == (other.file, other.line) and (site.file, site.line) in self._lines_of_rival_writes:
            return f"Several {self._words.thread}s write one place: use an atomic, or give each a place of its own"
        return f"Put {self._words.barrier} between them"

    @cached_property
    def _lines_of_rival_writes(self) -> set[tuple[str, int]]:
        races = (entry for entry in self._run.for_checker if entry["kind"] == "finding" and entry["what"] == "race")
        sites = (self._site(entry, "site") for entry in races if entry["site"] == entry["other_site"])
        return {(site.file, site.line) for site in sites}

    def _array(self, entry: Entry, site: Site) -> Array | None:
        if "allocation" in entry:
            size = self._sizes[entry["allocation"]]
            size = max(size, site.size) if size == 1 else size
            return Array(self._run.allocations[entry["allocation"]].name, (entry["bytes"] // size,), size)
        if "shared" not in entry:
            return Array("memory that a kernel has allocated", (), 1) if entry["what"] == "race" else site.array
        if entry["shared"] < len(self._code.shared):
            return self._code.shared[entry["shared"]]
        return Array(entry["name"] or "the dynamic shared memory", (entry["bytes"] // site.size,), site.size)


def _index(array: Array, offset: int) -> Index:
    if not array.extents:
        return ()
    row, within = divmod(offset // array.element_size, int(np.prod(array.extents[1:])))
    return row, *(map(int, np.unravel_index(within, array.extents[1:])) if array.extents[1:] else ())


def _crosses_blocks(entry: Entry) -> bool:
    return bool(entry["what"] == "race" and entry.get("other_block", entry["block"]) != entry["block"])


def _skipped_barrier_fix(barrier: Site, words: Words) -> str:
    return (
        f"One of the two never reaches the barrier at line {barrier.line}. "
        f"Move it out of its condition, to where every {words.thread} of the {words.block} passes"
    )


def _is_signal(entry: dict[str, Any]) -> bool:
    return bool(entry["kind"] == "host-fault" and entry["what"] == "device-pointer")


def _on_host(run: Run, build: Build, monitor: Monitor) -> Iterator[Fault]:
    # A fault while a kernel runs is of a block that was not watched, and says nothing of the host.
    entries = [entry for entry in run.for_checker if "stack" in entry and not (run.running and _is_signal(entry))]
    addresses = list(dict.fromkeys(int(address) for entry in entries for address in entry["stack"].split()))
    if any(map(_is_signal, entries)):
        addresses += [address + 1 for address in addresses]
    places = dict(zip(addresses, places_of(build.executable, addresses, monitor), strict=True))
    lines = {file.name: file.text.split("\n") for file in build.sources.files}
    for entry in entries:
        # A fault's address is of the instruction itself, where a call's is of the one after it.
        stack = [int(word) + _is_signal(entry) for word in entry["stack"].split()]
        own = [(file, line) for address in stack for file, line, _ in places[address] if file in lines and line]
        fix = ""
        if entry["kind"] == "launch-failed":
            # The innermost frame is the kernel's stub, which has the line of its definition.
            launches = [frame for frame in own if re.search("<<<|Launch", lines[frame[0]][frame[1] - 1])]
            own = launches or own[1:] or own
            kind, message = "launch-config", f"{entry['kernel']} cannot be launched: {entry['why']}"
        elif entry["kind"] == "fault":
            kind, message = entry["finding"], entry["what"]
        elif entry.get("detail") == "accessor":
            kind, (message, fix) = entry["what"], _OF_HOST_ACCESSORS[entry["what"]]
        elif entry["what"] == "missing-wait":
            kind, message = "missing-wait", _EARLY_USES[entry["detail"]]
        else:
            kind, message = "device-pointer", "the host uses device memory"
        name = run.allocations[entry["allocation"]].name if "allocation" in entry else ""
        is_bad_call = entry["kind"] == "fault" and kind != "other-context"
        fix = "Fix the call's pointers, size or direction" if is_bad_call else fix or _FIXES[kind]
        place = own[0] if own else (str(entry.get("file", build.sources.main.name)), int(entry.get("line", 1)))
        yield Fault(*place, kind, message + f", {name}" * bool(name), fix, variable=name)  # type: ignore[arg-type]
