"""Kernel times, summarised."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from porting_kit.recording.journal import KernelTime


@dataclass(frozen=True)
class Timing:
    """Per launch. `spread_ms` is the interquartile range; `warm_up_ms` is the cold first launch."""

    kernel: str
    dialect: str
    device: str
    launches: int
    samples: int
    median_ms: float
    spread_ms: float
    warm_up_ms: float


def summarise(times: list[KernelTime], dialect: str, device: str) -> list[Timing]:
    by_kernel: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for each in times:
        by_kernel[each.kernel][each.role].append(each.seconds * 1e3)
    timings = []
    for kernel, roles in by_kernel.items():
        if not roles["repeat"]:
            continue
        # The first launch counts once among many; alone, its repeats are all there is.
        samples = [float(np.median(roles["repeat"])), *roles["launch"]] if roles["launch"] else roles["repeat"]
        low, median, high = map(float, np.percentile(samples, [25, 50, 75]))
        launches = len(roles["warm-up"]) + len(roles["launch"])
        timings.append(Timing(kernel, dialect, device, launches, len(samples), median, high - low, roles["warm-up"][0]))
    return timings
