"""What the checker found."""

from collections.abc import Iterable
from dataclasses import asdict, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

from porting_kit.checks.checker import CheckResult
from porting_kit.checks.traffic import Traffic
from porting_kit.recording.findings import Fault
from porting_kit.source.files import Sources
from porting_kit.view import html
from porting_kit.view.plain import frame, plain

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
_OF_FINDING = [field.name for field in fields(Fault) if field.name not in ("needs_lockstep", "other_kernels")]


class Check:
    """Made by `Program.check`. In a notebook it shows its findings, and the counts beside the code."""

    def __init__(self, check_result: CheckResult, sources: Sources) -> None:
        self._check_result, self._sources = check_result, sources

    @property
    def ok(self) -> bool:
        """Whether the program ran to its end with nothing found."""
        return not self._check_result.faults and not self._check_result.unfinished

    @cached_property
    def findings(self) -> "pd.DataFrame":
        return findings_frame(stored([self._check_result])["findings"])

    @cached_property
    def traffic(self) -> "pd.DataFrame":
        return traffic_frame([self._check_result])

    def to_dict(self) -> dict[str, Any]:
        return plain({"format": FORMAT_VERSION, "ok": self.ok, **stored([self._check_result])})  # type: ignore[no-any-return]

    def _repr_html_(self) -> str:
        files = {self._check_result.dialect: [{"name": file.name, "code": file.text} for file in self._sources.files]}
        return html.check(self.to_dict() | {"files": plain(files)})

    def __repr__(self) -> str:
        return "\n".join([*map(str, self._check_result.faults), summary(self._check_result)])


def summary(check_result: CheckResult) -> str:
    count = len(check_result.faults)
    found = f"{count} finding{'s' * (count != 1)}" if count else "Nothing found"
    if check_result.unfinished:
        return f"{found}, but the check is incomplete: {check_result.unfinished}"
    unseen = ". What library calls read and write is not checked" * check_result.calls_libraries
    return f"{found} in {', '.join(check_result.kernels) or 'the host code'}, with these inputs{unseen}"


def stored(check_results: Iterable[CheckResult]) -> dict[str, Any]:
    return {
        "checked": {result.dialect: summary(result) for result in check_results},
        "findings": [finding(result.dialect, fault) for result in check_results for fault in result.faults],
        "traffic": [{"dialect": result.dialect} | asdict(row) for result in check_results for row in result.traffic],
    }


def finding(dialect: str, fault: Fault) -> dict[str, Any]:
    return {"dialect": dialect} | {name: getattr(fault, name) for name in _OF_FINDING}


def findings_frame(findings: list[dict[str, Any]]) -> "pd.DataFrame":
    return frame(findings, ["dialect", *_OF_FINDING])


def traffic_frame(check_results: Iterable[CheckResult]) -> "pd.DataFrame":
    return frame(stored(check_results)["traffic"], ["dialect", *(field.name for field in fields(Traffic))])
