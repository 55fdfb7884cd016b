"""The original's results, held against those of a function of the user's."""

from dataclasses import replace

import numpy as np

from porting_kit.compare.answers import Answer, field, text_of
from porting_kit.compare.buffers import BufferResult, Comparison, compare_output
from porting_kit.compare.judge import Judgement
from porting_kit.compare.numbers import Array, Check, carry_on
from porting_kit.compare.outputs import Output
from porting_kit.compare.reference import ExpectedBuffer, Reference
from porting_kit.compare.verdicts import Tolerance, worst

_NO_FILL = (-1,)


def judge_answers(
    reference: Reference, answers: dict[str, Answer] | None, tolerance: Tolerance, check: Check = carry_on
) -> Judgement:
    """`answers` are what the function says that each buffer holds at the end, or None if it was not called."""
    if doubt := reference.doubt(tolerance):
        return Judgement("inconclusive", doubt, answers=answers)
    if answers is None:
        return Judgement("inconclusive", "the function was not called, since the original was in doubt. Verify again")
    judged = [
        _judge_answer(buffer, answers[name], tolerance, check)
        for buffer in reference.buffers
        if (name := buffer.allocation.name) in answers and not tolerance.ignores(name)
    ]
    if not judged:
        return Judgement("inconclusive", "there is no array to compare", answers=answers)
    results = tuple(result for result, _ in judged)
    verdict = worst(result.verdict for result in results)
    agreements = {"identical": "bit for bit", "close": "within tolerance"}
    if verdict in agreements:
        reason = f"the original agrees with the function {agreements[verdict]}"
    else:
        reason = next(f"by the function, {result.detail}" for result in results if result.verdict == verdict)
    comparisons = {result.buffer: comparison for result, comparison in judged if comparison}
    return Judgement(verdict, reason, buffers=results, comparisons=comparisons, answers=answers)


def _judge_answer(
    buffer: ExpectedBuffer, answer: Answer, tolerance: Tolerance, check: Check
) -> tuple[BufferResult, Comparison | None]:
    name, array = buffer.allocation.name, answer.array.copy() if answer.unrepresentable else answer.array
    original = np.ascontiguousarray(buffer.last.output.data).view(array.dtype)
    for part in answer.unrepresentable:  # these are counted apart
        field(array, part.path)[part.where] = field(original, part.path)[part.where]
    output = Output(array.view(np.uint8), _NO_FILL, buffer.last.output.pieces)
    comparison = Comparison(buffer.last, output, tolerance)
    result = compare_output(name, comparison, check)
    if answer.unrepresentable:
        return _with_unrepresentable(result, answer, original, buffer.element.size), None
    if answer.lost_store and result.verdict != "different":
        # The function may have overwritten it since, so it proves no difference.
        detail = f"{name} is assigned {answer.lost_store}. If that cast is meant, write it with astype"
        return replace(result, verdict="inconclusive", detail=detail), comparison
    if answer.rounded and result.verdict in {"identical", "close"}:
        detail = "; ".join(filter(None, ["the function's answer is rounded to this type first", result.detail]))
        return replace(result, verdict="close", detail=detail), comparison
    return result, comparison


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
    detail = (
        f"{'.'.join([f'{result.buffer}[{index}]', *first.path])} is {text_of(first.values[0])}, which {held.dtype} "
        f"cannot hold, where the original has {held!s} ({wrong} of {result.values} values differ)"
    )
    return replace(
        result, verdict="different", wrong=wrong, max_abs=max_abs, max_rel=max_rel, max_ulp=max_ulp, detail=detail
    )
