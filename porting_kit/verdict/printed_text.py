"""The verdict on stdout, or on a file of text."""

from porting_kit.compare.text import ExpectedText, Line, Slack
from porting_kit.recording.journal import Run
from porting_kit.verdict.reasons import Code, Reason


def judge_text(title: str, expected: ExpectedText, run: Run, slack: Slack) -> Reason:
    comparison = expected.compare(run, slack)
    if not comparison.first_unlike:
        return Code.WITHIN_TOLERANCE() if comparison.rounded else Code.SAME_BITS()
    wanted, actual = comparison.first_unlike
    number = next(line.number for line in (actual, wanted) if line)
    return Code.WRONG_LINE(line=number, title=title, actual=_quoted(actual), expected=_quoted(wanted))


def _quoted(line: Line | None) -> str:
    return f'"{line.text.strip()[:160]}"' if line else "nothing"
