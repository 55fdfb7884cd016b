"""What shows the reader why a verdict is what it is. It is made once, since a report is redrawn at every step."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from porting_kit.compare import maps
from porting_kit.compare.diffs import differing_lines
from porting_kit.compare.launch_shapes import launch_shape
from porting_kit.compare.numbers import Poll, never_stop
from porting_kit.errors import InputError
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.levels import rank
from porting_kit.verdict.reference import ExpectedBuffer

Shapes = Mapping[str, tuple[int, ...]]

MOST_MAPS = 6
_MOST_CLOSE_VALUES = 1 << 24


def with_maps(judgement: Judgement, shapes: Shapes, poll: Poll) -> Judgement:
    if judgement.counterexample:
        return replace(judgement, counterexample=with_maps(judgement.counterexample, shapes, poll))
    rows = [row for row in judgement.buffers if row.verdict != "identical" and row.comparison]
    # The workbench draws any other when it is asked to.
    rows = [row for row in rows if row.verdict != "close" or row.values <= _MOST_CLOSE_VALUES]
    chosen = sorted(rows, key=lambda result: -rank(result.verdict))[:MOST_MAPS]
    drawn = {result.buffer: map_buffer(judgement, shapes, result.buffer, poll=poll) for result in chosen}
    diff, run, reference = None, judgement.run, judgement.reference
    if run and reference and run.stdout != reference.run.stdout:
        lines, left_out = differing_lines(reference.run.stdout, run.stdout)
        diff = {"verdict": judgement.stdout, "rows": lines, "left_out": left_out}
    return replace(judgement, maps=drawn, stdout_diff=diff)


def map_buffer(
    judgement: Judgement,
    shapes: Shapes,
    name: str,
    columns: int | None = None,
    window: Sequence[int] | None = None,
    poll: Poll = never_stop,
) -> dict[str, Any]:
    """`name` must be among the judgement's comparisons. 0 columns means one dimension."""
    reference = judgement.reference
    assert reference
    names = [buffer.allocation.name for buffer in reference.buffers]
    buffer = reference.buffers[names.index(name)]
    count = len(buffer.last.output.data) // buffer.element.size
    if columns is None:
        columns, source = _columns(buffer, count, shapes.get(name, ()))
    elif isinstance(columns, Integral) and not isinstance(columns, bool) and 0 <= columns <= count:
        columns, source = int(columns) or None, "given"
    else:
        raise InputError(f"columns must be a whole number from 0 to {count}, the elements of {name}, not {columns!r}")
    summary = maps.summarise(judgement.comparisons[name], maps.Grid.over(count, columns, window), names, poll)
    return {"buffer": name, "elements": count, "columns": columns, "shape_from": source} | summary


def _columns(buffer: ExpectedBuffer, count: int, shape: tuple[int, ...]) -> tuple[int | None, str | None]:
    # The last axis of a plain array that is passed as float3 and the like lies within an element.
    while shape and math.prod(shape) != count:
        shape = shape[:-1]
    if count and len(shape) >= 2:
        return shape[-1], "array"
    if count and (launched := launch_shape(buffer.allocation, count)):
        return launched[1], "launch"
    return None, None
