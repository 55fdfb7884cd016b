"""What the checker found."""

from collections.abc import Iterable
from dataclasses import asdict, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

from porting_kit.checks.faults import Fault
from porting_kit.checks.running import Checkup
from porting_kit.checks.traffic import Traffic
from porting_kit.source.files import Sources
from porting_kit.view import html
from porting_kit.view.plain import frame, plain

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1


class Check:
    """Made by `Program.check`. In a notebook it shows its findings, and the counts beside the code."""

    def __init__(self, checkup: Checkup, sources: Sources) -> None:
        self._checkup, self._sources = checkup, sources

    @property
    def ok(self) -> bool:
        """Whether the program ran to its end with nothing found."""
        return not self._checkup.faults and not self._checkup.unfinished

    @cached_property
    def findings(self) -> "pd.DataFrame":
        return findings_frame([self._checkup])

    @cached_property
    def traffic(self) -> "pd.DataFrame":
        return traffic_frame([self._checkup])

    def to_dict(self) -> dict[str, Any]:
        return plain({"format": FORMAT_VERSION, "ok": self.ok, **stored([self._checkup])})  # type: ignore[no-any-return]

    def _repr_html_(self) -> str:
        files = {self._checkup.dialect: [{"name": each.name, "code": each.text} for each in self._sources.files]}
        return html.check(self.to_dict() | {"files": plain(files)})

    def __repr__(self) -> str:
        return "\n".join([*map(str, self._checkup.faults), summary(self._checkup)])


def summary(checkup: Checkup) -> str:
    count = len(checkup.faults)
    found = f"{count} finding{'s' * (count != 1)}" if count else "Nothing found"
    if checkup.unfinished:
        return f"{found}, but the check is not whole: {checkup.unfinished}"
    unseen = ". What library calls read and write is not checked" * checkup.calls_libraries
    return f"{found} in {', '.join(checkup.kernels) or 'the host code'}, with these inputs{unseen}"


def stored(checkups: Iterable[Checkup]) -> dict[str, Any]:
    return {
        "checked": {each.dialect: summary(each) for each in checkups},
        "findings": [{"dialect": each.dialect} | asdict(row) for each in checkups for row in each.faults],
        "traffic": [{"dialect": each.dialect} | asdict(row) for each in checkups for row in each.traffic],
    }


def findings_frame(checkups: Iterable[Checkup]) -> "pd.DataFrame":
    return frame(stored(checkups)["findings"], ["dialect", *(each.name for each in fields(Fault))])


def traffic_frame(checkups: Iterable[Checkup]) -> "pd.DataFrame":
    return frame(stored(checkups)["traffic"], ["dialect", *(each.name for each in fields(Traffic))])
