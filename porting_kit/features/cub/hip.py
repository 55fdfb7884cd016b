"""Where hipCUB differs from CUB by more than a name."""

import re

from porting_kit.source import libraries
from porting_kit.source.tokens import Span, arguments, closing_angle
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_BY_WARPS = re.compile(r"BLOCK_(LOAD|STORE)_WARP_TRANSPOSE(_TIMESLICED)?")


def rewrite(translation: Translation) -> None:
    for token in translation.spelled("cub"):
        if token.next.text == "::" or token.previous.text == "namespace":
            translation.by(rule("hipcub")).replace(token, "hipcub")
    translation.headers += [
        f"#include <{header}>" for header in libraries.standard_headers(libraries.CUB, translation.parsed.tokens)
    ]
    for token in translation.spelled("WarpReduce") + translation.spelled("WarpScan"):
        end = closing_angle(token.next) if token.next.text == "<" else None
        if end and not any(inner.text == "," and inner.parent is token.parent for inner in Span(token, end)):
            translation.by(rule("warp-template")).insert_before(end, ", 32")  # hipCUB's default is a whole wavefront
    for token in (name for name in translation.names if _BY_WARPS.fullmatch(name.text)):
        # A block of whole warps may end in half a wavefront. The items come out in the same places.
        translation.by(rule("warp-transpose")).replace(
            token, token.text.replace("WARP_", "").removesuffix("_TIMESLICED")
        )
    for token in translation.spelled("ExclusiveScan") + translation.spelled("Reduce"):
        given = arguments(token.next) if token.previous.previous.text.startswith("Device") else []
        for first in given[5 if token.text == "ExclusiveScan" else 6 :][:1]:
            if first.last.kind == "number":
                opening = translation.helpers.code("scan_start<decltype(")
                translation.by(rule("scan-start")).wrap(first, f"{opening}{translation.text_of(given[2])})>(", ")")
