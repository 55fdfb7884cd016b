"""Names, brackets and constants."""

import re
from collections.abc import Iterable, Mapping

from porting_kit.errors import BuildError

NAME = r'(?:[-\w$.]+|"[^"]*")'
SYMBOL, VALUE = f"@{NAME}", f"%{NAME}"
# A string is matched too, so that nothing inside one is taken for a name.
_NAME_OR_STRING = re.compile(rf'[@%]{NAME}|"[^"]*"')
_MARK = re.compile(r'"[^"]*"|[][(){}<>, ]')
_NESTING = re.compile(r'["[({<]')
_OPENING, _CLOSING = "([{<", ")]}>"
_SPACE = re.compile(r'"[^"]*"|,? addrspace\(\d+\)')
_BYTE_OFFSET = re.compile(rf"{SYMBOL}|getelementptr [\w ]*\(i8, ptr {SYMBOL}, i(?:32|64) (\d+)\)")
_PROCESSOR = re.compile(r'"target-(?:cpu|features)"="[^"]*"')
_ASSEMBLY = re.compile(r'\bcall [^"\n]* asm (?:\w+ )*"[^"]')
_IN_TEMPLATE = re.compile(r"\$(?:(\d+)|\{(\d+)(?::\w+)?\}|(\{:uid\})|\$)")
_CONSTANT_CAST = re.compile(r'"[^"]*"|addrspacecast \(')


class Unreadable(BuildError):
    def __init__(self, line: str) -> None:
        super().__init__(f"error: the CPU engine cannot run the device code `{line.strip()[:200]}`")


def split(text: str, separator: str) -> list[str]:
    """At each such character that stands outside all brackets and strings."""
    if not _NESTING.search(text):
        return text.split(separator)
    items, depth, start = [], 0, 0
    for mark in _MARK.finditer(text):
        if len(found := mark[0]) > 1:
            continue
        if depth == 0 and found == separator:
            items.append(text[start : mark.start()])
            start = mark.end()
        else:
            depth += (found in _OPENING) - (found in _CLOSING)
    return [*items, text[start:]]


def listed(text: str) -> list[str]:
    return [item for piece in split(text, ",") if (item := piece.strip())]


def symbols(text: str) -> list[str]:
    return [name for name in _NAME_OR_STRING.findall(text) if name[0] == "@"] if "@" in text else []


def values(text: str) -> list[str]:
    """Labels and the names of structs look the same, and are among them."""
    return [name for name in _NAME_OR_STRING.findall(text) if name[0] == "%"]


def renamed(text: str, names: Mapping[str, str]) -> str:
    return _NAME_OR_STRING.sub(lambda found: names.get(found[0], found[0]), text)


def in_one_space(text: str) -> str:
    """With no address spaces, no constant casts between them, and not SPIR-V's own way to call."""
    text = text.replace(" spir_func ", " ")
    if "addrspace" not in text:
        return text
    text = _SPACE.sub(lambda found: found[0] if found[0][0] == '"' else "", text)
    while cast := next((match for match in _CONSTANT_CAST.finditer(text) if match[0][0] != '"'), None):
        inside = split(text[cast.end() :], ")")[0]
        pointer = inside.removeprefix("ptr ").removesuffix(" to ptr")
        text = text[: cast.start()] + pointer + text[cast.end() + len(inside) + 1 :]
    return text


def without_debug_info(text: str) -> str:
    """A version that LLVM does not know makes it drop the rest."""
    return text.replace('!"Debug Info Version", i32 3', '!"Debug Info Version", i32 0')


def fingerprint(module: str) -> str:
    """The same for two that differ only in the processor that they are for, and in their metadata."""
    return _PROCESSOR.sub("", module.partition("\n!")[0])


def with_suffix(symbol: str, suffix: str) -> str:
    return f'{symbol[:-1]}{suffix}"' if symbol.endswith('"') else symbol + suffix


def is_number(value: str) -> bool:
    return value in {"true", "false"} or value.removeprefix("-")[:1].isdigit()


def byte_offset(address: str) -> int:
    """Of a constant address from its variable, in the form that LLVM's passes give it."""
    if not (found := _BYTE_OFFSET.fullmatch(address)):
        raise Unreadable(address)
    return int(found[1] or 0)


def size_of(type_name: str) -> str:
    return f"ptrtoint (ptr getelementptr ({type_name}, ptr null, i32 1) to i64)"


def total(terms: Iterable[str]) -> str:
    result = "0"
    for term in terms:
        result = f"add (i64 {result}, i64 {term})"
    return result


def plain_name(symbol: str) -> str:
    """A symbol as the linker and the host code spell it."""
    return unescape(symbol[1:].strip('"'))


def has_assembly(module: str) -> bool:
    return bool(_ASSEMBLY.search(module))


def as_in_source(template: str) -> str:
    """Of a piece of assembly, in which LLVM writes `$0` for `%0`."""

    def written(found: re.Match[str]) -> str:
        return f"%{operand}" if (operand := found[1] or found[2]) else "0" if found[3] else "$"

    return _IN_TEMPLATE.sub(written, unescape(template))


def unescape(text: str) -> str:
    if text.isascii() and "\\" not in text:
        return text
    raw = re.sub(rb"\\([0-9A-F]{2})", lambda found: bytes([int(found[1], 16)]), text.encode(errors="surrogateescape"))
    return raw.decode(errors="replace")
