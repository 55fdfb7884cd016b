"""`verify` for all the programs of a porting-kit.toml."""

import contextlib
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console

from porting_kit import api
from porting_kit.cli.common import of_sources, typed_options, with_saved_edits
from porting_kit.errors import BuildError, InputError
from porting_kit.verify import project_file
from porting_kit.verify.data import read_input
from porting_kit.verify.project_file import Case
from porting_kit.view import terminal
from porting_kit.view.junit import Row
from porting_kit.view.report import Report


def cases_named(words: Sequence[str]) -> tuple[Path, list[Case]] | None:
    """None if `words` are a program's files. With no words, all the cases."""
    is_file = bool(words) and words[0].endswith(".toml")
    if not (path := Path(words[0]) if is_file else project_file.find(Path())):
        if words:
            return None
        raise InputError(f"name a program's files, or list programs in a {project_file.NAME}")
    if not is_file and any(Path(word).is_file() for word in words):
        return None
    cases, names = project_file.read(path, path.parent), set(words[is_file:])
    if unknown := sorted(names - {name for case in cases for name in (case.program, case.title)}):
        if not is_file:
            return None
        raise InputError(f"{path}: has no program called {unknown[0]}")
    return path, [case for case in cases if not names or names & {case.program, case.title}]


def verify_all(path: Path, cases: list[Case], given: dict[str, Any], console: Console, details: bool) -> list[Row]:
    """In the file's own folder. One program that fails to build does not stop the rest."""
    rows, width = list[Row](), max(len(case.title) for case in cases)
    for case in cases:
        started, report = time.monotonic(), None
        try:
            with contextlib.chdir(path.parent):
                report = _verified(case, case.under(given, typed_options()))
            own = rows_of(case.title, report, time.monotonic() - started)
        except (InputError, BuildError) as error:
            own = [Row(case.title, "cuda", "error", str(error), time.monotonic() - started)]
        for row in own:
            terminal.print_row(console, row.title.ljust(width), row.dialect, row.verdict, row.reason)
        if report and details:
            terminal.print_report(console, report.to_dict(), details=True)
        rows += own
    console.print(", ".join(f"{count} {verdict}" for verdict, count in Counter(row.verdict for row in rows).items()))
    return rows


def rows_of(title: str, report: Report, seconds: float) -> list[Row]:
    share = seconds / len(report.verdicts)
    return [Row(title, name, verdict, report.reasons[name], share) for name, verdict in report.verdicts.items()]


def _verified(case: Case, given: dict[str, Any]) -> Report:
    program = api.load(*case.sources, **of_sources(given))
    with_saved_edits(program, given)
    given |= {"stdin": read_input(given["stdin"]), "timed": False}
    return program.verify(args=case.args, **given)
