"""Turns a verification of an answer into a grade that leads with the likeliest cause, at the student's own line."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from porting_kit import features
from porting_kit.checks.faults import who, words_of
from porting_kit.checks.traffic import Traffic
from porting_kit.diagnose.diagnosis import Diagnosis
from porting_kit.recording.findings import Fault, likeliest_cause
from porting_kit.recording.kernel_names import template_of
from porting_kit.source.files import Sources
from porting_kit.source.tokens import Token, arguments
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verify.results import Results
from porting_kit.view import diagnostics
from porting_kit.view.grade import Grade

_COPY = re.compile(r"hipMem(cpy|set)\w*|memcpy|memset|fill|copy")
_OF_LIBRARY = re.compile(rf"hip({features.PREFIXES})|thrust$|hipcub$")
_OF_MATRICES = re.compile(r"hipblas.ge(mm|mv|am)")
_BY_COLUMNS = "It reads matrices by columns: check the order of the operands, and their leading dimensions"
_MOST_ERRORS = 3
_GAPS_IN_COVERAGE = Code.PORTS_LINE_UNRUN, Code.ORIGINALS_LINE_UNRUN, Code.STRIDES_UNTRIED


class Attempt(NamedTuple):
    """With `only_lacks_coverage`, nothing is wrong on this input, and another may reach what this one did not."""

    grade: Grade
    fails_a_probe: bool
    only_lacks_coverage: bool


def graded(found: Results, dialect: str, is_launch_given: bool, coalesced: bool) -> Attempt:
    judgement, port = found.judgements[dialect], found.ports[dialect].sources
    checks = [result for result in found.check_results if result.dialect == dialect]
    faults = [fault for result in checks for fault in result.faults] or list(judgement.faults)
    unfinished = [result.unfinished for result in checks if result.unfinished]
    wasteful = [row for result in checks for row in result.traffic if coalesced and _is_wasteful(row)]
    # A student is asked for the original's results, also where another port might be free to differ.
    doubted = judgement.reason.fields["cause"] if judgement.reason.code is Code.PROBE_IN_DOUBT else None
    reason = (doubted if isinstance(doubted, Reason) else judgement.reason).worded(with_options=False)
    hints: list[str] = []
    gap = next(filter(None, map(judgement.reason.find, _GAPS_IN_COVERAGE)), None)
    agrees, is_clean = judgement.passes or bool(gap), not (faults or unfinished or wasteful)
    if dialect in found.build_errors:
        reason, hints = "the answer does not compile", _errors(dialect, found.build_errors[dialect])
    elif judgement.reason.find(Code.PORT_HAS_FAULT) or (agrees and faults):
        reason, hints = "the checker finds a fault, which may not show in every run", [str(likeliest_cause(faults))]
    elif not agrees:
        hints += _causes(judgement, found.diagnoses.get(dialect), faults, port, is_launch_given)
    elif unfinished:
        reason = f"the results are right, but under the checker {unfinished[0]}"
    elif wasteful:
        reason, hints = "the results are right, but memory is used wastefully", list(map(_waste, wasteful))
    elif gap:
        reason, hints = "the answer agrees where it ran, but not all of it could be tried", [_untried(gap)]
    sentences, findings = tuple(map(as_sentence, hints)), tuple(map(str, faults))
    grade = Grade(
        judgement.passes and is_clean, judgement.verdict, reason, findings, sentences, _excerpt(sentences, port)
    )
    return Attempt(grade, bool(judgement.counterexample), bool(gap) and is_clean)


def as_sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."


def _errors(dialect: str, log: str) -> list[str]:
    located = diagnostics.located(dialect, log)[:_MOST_ERRORS]
    return ["{file}:{line}: {message}".format_map(error) for error in located] or [log.removeprefix("error: ")]


def _untried(gap: Reason) -> str:
    if gap.code is Code.PORTS_LINE_UNRUN:
        return "{file}:{line}: this line {what}, so nothing shows that it is right. Is it needed?".format_map(
            gap.fields
        )
    return "The original has a case that no input reaches, and the answer treats it differently. Follow the original"


def _causes(
    judgement: Judgement, diagnosis: Diagnosis | None, faults: Sequence[Fault], port: Sources, is_launch_given: bool
) -> Iterator[str]:
    """The likeliest first."""
    fault, run = likeliest_cause(faults), judgement.run
    if diagnosis and diagnosis.cause == "fault":
        yield diagnosis.text
    elif fault and not (fault.kind == "uninitialized" and diagnosis and diagnosis.cause):
        yield str(fault)
    elif run and judgement.reason.find(Code.TIME_LIMIT):
        where = _place(_definition(port, run.running or "main"))
        yield f"{where}this never finished. Look for a loop whose condition stays true"
    elif any(map(judgement.reason.find, (Code.NO_PARTNER, Code.GUESSED_PARTNER, Code.OTHER_SIZE, Code.EXTRA_BUFFER))):
        yield "Give each buffer the name and the size that it has in the original, and copy the same ones to the host"
    elif diagnosis:
        yield from _of_diagnosis(diagnosis, judgement.shown, port, is_launch_given)


def _of_diagnosis(diagnosis: Diagnosis, judgement: Judgement, port: Sources, is_launch_given: bool) -> Iterator[str]:
    patterns = list(diagnosis.hints)
    writer = diagnosis.writer if diagnosis.writer and diagnosis.writer.dialect != "cuda" else None
    launch = _launch(port, diagnosis.port_kernel)
    if diagnosis.cause == "argument" or (
        diagnosis.cause == "shape" and not is_launch_given and not (writer and patterns)
    ):
        otherwise = f". If that is meant, look at line {writer.line}" if writer and diagnosis.cause == "shape" else ""
        yield f"{_place(launch)}this launch is made with {diagnosis.departure}{otherwise}"
    elif diagnosis.cause == "copy":
        own = judgement.outputs[diagnosis.buffer].name if diagnosis.buffer in judgement.outputs else ""
        yield _place(_copy_into(port, own)) + diagnosis.text
    elif diagnosis.cause in {"kernel", "shape", "rounding"} and diagnosis.buffer:
        element = f"{diagnosis.buffer}[{diagnosis.element}]"
        if writer:
            where, culprit = (
                f"{writer.file}:{writer.line}: ",
                who(writer.block, writer.thread, words_of(port.dialect == "sycl")),
            )
        else:
            where = _place(_definition(port, diagnosis.port_kernel) or launch or _library_call(port, judgement))
            culprit = "this" if where else f"launch {diagnosis.launch}"
        if not patterns and not writer and (call := _library_call(port, judgement)) and _OF_MATRICES.search(call.text):
            patterns.append(f"{call.text} gives {element} a wrong value from right inputs. {_BY_COLUMNS}")
        yield where + (
            patterns.pop(0) if patterns else f"{culprit} gives {element} its wrong value, from inputs that were right"
        )
    elif diagnosis.text:
        yield diagnosis.text
    elif patterns:
        yield _place(_library_call(port, judgement)) + patterns.pop(0)
    yield from patterns


def _place(token: Token | None) -> str:
    return f"{token.file}:{token.line}: " if token else ""


def _bare(kernel: str) -> str:
    return template_of(kernel).rpartition("::")[2]


def _definition(port: Sources, kernel: str) -> Token | None:
    """Or the call, if it is a library's. A lambda is named by its function and its line."""
    name, _, line = _bare(kernel).partition(":")
    named = (token for token in port.main.tokens if (token.line == int(line) if line else token.text == name))
    return next((token for token in named if not token.directive), None)


def _launch(port: Sources, kernel: str) -> Token | None:
    """If there is no doubt which."""
    launches = [token for token in port.main.tokens if token.text in {"<<<", "parallel_for"}]
    found = [token for token in launches if token.previous.text == _bare(kernel)] or launches
    return found[0] if len(found) == 1 else None


def _copy_into(port: Sources, buffer: str) -> Token | None:
    calls = (token for token in port.main.tokens if _COPY.fullmatch(token.text) and token.next.text == "(")
    found = [token for token in calls if any(buffer in given.words for given in arguments(token.next)[:1])]
    return found[0] if len(found) == 1 else None


def _library_call(port: Sources, judgement: Judgement) -> Token | None:
    """The only one that is given a wrong buffer."""
    wrong = {
        judgement.outputs[row.buffer].name for row in judgement.buffers if row.wrong and row.buffer in judgement.outputs
    }
    calls = (token for token in port.main.tokens if token.next.text == "(" and token.next.partner)
    found = [
        token
        for token in calls
        if any(_OF_LIBRARY.match(word.text) for word in (token, token.previous.previous))
        and any(wrong.intersection(given.words) for given in arguments(token.next))
    ]
    return found[0] if len(found) == 1 else None


def _is_wasteful(row: Traffic) -> bool:
    return row.lanes == 32 and row.access != "branch" and row.per_request > row.at_best


def _waste(row: Traffic) -> str:
    unit, cure = (
        ("transactions", "Let threads that are neighbours in x use neighbouring elements")
        if row.access.startswith("global")
        else ("passes", "Several lanes use different words of one bank")
    )
    cost = f"{row.per_request:.3g} {unit} for a warp, where {row.at_best:.3g} would do"
    return f"{row.file}:{row.line}: this {row.access} takes {cost}. {cure}"


def _excerpt(hints: Sequence[str], port: Sources) -> tuple[int, str] | None:
    for place in diagnostics.located(port.dialect, hints[0]) if hints else ():
        lines = next((file.text.split("\n") for file in port.files if file.name == place["file"]), [])
        if code := "".join(lines[place["line"] - 1 : place["line"]]).strip():
            return place["line"], code
    return None
