"""What the checker found in streams and graphs: tasks that race, and calls that fail."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from porting_kit.backends.base import Build, Invocation
from porting_kit.compare.tolerance import Tolerance
from porting_kit.monitor import Monitor
from porting_kit.recording.findings import Fault
from porting_kit.recording.journal import Run
from porting_kit.recording.kernel_names import kernel_name
from porting_kit.recording.names import places_of
from porting_kit.verdict.original_runs import OriginalRuns, establish
from porting_kit.verdict.runs import judge_runs

Entry = dict[str, Any]
Place = tuple[str, int]

_ADD_EDGE = "Make one node depend on the other. In a capture, let one stream wait for an event of the other's"
_ADD_WAIT = "Put both in one stream, or let this stream wait for an event of the other's"
_ADD_DEPENDENCY = "Put both in one in-order queue, or let this command depend on the other's event"
_SYCLS_FREE = "sycl::free"  # the name of its task
_WAIT_TO_FREE = "Wait for the queue first"


def task_faults(run: Run, build: Build, invocation: Invocation, monitor: Monitor) -> list[Fault]:
    entries = [entry for entry in run.for_checker if entry["kind"] in {"unordered", "misuse", "opaque-node"}]
    if not entries:
        return []
    frames_of = _frames(entries, build, monitor)
    found = [
        Fault(*frames_of(entry["frames"])[0], "invalid-argument", entry["what"], "Fix the call, and check its status")
        for entry in entries
        if entry["kind"] == "misuse"
    ]
    races = [_race(entry, run, build, frames_of) for entry in entries if entry["kind"] == "unordered"]
    opaque = [entry for entry in entries if entry["kind"] == "opaque-node"]
    if opaque and not races and run.ended:
        races += _by_moving(opaque, run, build, invocation, frames_of, monitor)
    return [*found, *{fault.key: fault for fault in reversed(races)}.values()]


def _frames(entries: list[Entry], build: Build, monitor: Monitor) -> Callable[[str], list[Place]]:
    """Gives the user's lines in a call stack, innermost first, apart from the stub of a kernel that is launched."""
    stacks = (entry.get(key, "") for entry in entries for key in ("frames", "other_frames"))
    addresses = list(dict.fromkeys(int(word) for stack in stacks for word in stack.split()))
    places = dict(zip(addresses, places_of(build.executable, addresses, monitor), strict=True))
    lines = {file.name: file.text.split("\n") for file in build.sources.files}

    def frames_of(stack: str) -> list[Place]:
        frames = (frame for word in stack.split() for frame in places[int(word)])
        own = ((file, line) for file, line, _ in frames if file in lines and line)
        return [place for place in own if "__global__" not in lines[place[0]][place[1] - 1]] or [
            (build.sources.main.name, 1)
        ]

    return frames_of


def _race(entry: Entry, run: Run, build: Build, frames_of: Callable[[str], list[Place]]) -> Fault:
    """Where both come from one function, it is at that function's callers."""
    pairs = list(zip(frames_of(entry["frames"]), frames_of(entry["other_frames"]), strict=False))
    (file, line), (other_file, other_line) = next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
    entry = entry | {key: kernel_name(run.titles.get(entry[key]) or entry[key]) for key in ("name", "other_name")}
    variable = run.allocations[entry["allocation"]].name if "allocation" in entry else ""
    where = f"line {other_line}" if other_file == file else f"{other_file}:{other_line}"

    def use(side: str) -> str:
        verb = "writes" if entry[f"{side}writes"] else "reads"
        site = build.code.sites[entry[f"{side}site"]] if f"{side}site" in entry else None
        return f"{verb} (line {site.line})" if site else verb

    of = "the node of " * entry["in_graph"]
    other = f"{of}{entry['other_name']} from {where}"
    message = (
        f"{of}{entry['name']} {use('')} {variable or 'host memory'}, which {other} {use('other_')}, "
        f"and neither {'depends on' if of else 'waits for'} the other"
    )
    fix = _ADD_EDGE if of else _ADD_DEPENDENCY if build.code.is_sycl else _ADD_WAIT
    fix = _WAIT_TO_FREE if _SYCLS_FREE in {entry["name"], entry["other_name"]} else fix
    kernels = [entry[f"{side}name"] for side in ("", "other_") if f"{side}site" in entry] or [""]
    fault = Fault(file, line, "race", message, fix, kernel=kernels[0], variable=variable, other=other)
    return replace(fault, other_kernels=frozenset(kernels[1:]))


def _by_moving(
    nodes: list[Entry],
    run: Run,
    build: Build,
    invocation: Invocation,
    frames_of: Callable[[str], list[Place]],
    monitor: Monitor,
) -> Iterator[Fault]:
    """The checker cannot see what a host function or a library uses. So each runs first, and then last."""
    refilled = build.run(replace(run.conditions, fill=1 - run.conditions.fill), invocation, monitor)
    other_clock = build.run(replace(run.conditions, other_clock=True), invocation, monitor)
    reference = establish(build.code, OriginalRuns(run, (refilled,), (other_clock,)))
    for node in nodes:
        for when, request in (("earlier", "PK_EARLY_NODES"), ("later", "PK_LATE_NODES")):
            moving = replace(invocation, requests={**invocation.requests, request: node["frames"]})
            moved = build.run(run.conditions, moving, monitor)
            if judge_runs(reference, [moved], Tolerance(), monitor.check).verdict == "different":
                message = f"the results change if the node of {node['name']} runs {when}, as its dependencies allow"
                yield Fault(*frames_of(node["frames"])[0], "race", message, _ADD_EDGE)
                break
