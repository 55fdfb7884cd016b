"""Cuts a file down to its device code, for a compiler that has no host headers. Every line keeps its number."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from porting_kit.source import syntax
from porting_kit.source.files import SourceFile, Sources
from porting_kit.source.tokens import END, Span, Token, skip

_ON_DEVICE = frozenset({"__global__", "__device__", "__constant__", "__shared__", "__managed__"})
_TYPES = frozenset({"struct", "class", "union", "enum"})
_AHEAD_OF_BODY = frozenset({")", "}", "const", "noexcept", "override"})
_AFTER_DECLARED = frozenset({"=", ";", ",", "[", "{", ":", "<", "}"})
# NVRTC has these. hiprtc has its counterparts built in.
_NVRTC_HEADERS = re.compile(r"<(cuda_(fp|bf)16|cooperative_groups(/\w+)?)\.h>")


def device_only(sources: Sources, dialect: str) -> list[SourceFile]:
    """What stays of each file is its directives, the device's functions and variables, and all that those name."""
    macros: dict[str, set[str]] = defaultdict(set)
    for token in (token for file in sources.files for token in file.tokens if token.directive):
        if macro := syntax.macro_at(token) if token.directive is token else None:
            macros[macro.name.text] |= {token.text for token in macro.body}
    marks = _ON_DEVICE | {name for name in macros if _ON_DEVICE & _with_macros([name], macros)}
    firsts = (next((token for token in file.tokens if not token.directive), END) for file in sources.files)
    dropped = {declaration: _declared_names(declaration) for first in firsts for declaration in _declarations(first)}
    kept: list[Span] = []
    fresh = [span for span in dropped if marks.intersection(span.words) or _always_kept(span)]
    while fresh:
        kept += fresh
        named = _with_macros((word for span in fresh for word in span.words), macros)
        dropped = {span: names for span, names in dropped.items() if span not in set(fresh)}
        fresh = [span for span, names in dropped.items() if names & named]
    gone = {token for span in dropped for token in span}
    gone |= {token for span in kept for token in _host_members(span, marks)}
    for header in (header for file in sources.files for header in file.headers):
        if not sources.resolve(header) and not (dialect == "cuda" and _NVRTC_HEADERS.fullmatch(header.text)):
            gone.update(Span(header.directive or header, header))
    return [_without(file, gone) for file in sources.files]


def _without(file: SourceFile, gone: set[Token]) -> SourceFile:
    pieces, position = [], 0
    for token in (token for token in file.tokens if token in gone):
        pieces += [file.text[position : token.start], "\n" * token.text.count("\n")]
        position = token.end
    return SourceFile(file.name, "".join([*pieces, file.text[position:]]))


def _declarations(token: Token) -> Iterator[Span]:
    """From `token` to the end of its scope, and within namespaces."""
    while token and token.text != "}":
        first = token
        while not _ends(first, token) and skip(token) and skip(token).text != "}":
            token = skip(token)
        if token.text == "{" and _opens_scope(token):
            yield from _declarations(token.next)
        else:
            yield Span(first, token.partner or token)
        token = skip(token)


def _ends(first: Token, token: Token) -> bool:
    if token.text == "{":
        is_type = (token.previous.partner or END).previous.previous.text in _TYPES  # as in `struct alignas(8) {`
        is_body = token.previous.text in _AHEAD_OF_BODY or "->" in Span(first, token).words
        return _opens_scope(token) or (is_body and not is_type)
    # A macro that makes definitions needs no semicolon.
    alone = token is first.next and token.partner and first.text.isupper() and skip(token).line > token.partner.line
    return token.text == ";" or bool(alone and skip(token).text != "{")


def _opens_scope(brace: Token) -> bool:
    return "namespace" in {brace.previous.text, brace.previous.previous.text} or brace.previous.text == '"C"'


def _always_kept(declaration: Span) -> bool:
    words = declaration.words
    return words == [";"] or (words[:2] == ["using", "namespace"] and words[2] != "std")


def _declared_names(declaration: Span) -> set[str]:
    """Those that device code could use: types and constants, and functions only if they are constexpr."""
    top = [token for token in declaration if token.parent is declaration.first.parent]
    words = {token.text for token in top}
    if "constexpr" not in words and (
        declaration.last.text == "}" or not words & {*_TYPES, "typedef", "using", "const"}
    ):
        return set()
    if "enum" in words or "typedef" in words:
        inside = (token for token in declaration if "enum" in words or token.parent is None or token.parent.text == "(")
        return {
            token.text
            for token in [*top, *inside]
            if token.kind == "name" and token.next.text in {*_AFTER_DECLARED, ")"}
        }
    if "namespace" not in words and "(" in words and not words & {"=", "{", "constexpr"}:
        return set()  # a prototype
    named = (token for token in top if token.kind == "name" and token.text != "template" and token.previous.text != "=")
    is_function = declaration.last.text == "}"
    return {token.text for token in named if token.next.text in ({"("} if is_function else _AFTER_DECLARED)}


def _host_members(declaration: Span, marks: frozenset[str]) -> Iterator[Token]:
    """The tokens of a type's member functions that are not for the device."""
    top = [token for token in declaration if token.parent is declaration.first.parent]
    is_type = declaration.last.text == ";" and {"struct", "class", "union"}.intersection(token.text for token in top)
    for opening in (token for token in top if token.text == "{" and is_type):
        for member in _declarations(opening.next):
            tokens = list(member)[2 if member.first.next.text == ":" else 0 :]  # past `public:`
            words = [token.text for token in tokens if token.parent is opening]
            is_function = member.last.text == "}" or (
                words[-2:] == [")", ";"] and "=" not in words and "__align__" not in words
            )
            if is_function and not (marks | {"constexpr"}).intersection(words):
                yield from tokens


def _with_macros(words: Iterable[str], macros: dict[str, set[str]]) -> set[str]:
    found = set(words)
    for word in (pending := list(found)):
        fresh = macros.get(word, set()) - found
        found |= fresh
        pending += fresh
    return found
