"""Finds where a program prints `__LINE__` or a library's version, which a right port prints otherwise."""

import re
from pathlib import PurePosixPath

from porting_kit.source import syntax
from porting_kit.source.parse import Parsed
from porting_kit.source.tokens import Token

_VERSION_MACRO = re.compile(r"(THRUST|CUB)_(MAJOR_|MINOR_|SUBMINOR_)?VERSION")


def reads_library_version(parsed: Parsed) -> bool:
    """As a value. A test of it in a directive prints nothing."""
    tokens = (token for file in parsed.sources.files for token in file.tokens if not token.directive)
    return any(_VERSION_MACRO.fullmatch(token.text) for token in tokens)


def printed_places(parsed: Parsed, printed: str) -> list[str]:
    """Such as `main.cu:12`. A number counts only if that line of that file can give `__LINE__`."""
    names = {file.name: PurePosixPath(file.name).name for file in parsed.sources.files}
    pattern = rf"\b({'|'.join(map(re.escape, names.values()))})(?:[:(]|\W{{1,3}}(?:at )?[Ll]ine\W{{1,2}})(\d+)\b"
    if not (found := {match[0]: (match[1], int(match[2])) for match in re.finditer(pattern, printed)}):
        return []
    lines = {
        (names[token.file], line)
        for token in _giving_lines([token for file in parsed.sources.files for token in file.tokens])
        for line in range(token.line, (token.next.partner or token).line + 1)
    }
    return sorted(text for text, place in found.items() if place in lines)


def _giving_lines(tokens: list[Token]) -> list[Token]:
    macros = [macro for token in tokens if token.directive is token and (macro := syntax.macro_at(token))]
    giving = {"__LINE__"}
    while more := {macro.name.text for macro in macros if any(word.text in giving for word in macro.body)} - giving:
        giving |= more
    return [token for token in tokens if token.text in giving and not token.directive]
