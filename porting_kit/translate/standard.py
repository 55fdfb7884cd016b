"""libcu++, as far as it mirrors the standard library: CCCL 3 has its functors in place of Thrust's and CUB's own."""

from porting_kit.source import libraries
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.rules import rule
from porting_kit.translate.translation import Translation

_EXTREMES = {"hip": "thrust", "sycl": "sycl"}
# Thrust's own are these, rocThrust's zip iterators take no others, and a HIP kernel cannot assign the standard ones.
_OF_THRUST = frozenset({"tuple", "make_tuple", "tie", "get", "pair", "make_pair"})


def rewrite(translation: Translation) -> None:
    sources = translation.parsed.sources
    if not libraries.uses_libcudacxx(sources):
        return
    of_thrust = _OF_THRUST - ({"get"} if "array" in translation.words and "tuple" not in translation.words else set())
    for header in (header for file in translation.parsed.files for header in file.headers):
        if libraries.LIBCUDACXX.fullmatch(header.text[1:-1]):
            translation.by(rule("libcudacxx")).replace(header, f"<{header.text[1:-1].rpartition('/')[2]}>")
    for space in libraries.libcudacxx_spaces(translation.parsed.tokens):
        first, name = _start(space), space.next.next
        if name.text == "std":
            word = name.next.next.text if name.next.text == "::" else ""
            is_thrusts = translation.dialect == "hip" and word in of_thrust
            translation.by(rule("libcudacxx")).replace(Span(first, name), "thrust" if is_thrusts else "std")
            needed = [f"thrust/{'pair' if 'pair' in word else 'tuple'}.h"] if is_thrusts else ["functional", "limits"]
            translation.headers += [f"#include <{header}>" for header in needed]
        elif name.text in {"maximum", "minimum"}:
            translation.by(rule("libcudacxx")).replace(Span(first, space), _EXTREMES[translation.dialect])
            translation.headers += ["#include <thrust/functional.h>"] * (translation.dialect == "hip")
        else:
            translation.note(name, "unsupported", name=f"cuda::{name.text}")


def _start(space: Token) -> Token:
    return space.previous if space.previous.text == "::" else space
