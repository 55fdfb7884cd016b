"""How an answer to an exercise did."""

import textwrap
from dataclasses import dataclass

from porting_kit.verdict.levels import Verdict
from porting_kit.view import html

_COLUMNS = 88  # JupyterLab breaks a longer line of an error in mid-word


@dataclass(frozen=True, repr=False)
class Grade:
    """On the first input that it fails, or else on the last. `findings` are the checker's.

    The first of `hints` is the likeliest cause, and `excerpt` the line of the answer that it names.
    """

    ok: bool
    verdict: Verdict
    reason: str
    findings: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    excerpt: tuple[int, str] | None = None

    @property
    def _head(self) -> str:
        return "Right" if self.ok else "Not yet"

    def __repr__(self) -> str:
        lines = _wrapped(f"{self._head}: {self.reason}.")
        for number, hint in enumerate(self.hints):
            lines += ["", *_wrapped(f"Hint: {hint}")]
            if self.excerpt and not number:
                lines.append("{:>6} | {}".format(*self.excerpt))
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return html.render("grade.html", grade=self, head=self._head)


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _COLUMNS, break_long_words=False, break_on_hyphens=False)
