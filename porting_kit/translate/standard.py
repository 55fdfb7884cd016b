"""libcu++, as far as it mirrors the standard library: CCCL 3 has its functors in place of Thrust's and CUB's own."""

from porting_kit.source import libraries
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.translation import Translation

_EXTREMES = {"hip": "thrust", "sycl": "sycl"}
# Thrust's own are these, and rocThrust's zip iterators take no others.
_OF_THRUST = frozenset({"tuple", "make_tuple", "tie", "get", "pair", "make_pair"})


def rewrite(translation: Translation) -> None:
    sources = translation.parsed.sources
    if not libraries.uses_libcudacxx(sources):
        return
    has_rocthrust = translation.dialect == "hip" and libraries.THRUST in libraries.used(sources)
    for header in (each for file in translation.parsed.files for each in file.headers):
        if libraries.LIBCUDACXX.fullmatch(header.text[1:-1]):
            translation.editor.replace(header, f"<{header.text[1:-1].rpartition('/')[2]}>")
    for space in libraries.libcudacxx_spaces(translation.parsed.tokens):
        first, name = _start(space), space.next.next
        if name.text == "std" and name.next.text == "::":
            word = name.next.next.text
            of_thrust = has_rocthrust and word in _OF_THRUST
            translation.editor.replace(Span(first, name), "thrust" if of_thrust else "std")
            needed = [f"thrust/{'pair' if 'pair' in word else 'tuple'}.h"] if of_thrust else ["functional", "limits"]
            translation.headers += [f"#include <{each}>" for each in needed]
        elif name.text in {"maximum", "minimum"}:
            translation.editor.replace(Span(first, space), _EXTREMES[translation.dialect])
            translation.headers += ["#include <thrust/functional.h>"] * (translation.dialect == "hip")
        else:
            translation.note(name, "unsupported", name=f"cuda::{name.text}")


def _start(space: Token) -> Token:
    return space.previous if space.previous.text == "::" else space
