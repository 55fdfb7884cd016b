"""A port that is set as a task, and judged without showing the kit's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from porting_kit.api.kernels import Kernel
from porting_kit.api.program import Program
from porting_kit.errors import InputError, ToolchainError
from porting_kit.source import files
from porting_kit.translate import TARGETS
from porting_kit.verdict.levels import Verdict
from porting_kit.verdict.reasons import Code
from porting_kit.view.report import Report

_SECONDS = 10.0  # an answer that hangs costs a class this much for each run


@dataclass(frozen=True, repr=False)
class Grade:
    """How an answer did on the first input that it fails, or else on the last. `findings` are the checker's."""

    ok: bool
    verdict: Verdict
    reason: str
    findings: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()

    def __repr__(self) -> str:
        head = f"{'Right' if self.ok else 'Not yet'}. {self.verdict}: {self.reason}"
        return "\n".join([head, *self.findings, *(f"Hint: {hint}" for hint in self.hints)])


class Exercise:
    """`reference` is a Program, or a Kernel with its launch. Each of `inputs` is a list of arguments for it.

    `hint` is shown when an answer fails. The other options are those of `verify`.
    """

    def __init__(
        self,
        reference: Program | Kernel,
        to: str,
        *,
        inputs: Sequence[Sequence[object]] = ((),),
        hint: str = "",
        **options: Any,
    ) -> None:
        if to not in TARGETS:
            raise InputError(f"an exercise is a port to hip or to sycl, and not to {to!r}")
        if not inputs or not all(isinstance(arguments, list | tuple) for arguments in inputs):
            raise InputError("inputs must be a list of argument lists, such as [[100], [1000]]")
        self._reference, self._to, self._inputs, self._hint = reference, to, inputs, hint
        self._options = {"timed": False, "timeout": _SECONDS, "check": to == "hip"} | options

    def grade(self, answer: str | Path) -> Grade:
        """`answer` is the port's text, or the pathlib.Path of its file.

        A fault of the reference's or of the machine's is raised, since it says nothing of the answer.
        """
        try:
            text = files.read_text(answer) if isinstance(answer, Path) else answer
            if not files.source_file("the answer", text).tokens:
                raise InputError("the answer is empty")
        except InputError as error:
            reason = Code.UNREADABLE_PORT(message=str(error))
            return Grade(False, reason.verdict, str(reason), hints=(self._hint,) * bool(self._hint))
        for number, arguments in enumerate(self._inputs, 1):
            # With a newline, text is never taken for a file's name.
            report = self._verify(arguments, answer if isinstance(answer, Path) else f"{text}\n")
            grade = self._of(report, f"with input {number} of {len(self._inputs)}, " * (len(self._inputs) > 1))
            if not grade.ok:
                break
        return grade

    def assert_right(self, answer: str | Path) -> None:
        """For a test, in pytest or nbgrader. It prints the grade, or raises it as an AssertionError."""
        __tracebackhide__ = True
        if not (grade := self.grade(answer)).ok:
            raise AssertionError(repr(grade))
        print(grade)

    def _verify(self, arguments: Sequence[object], port: str | Path) -> Report:
        options: dict[str, Any] = self._options | {"to": self._to, self._to: port}
        if isinstance(self._reference, Program):
            return self._reference.verify(args=arguments, **options)
        return self._reference.verify(*arguments, **options)

    def _of(self, report: Report, which: str) -> Grade:
        found, to = report._results, self._to
        if not found.reference or found.reference.doubt(found.tolerance):
            raise InputError(f"the exercise's reference cannot judge an answer: {report.reasons[to]}")
        if not found.judgements[to].run and to not in found.build_errors:
            raise ToolchainError(report.reasons[to])
        check_results = [result for result in found.check_results if result.dialect == to]
        faults = [str(fault) for result in check_results for fault in result.faults]
        if report.ok:
            faults += [f"The check is not whole: {result.unfinished}" for result in check_results if result.unfinished]
        diagnosis = found.diagnoses.get(to)
        if faults and diagnosis and diagnosis.cause == "shape":
            diagnosis = None  # an answer may launch as it likes, and the findings say more
        ok = report.ok and not faults
        hints = [*((diagnosis.text, *diagnosis.hints) if diagnosis else ()), self._hint * (not ok)]
        reason = which * (not ok) + report.reasons[to]
        return Grade(ok, report.verdicts[to], reason, tuple(faults), tuple(filter(None, hints)))
