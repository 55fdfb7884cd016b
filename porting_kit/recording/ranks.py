"""Joins the records of a job's ranks into one run, in which each allocation knows its rank."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from porting_kit.recording.journal import Cost, Run


def joined(runs: Sequence[Run]) -> Run:
    whole = replace(
        runs[0],
        running=next((run.running for run in runs if run.running), ""),
        ended=all(run.ended for run in runs),
        launches=None if any(run.launches is None for run in runs) else sum(run.launches or 0 for run in runs),
        stack_limit=min(run.stack_limit for run in runs),
        ranks=len(runs),
    )
    for rank, run in enumerate(runs[1:], 1):
        _add(whole, run, rank)
    return whole


def _add(whole: Run, run: Run, rank: int) -> None:
    first = len(whole.allocations)
    findings = Counter(entry["kind"] for entry in whole.for_checker)["finding"]
    whole.for_checker += [_renumbered(entry, first, findings) for entry in run.for_checker]
    whole.allocations += [replace(own, rank=rank, known=first + own.known) for own in run.allocations]
    whole.faults += [f"{fault}, on rank {rank}" for fault in run.faults]
    whole.observations |= run.observations
    whole.titles |= run.titles
    whole.launched |= {name: max(own, whole.launched.get(name, own)) for name, own in run.launched.items()}
    whole.paths |= {name: why or whole.paths.get(name, "") for name, why in run.paths.items()}
    for name in ("device_output", "gaps", "times", "draws", "refused"):
        getattr(whole, name).extend(getattr(run, name))
    for slot, values in run.scalars.items():
        whole.scalars[slot] = list(dict.fromkeys([*whole.scalars.get(slot, ()), *values]))
    for kind, cost in run.costs.items():
        old = whole.costs.get(kind, Cost(0, 0, 0))
        whole.costs[kind] = Cost(old.count + cost.count, old.bytes + cost.bytes, old.seconds + cost.seconds)


def _renumbered(entry: dict[str, Any], first: int, findings: int) -> dict[str, Any]:
    if entry["kind"] == "finding-count":
        return entry | {"finding": entry["finding"] + findings}
    if entry["kind"] == "sample":
        return entry | {"ends": " ".join(str(first + int(number)) for number in entry["ends"].split())}
    return entry | {"allocation": entry["allocation"] + first} if "allocation" in entry else entry
