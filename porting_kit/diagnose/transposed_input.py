"""Finds a square input that a port reads by columns in place of rows: given its transpose, the port is right."""

import math
from collections.abc import Iterator

from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments.other_data import Inputs
from porting_kit.experiments.pair import Pair
from porting_kit.monitor import Monitor
from porting_kit.verdict.runs import judge_runs

_MOST_INPUTS, _MOST_SECONDS = 4, 2


def hints(pair: Pair, wrong_buffer: str, tolerance: Tolerance, monitor: Monitor) -> Iterator[str]:
    is_cheap = pair.is_on_cpu and pair.runs_on_engine and pair.runs[0].outcome.seconds < _MOST_SECONDS
    if not is_cheap or not (inputs := Inputs.of(pair, tolerance, monitor)) or not (check := pair.program.check):
        return
    counts = [(own, len(own.data) // own.element.size) for own in inputs.shared]
    squares = [(own, side) for own, count in counts if (side := math.isqrt(count)) > 1 and side * side == count]
    for own, side in squares[:_MOST_INPUTS]:
        turned = own.data[: side * side * own.element.size].reshape(side, side, -1).swapaxes(0, 1).ravel()
        run = check.build.run(check.runs[0].conditions, inputs.in_port(own, turned), monitor)
        buffers = judge_runs(pair.original.reference, [run], tolerance, monitor.check).buffers
        if any(row.buffer == wrong_buffer and row.comparison and not row.wrong for row in buffers):
            name = inputs.theirs.run.allocations[own.partner].name
            yield (
                f"{wrong_buffer} is right if {name} is transposed first, as {side} rows of {side}. "
                f"Two indices of {name} are swapped."
            )
            return
