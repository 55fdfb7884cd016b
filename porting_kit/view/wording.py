"""Words and figures that every view of a report shares."""

from collections.abc import Mapping
from typing import Any

SIGNS = {"identical": "=", "close": "≈", "different": "≠", "inconclusive": "?"}
OVERHEADS = {
    "start-up": "start-up",
    "jit": "compiling at run time",
    "copy-in": "copies to the device",
    "copy-out": "copies to the host",
    "copy-within": "copies within the device",
}


def label(dialect: str) -> str:
    return {"numpy": "NumPy", "timings": "Timings", "resources": "Resources", "checks": "Checks"}.get(
        dialect, dialect.upper()
    )


def figure(value: float | None) -> str:
    """None is how a report's data holds an infinite error."""
    if value is None:
        return "∞"
    return f"{value:,.0f}" if 1000 <= value < 1e9 else f"{value:.3g}"


def rates(timing: dict[str, Any]) -> str:
    """What there is to say of a time besides its figures. A stored report may have none of it."""
    parts = [
        f"{figure(timing[key])} {unit}"
        for key, unit in (("gb_per_s", "GB/s"), ("gflop_per_s", "GFLOP/s"))
        if timing.get(key)
    ]
    parts += [
        f"{words} {timing[key]}"
        for key, words in (("against_cuda", "against the original:"), ("path", "as"))
        if timing.get(key)
    ]
    return ", ".join(parts)


def paired(row: dict[str, Any]) -> str:
    """A buffer's name, with its partner's in the port where that is another."""
    partner = row.get("partner")
    return (
        f"{row['buffer']} = {partner} (by {row['paired_by']})"
        if partner and partner != row["buffer"]
        else row["buffer"]
    )


def unrun_lines(data: dict[str, Any]) -> dict[str, str]:
    """By dialect."""
    places: dict[str, list[str]] = {}
    for row in (row for row in data.get("coverage", ()) if row["state"] != "ran"):
        places.setdefault(row["dialect"], []).append(
            f"{row['file']}:{row['line']}{' in part' * (row['state'] == 'partly')}"
        )
    return {
        dialect: f"device code that never ran: {', '.join(own[:12])}{f' and {len(own) - 12} more' * (len(own) > 12)}"
        for dialect, own in places.items()
    }


def amount(count: float, unit: str = "") -> str:
    """With a decimal prefix, as peaks are published."""
    for power, prefix in ((15, "P"), (12, "T"), (9, "G"), (6, "M"), (3, "k")):
        if count >= 0.9995 * 10**power:
            return f"{count / 10**power:.3g} {prefix}{unit}"
    return f"{count:.3g} {unit}".strip()


def duration(milliseconds: float) -> str:
    for size, unit in ((1e3, "s"), (1, "ms"), (1e-3, "µs")):
        if milliseconds >= size:
            return f"{figure(milliseconds / size)} {unit}"
    return f"{figure(milliseconds * 1e6)} ns"


COST_HEADERS = "At least", "Launches", "Read", "Written", "Distinct", "Shared", "Operations", "Occupancy"


def cost_cells(row: Mapping[str, Any]) -> list[str]:
    """Under COST_HEADERS."""
    moved = (amount(row[f"{name}_bytes"], "B") for name in ("read", "written", "distinct", "shared"))
    counts = {kind: row[f"{kind}_operations"] for kind in ("half", "float", "double", "matrix")}
    operations = ", ".join(f"{amount(count)} {kind}" for kind, count in counts.items() if count) or "0"
    return [duration(row["bound_ms"]), f"{row['launches']:,}", *moved, operations, percent(row["occupancy"])]


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def traffic(row: dict[str, Any]) -> str:
    if row["access"] == "branch":
        return f"divides {row['per_request']:.0%} of warps"
    one, several = ("transaction", "transactions") if row["access"].startswith("global") else ("pass", "passes")
    excess = f", where {row['at_best']:.3g} would do" * (row["per_request"] > row["at_best"])
    return f"{row['per_request']:.3g} {one if row['per_request'] == 1 else several}{excess}"


def original_of(report: Mapping[str, Any]) -> str:
    """Its dialect."""
    return str(report.get("original", "cuda"))
