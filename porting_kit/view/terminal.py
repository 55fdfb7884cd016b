"""A report on a terminal."""

from collections.abc import Iterable
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from porting_kit.verdict.levels import PASSING
from porting_kit.view.wording import (
    COST_HEADERS,
    OVERHEADS,
    cost_cells,
    figure,
    label,
    paired,
    percent,
    rates,
    unrun_lines,
)

_COLOURS = {"identical": "green", "close": "green", "different": "red", "inconclusive": "yellow", "error": "red"}


def print_row(console: Console, title: str, dialect: str, verdict: str, reason: str) -> None:
    """One line of a summary. A pass needs no reason."""
    why = "" if verdict in PASSING else f"  {printable(reason)}"
    console.print(
        Text.assemble(f"{printable(title)}  {label(dialect):4}  ", (verdict, _COLOURS[verdict]), why), soft_wrap=True
    )


def print_report(console: Console, data: dict[str, Any], details: bool) -> None:
    """Without `details`, nothing on what agrees."""
    for name, verdict in data["verdicts"].items():
        line = Text.assemble(
            (f"{label(name)}: {verdict}", f"bold {_COLOURS[verdict]}"), f": {printable(data['reasons'][name])}"
        )
        console.print(line, soft_wrap=True)
        for text in data["basis"].get(name, ()):
            console.print(Text(printable(f"    {text}"), "dim"), soft_wrap=True)
        diagnosis = data["diagnoses"].get(name, {})
        for text in filter(None, [diagnosis.get("text"), *diagnosis.get("hints", ())]):
            console.print(Text(printable(f"    {text}")), soft_wrap=True)
    for finding in data["findings"]:
        console.print(
            Text(printable(f"{finding['file']}:{finding['line']}: {finding['kind']}: {finding['message']}")),
            soft_wrap=True,
        )
    for dialect, platform in data["platforms"].items():
        console.print(
            Text(
                printable(
                    f"{label(dialect)} was {platform['evidence']} ({platform['compiler']}; {platform['device']})"
                ),
                "dim",
            ),
            soft_wrap=True,
        )
    errors = ("values", "wrong", "max_abs", "max_rel", "max_ulp")
    buffers = (
        [paired(row), row["type"], label(row["dialect"]), row["verdict"], *(figure(row[key]) for key in errors)]
        for row in data["buffers"]
        if details or row["verdict"] not in PASSING
    )
    _table(console, ["buffer", "type", "port", "verdict", "values", "wrong", "max abs", "max rel", "max ULP"], buffers)
    figures = ("launches", "median_ms", "spread_ms", "warm_up_ms")
    timings = (
        [row["kernel"], label(row["dialect"]), *(figure(row[key]) for key in figures), rates(row), row["device"]]
        for row in data["timings"]
    )
    _table(
        console, ["kernel", "dialect", "launches", "median ms", "spread ms", "warm-up ms", "details", "device"], timings
    )
    overheads = (
        [
            OVERHEADS[row["kind"]],
            label(row["dialect"]),
            *(figure(row[key]) for key in ("count", "bytes", "total_ms")),
            row["device"],
        ]
        for row in data["overheads"]
        if details
    )
    _table(console, ["outside kernels", "dialect", "count", "bytes", "total ms", "device"], overheads)
    sizes = ("registers", "spill_bytes", "stack_bytes", "shared_bytes", "threads")
    usages = (
        [row["kernel"], row["architecture"], *(figure(row[key]) for key in sizes), percent(row["occupancy"])]
        for row in data["resources"]
    )
    _table(
        console, ["kernel", "architecture", "registers", "spill B", "stack B", "shared B", "block", "occupancy"], usages
    )
    if costs := data.get("costs"):
        bounds = (
            [row["kernel"], label(row["dialect"]), row["gpu"], *cost_cells(row), row["limited_by"]]
            for row in costs["rows"]
        )
        _table(console, ["kernel", "dialect", "GPU", *(title.lower() for title in COST_HEADERS), "limited by"], bounds)
        console.print(Text(costs["model"], "dim"), soft_wrap=True)

    lines = list(
        dict.fromkeys(
            f"{row['buffer']}: {row['detail']}"
            for row in data["buffers"]
            if row["detail"] and row["verdict"] in {"identical", "close"}
        )
    )
    for aside in data["set_aside"]:
        place = f" on line {aside['line']}" if aside["line"] else ""
        lines.append(f"Set aside from stdout{place}: {aside['text']} ({aside['why']})")
    lines += [f"{label(dialect)}: {text}." for dialect, text in unrun_lines(data).items()]
    if data["buffers_left_out"] and details:
        lines.append(f"{data['buffers_left_out']} more buffers are not shown.")
    for text in [*lines, *data["remarks"]]:
        console.print(Text(printable(text)), soft_wrap=True)


def printable(text: str) -> str:
    """A program's output must not be able to steer the terminal."""
    return "".join(character if character.isprintable() or character in "\n\t" else "\ufffd" for character in text)


def _table(console: Console, headers: list[str], rows: Iterable[list[str]]) -> None:
    table = Table(*headers, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if table.row_count:
        console.print(table)
