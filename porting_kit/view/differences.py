"""Error maps, as plain data."""

import copy
from collections.abc import Sequence
from typing import Any

from porting_kit.errors import InputError
from porting_kit.verdict.difference_maps import MOST_MAPS, map_buffer
from porting_kit.verdict.levels import rank
from porting_kit.verify.results import Results


def error_map(
    results: Results, dialect: str, buffer: str, columns: int | None = None, window: Sequence[int] | None = None
) -> dict[str, Any]:
    """Where a buffer differs from the original's. `columns` lays it out, 0 in one row, and `window` zooms in."""
    judgement = results.judgements.get(dialect)
    if judgement is None:
        judged = ", ".join(results.judgements) or "nothing"
        raise InputError(f"there is no verdict on {dialect!r}. There is on: {judged}")
    if not judgement.shown.buffers:
        raise InputError(f"no buffer of {dialect} was compared: {judgement.reason}")
    judgement = judgement.shown
    rows = {buffer.buffer: buffer for buffer in judgement.buffers}
    if buffer not in rows:
        raise InputError(f"there is no buffer called {buffer!r}. Those compared are: {', '.join(list(rows)[:30])}")
    if buffer not in judgement.comparisons:
        raise InputError(f"{buffer} cannot be mapped: {rows[buffer].detail}")
    if columns is None and window is None and buffer in judgement.maps:
        return {"dialect": dialect} | copy.deepcopy(judgement.maps[buffer])
    return {"dialect": dialect} | map_buffer(judgement, results.shapes, buffer, columns, window)


def stored_maps(results: Results) -> list[dict[str, Any]]:
    """The few that a report carries, the worst verdicts first."""
    rows = [
        (-rank(row.verdict), dialect == "numpy", place, dialect, row.buffer)
        for dialect, judgement in results.judgements.items()
        for place, row in enumerate(judgement.shown.buffers)
        if row.buffer in judgement.shown.maps
    ]
    return [error_map(results, dialect, buffer) for *_, dialect, buffer in sorted(rows)[:MOST_MAPS]]
