"""Writes docs/coverage.md from the translator's tables: python -m docs.coverage

tests/names/test_completeness.py takes each name in backticks for a CUDA name, so counterparts are plain text.
"""

import re
from pathlib import Path
from typing import NamedTuple

from porting_kit.translate import groups, tables
from porting_kit.translate.helpers import VECTOR_TYPES
from porting_kit.translate.sycl.groups import STRUCTS

PAGE = Path(__file__).with_suffix(".md")
HEAD = """# Coverage

This page has one row for each CUDA API name that the kit supports: whether it runs on
[the CPU engine](glossary.md#cpu-engine), and what it becomes in a HIP or SYCL [port](glossary.md#port). The kit rejects
an unsupported name, and gives its line. [Translation](translation.md) covers the language itself, and
[libcu++](libcudacxx.md) the `cuda::` namespace. `python -m docs.coverage` generates the page.

| Entry | Meaning |
|---|---|
| yes | It runs on the CPU engine |
| accepted | The engine accepts this tuning or profiling call, which changes no result |
| A name or a number | The counterpart: the target's own, or a [helper](translation.md#helpers) in the port |
| same | The name is unchanged. CUB's names move to the `hipcub` namespace |
| expression | It becomes an expression with no single counterpart |
| removed | The target does not need it or, as with `__shared__`, expresses it in another way |
| no | It is not translated, and gets an error note |
| (warning: ID) | The line also gets that [note](translation.md#notes) |

The tables show the usual case. For example, SYCL keeps `cudaSetDevice` in a program that uses several devices.
Thrust, CUB and cooperative groups are listed without their namespace. The engine runs all of Thrust and CUB, and their
tables list the parts that are ported to SYCL.
"""
# A call whose arguments call no other free function.
PLAIN_CALL = re.compile(r"(?:\$\*\d = )?(?!float|double|int\b)([\w:.]+)\((?:[^(]|\$\(|->\w+\(|HIP_SYMBOL\()*\)")


class Support(NamedTuple):
    hip: str
    sycl: str
    engine: str = "yes"


def callee(form: str) -> str:
    """The one function that a row's template calls, or its value if that is a constant."""
    if re.fullmatch(r"\w+\(\d+\)", form):
        return form
    form = re.sub(r"\$new:(\w+)", r"sycl::malloc_\1()", re.sub(r"\$q\d?\.", "queue.", form))
    call = PLAIN_CALL.fullmatch(form.removesuffix(".wait_and_throw()"))
    return call[1] if call else "expression" if form else "removed"


def counterpart(row: tables.Row | None) -> str:
    severity = tables.note_texts()[row.note].severity if row and row.note else "info"
    if row is None or severity == "error":
        return "no"
    name = row.name or " or ".join(dict.fromkeys(map(callee, row.forms.values())))
    return ("same" if name == row.cuda else name) + (f" (warning: {row.note})" if severity == "warning" else "")


def support(name: str) -> Support:
    hip, sycl = (tables.rows(dialect).get(name) for dialect in ("hip", "sycl"))
    return Support(counterpart(hip), counterpart(sycl), "accepted" if hip and hip.note == "hint" else "yes")


def templates(*sections: str) -> dict[str, Support]:
    return {name: Support("same", new) for title in sections for name, (new, _) in tables.algorithms(title).items()}


def escaped(cell: str) -> str:
    """Markdown would read `__name__` as emphasis, and `<float>` as a tag."""
    return re.sub(r"^_(?=\w*_$)|(?<=^_)_(?=\w*_$)|[<*]", r"\\\g<0>", cell)


def section(title: str, names: dict[str, Support]) -> str:
    rows = (
        f"| `{name}` | {row.engine} | {escaped(row.hip)} | {escaped(row.sycl)} |\n"
        for name, row in sorted(names.items(), key=lambda item: (item[0].lower().lstrip("_"), item[0]))
    )
    return f"## {title}\n\n| CUDA | CPU engine | HIP | SYCL |\n|---|---|---|---|\n{''.join(rows)}"


def text() -> str:
    sections = {
        title: {name: support(name) for name in tables.topic_entries(topic)} for topic, title in tables.TOPICS.items()
    }
    listed = {name for names in sections.values() for name in names}
    rest = {name for name in tables.cuda_names() - listed if name.startswith("cuda")}
    sections |= {
        "Thrust": templates("algorithms", "thrust"),
        "CUB": templates("cub"),
        "Cooperative groups": {
            name: Support(groups.HELPERS.get(name, "same"), new) for name, new in (STRUCTS | groups.HELPERS).items()
        },
        "C math functions, and their `f` forms": {
            name: Support("same", f"sycl::{name}") for name in tables.math_functions()
        },
        "Vector types, and their `make_` functions": dict.fromkeys(VECTOR_TYPES, Support("same", "same")),
        "Error codes and device attributes": {name: support(name) for name in rest},
    }
    neither = "\n".join(f"- {line}" for line in tables.not_covered())
    return "\n".join(
        [
            HEAD,
            *(section(title, names) for title, names in sections.items()),
            f"## Neither run nor translated\n\n{neither}\n",
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(text())
