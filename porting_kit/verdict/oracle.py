"""The original's results, held against those of a function of the user's."""

from dataclasses import replace

import numpy as np

from porting_kit.compare.answers import Answer, field, text_of
from porting_kit.compare.comparison import Comparison
from porting_kit.compare.contents import Contents
from porting_kit.compare.numbers import Array, Poll, never_stop, scale_of
from porting_kit.compare.tolerance import Tolerance
from porting_kit.verdict.buffers import BufferResult, judge_values
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.levels import PASSING
from porting_kit.verdict.reasons import Code, gravest
from porting_kit.verdict.reference import ExpectedBuffer, Reference

_NO_FILL = (-1,)
_RESIDUE = 16 * 2.0**-52  # of a typical value
_AGREEMENTS = {"identical": Code.ORACLE_IDENTICAL, "close": Code.ORACLE_CLOSE}


def judge_answers(
    reference: Reference, answers: dict[str, Answer] | None, tolerance: Tolerance, poll: Poll = never_stop
) -> Judgement:
    if doubt := reference.doubt(tolerance):
        return Judgement(doubt, reference)
    if answers is None:
        return Judgement(Code.ORACLE_NOT_CALLED())
    results = tuple(
        _judge_answer(buffer, answers[name], tolerance, poll)
        for buffer in reference.buffers
        if (name := buffer.allocation.name) in answers and not tolerance.ignores(name)
    )
    if not results:
        return Judgement(Code.NO_ARRAY())
    cause = gravest(result.reason for result in results)
    reason = _AGREEMENTS[cause.verdict]() if cause.verdict in PASSING else Code.BY_ORACLE(cause=cause)
    return Judgement(reason, reference, buffers=results)


def _judge_answer(buffer: ExpectedBuffer, answer: Answer, tolerance: Tolerance, poll: Poll) -> BufferResult:
    name, array = buffer.allocation.name, answer.array.copy() if answer.unrepresentable else answer.array
    if answer.other_shape:
        reason = Code.OTHER_SHAPE(buffer=name, actual=answer.other_shape[0], expected=answer.other_shape[1])
        return BufferResult(name, buffer.element.name, reason)
    original = np.ascontiguousarray(buffer.last.output.data).view(array.dtype)
    for part in answer.unrepresentable:  # these are counted apart
        field(array, part.path)[part.where] = field(original, part.path)[part.where]
    contents = Contents(array.view(np.uint8), _NO_FILL, buffer.last.output.pieces)
    contents, has_residues = _without_residues(buffer, contents)
    result = judge_values(name, Comparison(buffer.last, contents, tolerance), poll)
    if answer.unrepresentable:
        return _with_unrepresentable(result, answer, original, buffer.element.size)
    if answer.lost_store and result.verdict != "different":
        # The function may have overwritten it since, so it proves no difference.
        return replace(result, reason=Code.LOSSY_STORE(buffer=name, store=answer.lost_store))
    if (answer.rounded or has_residues) and result.verdict in PASSING:
        return replace(result, reason=Code.ORACLE_ROUNDED().noting(*result.reason.notes))
    return result


def _without_residues(buffer: ExpectedBuffer, answer: Contents) -> tuple[Contents, bool]:
    """The function rounds too: sin(pi) is 1e-16 in NumPy, where the original's sinpi gives 0."""
    data, found = answer.data.copy(), False
    for leaf, baseline in zip(buffer.element.leaves, buffer.last.baselines, strict=True):
        if leaf.dtype.kind == "f" and (zeros := baseline.values == 0).any():
            values = buffer.element.view(data, leaf)
            residues = zeros & (values != 0) & (np.abs(values) <= _RESIDUE * scale_of(baseline.values, None))
            values[residues], found = 0, found or bool(residues.any())
    return replace(answer, data=data), found


def _with_unrepresentable(result: BufferResult, answer: Answer, original: Array, element_size: int) -> BufferResult:
    wrong, max_abs, max_rel, max_ulp = result.wrong, result.max_abs, result.max_rel, result.max_ulp
    for part in answer.unrepresentable:
        held = field(original, part.path)[part.where]
        with np.errstate(all="ignore"):
            wide = held.astype(np.clongdouble)
            distance = np.abs(part.values - wide)
            last_place = np.abs(np.spacing(held.real)) if held.dtype.kind in "fc" else 1
            errors = np.array([distance, distance / np.abs(wide), np.ceil(distance / last_place)], np.float64)
        largest = np.where(np.isnan(errors), np.inf, errors).max(axis=1)
        max_abs, max_rel, max_ulp = np.maximum(largest, [max_abs, max_rel, max_ulp]).tolist()
        wrong += len(held)
    first = answer.unrepresentable[0]
    held = field(original, first.path)[first.where][0]
    index = int(np.argwhere(first.where)[0, 0]) * original.itemsize // element_size
    reason = Code.UNREPRESENTABLE(
        element=".".join([f"{result.buffer}[{index}]", *first.path]),
        actual=text_of(first.values[0]),
        type=held.dtype,
        expected=held,
        wrong=wrong,
        values=result.values,
    )
    return BufferResult(result.buffer, result.type, reason, result.values, wrong, max_abs, max_rel, max_ulp)
