"""A port that is set as a task, and judged without showing the kit's own."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from porting_kit.api import cells, feedback
from porting_kit.api.functions import HostFunction
from porting_kit.api.kernels import Kernel
from porting_kit.api.program import Program
from porting_kit.api.tensor_functions import TensorFunction
from porting_kit.errors import InputError, ToolchainError
from porting_kit.source import files
from porting_kit.source.tokens import tokenize
from porting_kit.translate import TARGETS
from porting_kit.translate.port import Port, port_name
from porting_kit.verdict.levels import PASSING
from porting_kit.verify import options as verify_options
from porting_kit.verify.results import Results
from porting_kit.view.grade import Grade

Answer = str | Path | Port

_SECONDS = 10.0  # an answer that hangs costs a class this much
_OWN_OPTIONS = ("inputs", "hint", "keep", "rule", "coalesced")
_OF_CALLS = {
    Program: ("stdin", "data"),
    Kernel: ("expected",),
    HostFunction: ("expected", "on_device"),
    TensorFunction: ("expected", "on_host"),
}


class Exercise:
    """`reference` is a Program, a Kernel with its launch, or a host function. Each of `inputs` lists its arguments.

    `hint` is shown when an answer fails. An answer must contain the code in `keep`, such as a launch. `rule` gets its
    code without comments, and returns a complaint or None. With `coalesced`, no access to memory may cost more than it
    needs to. The other options are those of `verify`.
    """

    def __init__(
        self,
        reference: Program | Kernel | HostFunction | TensorFunction,
        to: str,
        *,
        inputs: Sequence[Sequence[object]] = ((),),
        hint: str = "",
        keep: str | Sequence[str] = (),
        rule: Callable[[str], str | None] | None = None,
        coalesced: bool = False,
        **options: Any,
    ) -> None:
        of_call = next((names for kind, names in _OF_CALLS.items() if isinstance(reference, kind)), None)
        if of_call is None:
            raise InputError(
                f"the reference must be a program or a kernel, and this is a {type(reference).__name__}. "
                "Make one with pk.loads(code) or pk.load(file)"
            )
        if to not in TARGETS:
            raise InputError(f"an exercise is a port to hip or to sycl, and not to {to!r}")
        if not inputs or not all(isinstance(arguments, list | tuple) for arguments in inputs):
            raise InputError("inputs must be a list of argument lists, such as [[100], [1000]]")
        if unknown := options.keys() - {*verify_options.VerifyOptions.__annotations__, *of_call}:
            raise verify_options.unknown_option(min(unknown), (*_OWN_OPTIONS, *of_call))
        self._reference, self._to, self._inputs, self._hint = reference, to, inputs, hint
        self._keep, self._rule, self._coalesced = (keep,) if isinstance(keep, str) else tuple(keep), rule, coalesced
        self._options = {"timed": False, "timeout": _SECONDS, "check": to == "hip" or coalesced} | options

    def grade(self, answer: Answer) -> Grade:
        """`answer` is the port's text, the pathlib.Path of its file, or a Port.

        A fault of the reference's or of the machine's is raised, since it says nothing of the answer.
        """
        program = self._reference if isinstance(self._reference, Program) else self._reference._program
        try:
            port = _port_of(answer, program.translate(self._to))
        except InputError as error:
            return self._refusal("the answer cannot be read", str(error))
        if complaint := self._broken_rule(port.sources.main):
            return self._refusal("the answer breaks a rule of the exercise", complaint)
        is_launch_given = any("<<<" in code or "range" in code for code in self._keep)
        attempts: list[feedback.Attempt] = []
        for number, arguments in enumerate(self._inputs, 1):
            attempt = feedback.graded(self._verified(arguments, port), self._to, is_launch_given, self._coalesced)
            attempts.append(attempt)
            # A failure on an input that the student can see says more than one on a probe, or a gap in coverage.
            if not (attempt.grade.ok or attempt.fails_a_probe or attempt.only_lacks_coverage):
                is_of_input = attempt.grade.verdict == "different" and len(self._inputs) > 1
                which = f"with input {number} of {len(self._inputs)}, " * is_of_input
                return self._with_hint(replace(attempt.grade, reason=which + attempt.grade.reason))
        if failed := next((attempt.grade for attempt in attempts if attempt.fails_a_probe), None):
            return self._with_hint(failed)
        passed = [attempt.grade for attempt in attempts if attempt.grade.ok]
        return passed[-1] if passed else self._with_hint(attempts[0].grade)

    def assert_right(self, answer: Answer) -> None:
        """For a test, in pytest or nbgrader. It shows the grade, and raises an AssertionError unless that is `ok`."""
        __tracebackhide__ = True
        grade = self.grade(answer)
        is_shown = cells.show(grade)
        if not grade.ok:
            raise cells.without_traceback(AssertionError(repr(grade)), "the answer is not right yet. See above.")
        if not is_shown:
            print(grade)

    def _refusal(self, reason: str, hint: str) -> Grade:
        return self._with_hint(Grade(False, "inconclusive", reason, hints=(feedback.as_sentence(hint),)))

    def _with_hint(self, grade: Grade) -> Grade:
        return replace(grade, hints=(*grade.hints, self._hint)) if self._hint else grade

    def _broken_rule(self, answer: files.SourceFile) -> str | None:
        def spaced(text: str) -> str:
            return f" {' '.join(token.text for token in tokenize('', text))} "

        code = spaced(answer.text)
        lacking = (f"Keep `{kept}` as it was" for kept in self._keep if spaced(kept) not in code)
        return next(lacking, None) or (self._rule(code.strip()) if self._rule else None)

    def _verified(self, arguments: Sequence[object], port: Port) -> Results:
        to = self._to
        options: dict[str, Any] = self._options | {"to": to, to: port}
        if isinstance(self._reference, Program):
            report = self._reference.verify(args=arguments, **options)
        else:
            report = self._reference.verify(*arguments, **options)
        found = report._results
        if not found.reference or found.reference.doubt(found.tolerance):
            raise InputError(f"the exercise's reference cannot judge an answer: {report.reasons[to]}")
        if report.verdicts.get("numpy", "close") not in PASSING:
            raise InputError(f"the exercise's reference disagrees with `expected`: {report.reasons['numpy']}")
        if not found.judgements[to].run and to not in found.build_errors:
            raise ToolchainError(report.reasons[to])
        return found


def _port_of(answer: object, generated: Port) -> Port:
    """Its main file has the name and the line numbers that the student sees."""
    if not isinstance(answer, str | os.PathLike | Port):
        what = "None" if answer is None else f"a {type(answer).__name__}"
        raise InputError(f'the answer is {what}. Give its code as text, or its file as Path("NAME")')
    if verify_options.is_source_name(answer):
        raise InputError(f'the answer is the name of a file. Give it as Path("{answer}")')
    if isinstance(answer, str):
        main = files.source_file(port_name("answer.cu", generated.dialect), answer)
        port = Port(generated.dialect, generated.sources.with_main(main))
    elif isinstance(answer, Port):
        port = verify_options.given_port(generated, answer)
    else:
        port = verify_options.given_port(generated, Path(answer))
        if cells.has_written(Path(answer)):
            main = replace(port.sources.main, text=f"\n{port.code}")  # the magic has the cell's first line
            port = replace(port, sources=port.sources.with_main(main))
    if not port.sources.main.tokens:
        raise InputError("the answer is empty")
    return port
