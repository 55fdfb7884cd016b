"""Verdicts as JUnit's XML, which CI services show as tests."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

from porting_kit.view.terminal import printable

_ELEMENTS = {"different": "failure", "inconclusive": "error", "error": "error"}


@dataclass(frozen=True)
class Row:
    """One port on one input. The `verdict` is `error` if the program could not be read or built."""

    title: str
    dialect: str
    verdict: str
    reason: str
    seconds: float


def xml_of(rows: Sequence[Row]) -> bytes:
    """An inconclusive verdict is an error and no skip, so that it never passes for a pass."""
    counts = Counter(_ELEMENTS.get(row.verdict) for row in rows)
    totals = {"tests": len(rows), "failures": counts["failure"], "errors": counts["error"]}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", {name: str(count) for name, count in totals.items()}, name="porting-kit"
    )
    for row in rows:
        case = ElementTree.SubElement(
            suite, "testcase", classname=printable(row.title), name=row.dialect, time=f"{row.seconds:.2f}"
        )
        reason = printable(row.reason)
        if element := _ELEMENTS.get(row.verdict):
            ElementTree.SubElement(case, element, type=row.verdict, message=reason.partition("\n")[0]).text = reason
        else:
            ElementTree.SubElement(case, "system-out").text = f"{row.verdict}: {reason}"
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))
