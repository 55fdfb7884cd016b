"""The verdict on stdout, on stderr, or on a file of text."""

from dataclasses import replace

from porting_kit.compare.text import ExpectedText, Line, Slack
from porting_kit.recording.journal import Run
from porting_kit.verdict.reasons import Code, Reason

STREAMS = ("stdout", "stderr")


def printed_on(stream: str, run: Run) -> Run:
    return run if stream == "stdout" else as_if_printed(run, run.outcome.stderr)


def as_if_printed(run: Run, text: bytes) -> Run:
    """With `text` as its stdout, none of it from a kernel."""
    return replace(run, outcome=replace(run.outcome, stdout=text), device_output=[], observations=set())


def judge_text(title: str, expected: ExpectedText, run: Run, slack: Slack) -> Reason:
    comparison = expected.compare(run, slack)
    if not comparison.first_unlike:
        return Code.WITHIN_TOLERANCE() if comparison.rounded else Code.SAME_BITS()
    wanted, actual = comparison.first_unlike
    number = next(line.number for line in (actual, wanted) if line)
    reason = Code.WRONG_LINE(line=number, title=title, actual=_quoted(actual), expected=_quoted(wanted))
    if comparison.negative_time:
        return Code.NEGATIVE_TIME(cause=reason)
    if comparison.unsure:
        return Code.LINE_WITHIN_NOISE(cause=reason)
    # A runtime writes its own warnings there.
    is_other_message = not wanted or not actual or len(wanted.words) != len(actual.words)
    return Code.OTHER_MESSAGES(cause=reason) if title == "stderr" and is_other_message else reason


def _quoted(line: Line | None) -> str:
    return f'"{line.text.strip()[:160]}"' if line else "nothing"
