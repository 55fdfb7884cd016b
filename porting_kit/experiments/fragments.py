"""Code that depends on a layout of wmma fragments which the engine only infers. A port would share any mistake."""

from collections.abc import Iterator

from porting_kit.experiments.pair import Original
from porting_kit.source import syntax
from porting_kit.source.overrides import whole_numbers
from porting_kit.source.tokens import Token
from porting_kit.verdict.reasons import Code, Reason

_OF_TYPES = frozenset({"float", "double", "int", "half", "__half", "static_cast"})


def layout_gaps(original: Original) -> Iterator[Reason]:
    if not (original.code.infers_fragments and original.build and original.build.device.kind == "cpu"):
        return
    parsed = original.parsed
    uniform = {own.name.text for function in parsed.functions if function.is_kernel for own in function.parameters}
    uniform |= {*whole_numbers(parsed.sources), *_OF_TYPES}
    for token in parsed.tokens:
        if _is_element(token) and not _is_elementwise(token, uniform):
            yield Code.LAYOUT_UNKNOWN(file=token.file, line=token.line)


def _is_element(member: Token) -> bool:
    return member.text == "x" and member.previous.text == "." and member.next.text == "["


def _is_elementwise(member: Token, uniform: set[str]) -> bool:
    """As `c.x[i] = alpha * sum.x[i] + beta * c.x[i]` is: one index throughout, and factors that all lanes share."""
    index, tokens = member.next.next, list(syntax.statement_around(member))
    if tokens[0].text == "for" and (closing := tokens[1].partner):  # whose body has no braces
        tokens = tokens[tokens.index(closing) + 1 :]
    in_elements = set[Token]()
    for own in filter(_is_element, tokens):
        if own.next.next.text != index.text or own.next.next.next.text != "]":
            return False
        in_elements.update(tokens[tokens.index(syntax.postfix_start(own)) : tokens.index(own) + 4])
    others = (own for own in tokens if own.kind == "name" and own not in in_elements)
    is_assigned = tokens[0] in in_elements and index.kind == "name"
    return is_assigned and all(own.text in uniform or own.next.text in {"(", "::"} for own in others)
