"""Lays an asm's statements out where it stood: on lines of their own if it had one, and as one statement."""

import re

from porting_kit.source.assembly import Asm
from porting_kit.source.parse import Function, Parsed
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.expansion import Edit
from porting_kit.translate.inline_ptx.statements import Line

# What a PTX register may be called, and C++ or the port has a use for.
KEYWORDS = frozenset(
    """and auto bool break case char const continue do double else false float for goto if int long new not or
    return short signed switch this true unsigned void while xor item q""".split()  # noqa: SIM905
)
_STEP = "    "


def in_place_of(parsed: Parsed, asm: Asm, lines: list[Line]) -> Edit:
    first, last = asm.span.first, asm.span.last
    indent, stands_alone = _indent(parsed, first)
    in_macro, has_semicolon = bool(first.directive), last.next.text == ";"
    statements = [line.code for line in lines if line.code]
    if not statements[1:] and not any(code.startswith(("if ", "{")) for code in statements):
        comment, code = "; ".join(line.ptx for line in lines if line.ptx), "".join(statements)
        if in_macro or not stands_alone or (not code and not _ends_its_line(last.next)):
            return asm.span, f"{_closed(comment)} {code}".strip()
        if not code and has_semicolon and first.previous.text in {";", "{", "}"}:
            return Span(first, last.next), f"// {comment}" * bool(comment)
        return asm.span, f"// {comment}\n{indent}{code}" if comment else code
    newline = " \\\n" if in_macro else "\n"
    body = "".join(f"{newline}{indent}{_STEP * (1 + line.depth)}{_text(line, in_macro)}" for line in lines)
    if has_semicolon:
        return Span(first, last.next), f"{{{body}{newline}{indent}}}"
    return asm.span, f"do {{{body}{newline}{indent}}} while (false)"


def opened(parsed: Parsed, function: Function, statements: list[str]) -> str:
    """Its opening brace, with these after it."""
    brace = function.body
    if brace.directive or brace.next.line == brace.line:
        return " ".join(["{", *statements])
    return f"\n{_indent(parsed, brace.next)[0]}".join(["{", *statements])


def _text(line: Line, in_macro: bool) -> str:
    code = line.code + ";" * (bool(line.code) and not line.code.endswith(("{", "}")))
    comment = _closed(line.ptx) if in_macro else f"// {line.ptx}" * bool(line.ptx)
    return "  ".join(filter(None, (code, comment)))


def _closed(comment: str) -> str:
    return f"/* {comment} */" * bool(comment)


def _ends_its_line(token: Token) -> bool:
    return not token.next or token.next.line > token.line


def _indent(parsed: Parsed, token: Token) -> tuple[str, bool]:
    """Of its line, and whether it is the first thing there."""
    text = next(file.text for file in parsed.files if file.name == token.file)
    before = text[token.start - token.column + 1 : token.start]
    return re.sub(r"\S.*", "", before), not before.strip()
