"""Writes docs/coverage.md from the translator's tables: python -m docs.coverage"""

from collections import defaultdict
from pathlib import Path

from porting_kit.translate import groups, tables
from porting_kit.translate.helpers import VECTOR_TYPES
from porting_kit.translate.sycl.groups import STRUCTS

PAGE = Path(__file__).with_suffix(".md")
HEAD = """# Coverage

`python -m docs.coverage` writes this page from the translator's tables.
[Translation](translation.md) covers the language itself. A CUDA name that is not listed here is refused at its line.
"""
EVERYWHERE = "Run on the engine, and translated to HIP and SYCL"


def status(name: str) -> str:
    hip, sycl = (tables.rows(dialect).get(name) for dialect in ("hip", "sycl"))
    if sycl is None:
        return "Run on the engine and translated to HIP, but not to SYCL"
    if all(row and set(row.forms.values()) == {""} for row in (hip, sycl)):
        return "Accepted by the engine, and dropped from both ports"
    if set(sycl.forms.values()) == {""}:
        return "Run on the engine and translated to HIP; SYCL has no need of it"
    return EVERYWHERE


def section(title: str, statuses: dict[str, str]) -> str:
    by_status = defaultdict(list)
    for name in sorted(statuses, key=lambda name: name.lower().lstrip("_")):
        by_status[statuses[name]].append(f"`{name}`")
    return f"## {title}\n\n" + "\n".join(f"**{status}:** {', '.join(names)}\n" for status, names in by_status.items())


def text() -> str:
    sections = {
        title: {name: status(name) for name in tables.topic_entries(topic)} for topic, title in tables.TOPICS.items()
    }
    listed = {name for names in sections.values() for name in names}
    rest = {name for name in tables.cuda_names() - listed if name.startswith("cuda")}
    sections |= {
        "Thrust": dict.fromkeys([*tables.algorithms("algorithms"), *tables.algorithms("thrust")], EVERYWHERE),
        "CUB": dict.fromkeys(tables.algorithms("cub"), EVERYWHERE),
        "Cooperative groups": dict.fromkeys([*STRUCTS, *groups.HELPERS], EVERYWHERE),
        "The C library's math, each also with `f`": dict.fromkeys(tables.math_functions(), EVERYWHERE),
        "Vector types, each with its `make_` function": dict.fromkeys(VECTOR_TYPES, EVERYWHERE),
        "Error codes and device attributes": {name: status(name) for name in rest},
    }
    neither = "\n".join(f"- {line}" for line in tables.not_covered())
    return "\n".join(
        [
            HEAD,
            *(section(title, statuses) for title, statuses in sections.items()),
            f"## Neither run nor translated\n\n{neither}\n",
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(text())
