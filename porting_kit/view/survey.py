"""The result of a survey."""

from collections import defaultdict
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

from porting_kit.translate import TARGETS
from porting_kit.translate.survey import OUTLOOKS, Surveyed, Use
from porting_kit.view import html
from porting_kit.view.plain import frame, plain

if TYPE_CHECKING:
    import pandas as pd

_COUNTS = [f"{target} {outlook}" for target in TARGETS for outlook in OUTLOOKS]
_PREDICATES = (  # of one file and of several, by outlook
    ("ports by itself", "port by themselves"),
    ("needs a look", "need a look"),
    ("uses something with no counterpart", "use something with no counterpart"),
)


class Survey:
    """What a code base uses of CUDA, and how much of that ports by itself. In a notebook it shows itself."""

    def __init__(self, title: str, surveyed: Surveyed) -> None:
        self._title, self._unread = plain(title), plain(surveyed.unread)
        self._tried = surveyed.tried
        self._rows: list[dict[str, Any]] = plain([asdict(use) for use in surveyed.uses])

    @property
    def names(self) -> "pd.DataFrame":
        """A row for each name in each file."""
        return frame(self._rows, [field.name for field in fields(Use)])

    @property
    def by_file(self) -> "pd.DataFrame":
        return frame(self._totals("file"), ["file", "uses", *TARGETS, *_COUNTS])

    @property
    def by_api(self) -> "pd.DataFrame":
        return frame(self._totals("api"), ["api", "uses", *TARGETS, *_COUNTS])

    def to_html(self) -> str:
        """One self-contained page, with no script in it."""
        return html.titled(self._title, self._fragment())

    def _totals(self, key: str) -> list[dict[str, Any]]:
        """Uses by outlook, and for each target the worst of them. What needs most work comes first."""
        groups: dict[str, dict[str, Any]] = defaultdict(lambda: dict.fromkeys(["uses", *_COUNTS], 0))
        for row in self._rows:
            group = groups[row[key]]
            group["uses"] += row["uses"]
            for target in TARGETS:
                group[f"{target} {row[target]}"] += row["uses"]
                group[target] = max(group.get(target, row[target]), row[target], key=OUTLOOKS.index)
        rows = [{key: name} | group for name, group in groups.items()]
        return sorted(
            rows, key=lambda row: [-sum(row[f"{to} {outlook}"] for to in TARGETS) for outlook in OUTLOOKS[::-1]]
        )

    def _headlines(self) -> dict[str, str]:
        files = self._totals("file")
        counted = f"Of {len(files)} file{'s' * (len(files) != 1)} with CUDA, "

        def sentence(to: str) -> str:
            counts = [sum(row[to] == outlook for row in files) for outlook in OUTLOOKS]
            parts = [f"{count} {forms[count != 1]}" for count, forms in zip(counts, _PREDICATES, strict=True)]
            return f"{counted}{parts[0]}, {parts[1]} and {parts[2]}{', going by names alone' * (not self._tried)}."

        return {to: sentence(to) for to in TARGETS}

    def _fragment(self) -> str:
        return html.render(
            "survey.html",
            headlines=self._headlines(),
            totals={"api": self._totals("api"), "file": self._totals("file")},
            work=[row for row in self._rows if {row[to] for to in TARGETS} != {OUTLOOKS[0]}],
            outlooks=OUTLOOKS,
            unread=self._unread,
            tried=self._tried,
        )

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/html": self._fragment(), "text/plain": repr(self)}

    def __repr__(self) -> str:
        lines = [f"{to.upper()}: {text}" for to, text in self._headlines().items()]
        for key, table in (("api", self.by_api), ("file", self.by_file)) if self._rows else ():
            lines += ["", table[[key, "uses", *TARGETS]].to_string(index=False, max_rows=60)]
        return "\n".join([*lines, *(f"Not read: {name}" for name in self._unread)])
