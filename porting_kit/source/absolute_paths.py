"""Refuses a program whose build would read a file by its absolute path. No cache would notice that file change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from porting_kit.errors import InputError
from porting_kit.source.tokens import Token

_READING = frozenset({"include", "include_next", "import", "embed"})
_EMBEDDING = re.compile(r"\.(incbin|include)\b")  # the assembler's
_ABSOLUTE = re.compile(r'"(/[^"\\]+)|(?<![\w./])(/[\w.+-][\w./+-]*)')
_NAME = re.compile(r"\w+")


def refuse(tokens: Sequence[Token], defines: Sequence[str]) -> None:
    texts: dict[Token, str] = defaultdict(str)
    for token in (token for token in tokens if token.directive):
        assert token.directive
        # Spaced as it is written, so that a path which a macro turns into a string is in one piece.
        texts[token.directive] += " " * (token.start > token.previous.end) + token.text
    macros = defaultdict(list)
    for define in defines:
        macros[define.partition("=")[0].partition("(")[0]].append(define.partition("=")[2])
    for directive in (directive for directive in texts if directive.next.text == "define"):
        macros[directive.next.next.text].append(texts[directive])

    for directive in (directive for directive in texts if directive.next.text in _READING):
        is_literal = directive.next.next.kind == "header"
        for path in _paths_in([directive.next.next.text] if is_literal else _expansions(texts[directive], macros)):
            raise InputError(f"{directive.file}:{directive.line}: include {path} by a relative path, or through -I")
    if embedding := next((token for token in tokens if '"' in token.text and _EMBEDDING.search(token.text)), None):
        strings = [*(token.text for token in tokens if '"' in token.text), *defines]
        for path in (
            filter(Path.is_file, _paths_in(strings)) if "asm" in {own.text.strip("_") for own in tokens} else ()
        ):
            raise InputError(
                f"{embedding.file}:{embedding.line}: the assembler cannot embed {path}. Read it when the program runs"
            )


def _expansions(text: str, macros: dict[str, list[str]]) -> list[str]:
    """With each definition of every macro that it may lead to."""
    found, seen = [text], set[str]()
    for own in found:
        for name in sorted(set(_NAME.findall(own)) - seen):
            seen.add(name)
            found += macros.get(name, ())
    return found


def _paths_in(texts: Sequence[str]) -> Iterator[Path]:
    paths = (Path(quoted or bare) for text in texts for quoted, bare in _ABSOLUTE.findall(text))
    return (path for path in paths if len(str(path)) < 256 and path.exists())
