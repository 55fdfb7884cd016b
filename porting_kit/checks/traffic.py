"""How each source line uses memory, and whether its branches divide a warp."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from porting_kit.recording.journal import Run
from porting_kit.recording.layout import DeviceCode


@dataclass(frozen=True)
class Traffic:
    """For warps of `lanes`. `per_request` is the transactions for global memory, the passes for shared memory, and
    for a branch the share of warps that it divides. `at_best` is what the same data could be served in.
    """

    file: str
    line: int
    access: str
    lanes: int
    requests: int
    per_request: float
    at_best: float


def traffic_of(run: Run, code: DeviceCode) -> list[Traffic]:
    totals: dict[tuple[str, int, str, int], np.ndarray] = defaultdict(lambda: np.zeros(3, np.int64))
    for entry in (entry for entry in run.for_checker if entry["kind"] == "traffic"):
        site = code.sites[entry["site"]]
        access = "branch" if site.kind == "branch" else f"{entry['what']} {site.kind}"
        totals[site.file, site.line, access, entry["lanes"]] += entry["requests"], entry["spent"], entry["least"]
    return [
        Traffic(*key, int(requests), float(spent / requests), float(least / requests))
        for key, (requests, spent, least) in sorted(totals.items())
        if key[1] and requests
    ]
