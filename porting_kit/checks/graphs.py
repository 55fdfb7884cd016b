"""What the checker found in graphs: missing dependencies, and calls that fail."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from porting_kit.backends.base import Build, Invocation
from porting_kit.compare.tolerance import Tolerance
from porting_kit.monitor import Monitor
from porting_kit.recording.findings import Fault
from porting_kit.recording.journal import Run
from porting_kit.recording.names import places_of
from porting_kit.verdict.original_runs import OriginalRuns, establish
from porting_kit.verdict.runs import judge_runs

Entry = dict[str, Any]
Place = tuple[str, int]

_ADD_EDGE = "Make one node depend on the other. In a capture, let one stream wait for an event of the other's"
_MOST_MOVED = 8


def graph_faults(run: Run, build: Build, invocation: Invocation, monitor: Monitor) -> list[Fault]:
    entries = [entry for entry in run.for_checker if entry["kind"] in {"unordered", "misuse", "opaque-node"}]
    if not entries:
        return []
    place_of = _places(entries, build, monitor)
    found = [
        Fault(*place_of(entry["frames"]), "invalid-argument", entry["what"], "Mend the call, and check its status")
        for entry in entries
        if entry["kind"] == "misuse"
    ]
    races = [_race(entry, run, build, place_of) for entry in entries if entry["kind"] == "unordered"]
    opaque = [entry for entry in entries if entry["kind"] == "opaque-node"]
    if opaque and not races and run.ended:
        races += _by_moving(opaque[:_MOST_MOVED], run, build, invocation, place_of, monitor)
    return [*found, *{fault.key: fault for fault in reversed(races)}.values()]


def _places(entries: list[Entry], build: Build, monitor: Monitor) -> Callable[[str], Place]:
    """Gives the user's innermost line in a call stack, apart from the stub of a kernel that is launched."""
    stacks = (entry.get(key, "") for entry in entries for key in ("frames", "other_frames"))
    addresses = list(dict.fromkeys(int(word) for stack in stacks for word in stack.split()))
    places = dict(zip(addresses, places_of(build.executable, addresses, monitor), strict=True))
    lines = {file.name: file.text.split("\n") for file in build.sources.files}

    def place_of(stack: str) -> Place:
        frames = (frame for word in stack.split() for frame in places[int(word)])
        own = ((file, line) for file, line, _ in frames if file in lines and line)
        outside = (place for place in own if "__global__" not in lines[place[0]][place[1] - 1])
        return next(outside, (build.sources.main.name, 1))

    return place_of


def _race(entry: Entry, run: Run, build: Build, place_of: Callable[[str], Place]) -> Fault:
    """It is reported at the node that ran later, since that is usually the one that lacks the dependency."""
    (file, line), (other_file, other_line) = place_of(entry["frames"]), place_of(entry["other_frames"])
    variable = run.allocations[entry["allocation"]].name if "allocation" in entry else ""
    where = f"line {other_line}" if other_file == file else f"{other_file}:{other_line}"

    def use(side: str) -> str:
        verb = "writes" if entry[f"{side}writes"] else "reads"
        site = build.code.sites[entry[f"{side}site"]] if f"{side}site" in entry else None
        return f"{verb} (line {site.line})" if site else verb

    other = f"the node of {entry['other_name']} from {where}"
    message = (
        f"the node of {entry['name']} {use('')} {variable or 'memory of the host'}, which {other} {use('other_')}, "
        "and neither depends on the other"
    )
    kernel = entry["name"] if "site" in entry else ""
    return Fault(file, line, "race", message, _ADD_EDGE, kernel=kernel, variable=variable, other=other)


def _by_moving(
    nodes: list[Entry],
    run: Run,
    build: Build,
    invocation: Invocation,
    place_of: Callable[[str], Place],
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
                yield Fault(*place_of(node["frames"]), "race", message, _ADD_EDGE)
                break
