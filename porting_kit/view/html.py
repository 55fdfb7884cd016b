"""A report as HTML with no script, made from its plain data alone."""

import functools
import itertools
import re
import shlex
from dataclasses import dataclass, field
from typing import Any

import jinja2
from markupsafe import Markup, escape
from pygments.lexers import CudaLexer
from pygments.token import Token

from porting_kit.view import charts, wording

Data = dict[str, Any]

_CLASSES = {
    Token.Comment.Preproc: "p",
    Token.Comment.PreprocFile: "s",
    Token.Comment: "c",
    Token.Keyword: "k",
    Token.Name.Builtin: "k",
    Token.String: "s",
    Token.Number: "n",
}
_MOST_LINES = 1500
_FOLD_ABOVE = 6


@dataclass(frozen=True)
class PaneLine:
    number: int
    html: Markup
    changed: bool
    severity: str | None


@dataclass
class AlignedRow:
    """A line of CUDA beside what it became. Lines that a port adds before it go in a row with no CUDA."""

    cells: dict[str, list[PaneLine]] = field(default_factory=dict)

    @property
    def folded(self) -> bool:
        return not next(iter(self.cells.values())) and max(map(len, self.cells.values())) > _FOLD_ABOVE


def fragment(data: Data) -> str:
    panes = [
        {"name": file["name"], "rows": _rows(data, index)}
        for index, file in enumerate(data["files"][wording.original_of(data)])
    ]
    return render("report.html", report=data, original=wording.original_of(data), panes=panes, most_lines=_MOST_LINES)


def check(data: Data) -> str:
    return render("checks.html", report=data, alone=True)


def page(data: Data) -> str:
    return titled(data["files"][wording.original_of(data)][0]["name"], fragment(data))


def titled(title: str, body: str) -> str:
    return render("page.html", title=title, body=Markup(body))


def download(title: str, done: int, total: int) -> str:
    return render("download.html", title=title, done=done, total=total)


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(**values)


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("porting_kit.view")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "figure": wording.figure,
        "label": wording.label,
        "rates": wording.rates,
        "traffic": wording.traffic,
        "percent": wording.percent,
        "cost_cells": wording.cost_cells,
        "paired": wording.paired,
        "unrun_lines": wording.unrun_lines,
        "quoted": shlex.join,
        "prose": _prose,
    }
    environment.globals |= {"signs": wording.SIGNS, "overhead_names": wording.OVERHEADS, "charts": charts}
    environment.globals["cost_headers"] = wording.COST_HEADERS
    return environment


def _prose(text: str) -> Markup:
    """What is between backticks is code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _rows(data: Data, index: int) -> list[AlignedRow]:
    original = data["files"][wording.original_of(data)][index]
    plain = original["code"].removesuffix("\n").split("\n")[:_MOST_LINES]
    # Even rows hold what is added ahead of a line, and odd rows the line itself.
    rows = [
        AlignedRow({dialect: [] for dialect in (wording.original_of(data), *data["files"])})
        for _ in range(2 * len(plain) + 1)
    ]
    for dialect, files in data["files"].items():
        namesakes = (file for file in files if index == 0 or file["name"] == original["name"])
        file: Data = next(namesakes, {"code": "", "line_map": []})
        lines = file["code"].removesuffix("\n").split("\n") if file["code"] else []
        notes = sorted(
            (note for note in data["notes"] if note["dialect"] == dialect and note["file"] == original["name"]),
            key=lambda note: note["severity"] == "error",
        )
        severities = {note["line"]: note["severity"] for note in notes if note["severity"] != "info"}
        origins = range(1, len(lines) + 1) if dialect == wording.original_of(data) else file["line_map"]
        reached = 0
        for number, (text, html, origin) in enumerate(zip(lines, _highlight(file["code"]), origins, strict=False), 1):
            if (origin or 0) > len(plain):
                break
            reached = max(reached, origin or 0)
            changed = origin is None or text.split() != plain[origin - 1].split()
            row = rows[2 * reached - 1 if origin else 2 * reached]
            row.cells[dialect].append(PaneLine(number, html, changed and bool(text.strip()), severities.get(origin)))
    if not any(line.html for cell in rows[1].cells.values() for line in cell):
        del rows[1]  # a cell's first line is blank: it stands for the magic's own
    return [row for row in rows if any(row.cells.values())]


@functools.lru_cache(maxsize=32)
def _highlight(code: str) -> list[Markup]:
    lines = [Markup()]
    tokens = CudaLexer(stripnl=False).get_tokens(code.replace("\r", " "))
    for name, run in itertools.groupby(
        tokens, lambda pair: next((name for kind, name in _CLASSES.items() if pair[0] in kind), None)
    ):
        for step, piece in enumerate("".join(text for _, text in run).split("\n")):
            lines += [Markup()] * bool(step)
            lines[-1] += (
                Markup('<span class="pk-{}">{}</span>').format(name, piece) if name and piece else escape(piece)
            )
        if len(lines) > 2 * _MOST_LINES:
            break
    return lines
