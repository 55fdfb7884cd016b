"""The verdict on a file that a program writes. Text is compared as stdout is, and anything else byte for byte."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from porting_kit.compare.text import ExpectedText, Slack
from porting_kit.recording.journal import Run
from porting_kit.verdict.printed_text import as_if_printed, judge_text
from porting_kit.verdict.reasons import Code, Reason

# Splitting more than this into words would take longer than the runs.
_MOST_TEXT_BYTES = 4 << 20


@dataclass(frozen=True)
class ExpectedFile:
    """`steady`: the original's own runs agree on it, apart from what `text` sets aside."""

    name: str
    contents: bytes
    text: ExpectedText | None
    steady: bool

    def with_noise(self, rounded: Run) -> "ExpectedFile":
        return replace(self, text=self.text and self.text.with_noise(_as_stdout(rounded, self.name)))


def judge_file(file: ExpectedFile, run: Run, slack: Slack) -> Reason:
    if (actual := run.files.get(file.name)) is None:
        return Code.MISSING_FILE(file=file.name)
    if not file.steady:
        return Code.FILE_VARIES(file=file.name)
    if actual == file.contents:
        return Code.SAME_BITS()
    if file.text and _is_text(actual):
        return judge_text(f"the file {file.name}", file.text, _as_stdout(run, file.name), slack)
    if len(actual) != len(file.contents):
        reason = Code.OTHER_FILE_SIZE(file=file.name, size=len(actual), expected=len(file.contents))
    else:
        first = np.flatnonzero(np.frombuffer(actual, np.uint8) != np.frombuffer(file.contents, np.uint8))[0]
        reason = Code.WRONG_FILE_BYTE(file=file.name, offset=int(first))
    return Code.FILE_MAY_BE_ROUNDED(cause=reason) if slack.rounded else reason


def expect_file(name: str, base: Run, varied: Sequence[Run], perturbed: Sequence[Run], slack: Slack) -> ExpectedFile:
    contents = base.files[name]
    changed = [run for run in varied if run.files.get(name) != contents]
    incidental = [run for run in perturbed if run.files.get(name) != contents]
    if not _is_text(contents):
        return ExpectedFile(name, contents, None, not changed and not incidental)
    text = ExpectedText(_as_stdout(base, name))
    for run in incidental:
        text.learn_incidental(_as_stdout(run, name), slack)
    steady = not any(text.learn_variation(_as_stdout(run, name), slack) for run in changed)
    return ExpectedFile(name, contents, text, steady)


def _is_text(contents: bytes) -> bool:
    return len(contents) <= _MOST_TEXT_BYTES and b"\0" not in contents and contents.isascii()


def _as_stdout(run: Run, name: str) -> Run:
    return as_if_printed(run, run.files.get(name, b""))
