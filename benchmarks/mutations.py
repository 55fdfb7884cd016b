"""Makes one wrong edit at a time in a port's text."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from porting_kit import Port
from porting_kit.source import syntax
from porting_kit.source.tokens import Span, Token, arguments, skip

Edit = tuple[Span, str]


@dataclass(frozen=True)
class Mutant:
    kind: str
    line: str
    code: str
    origin: int = 0  # its line in the CUDA


def mutants(port: Port, swaps: Sequence[str] = ()) -> Iterator[Mutant]:
    """Edits on the lines that came from the CUDA. All but copies and waits are made ahead of `main`.

    `swaps` are the names of its dimensions. With them come the edits that a weak test hides.
    """
    hidden = _HIDDEN_RULES | {"swapped dimension": functools.partial(_dimension, swaps)} if swaps else {}
    code, tokens = port.code, port.sources.main.tokens
    main = next(token.start for token in tokens if token.text == "main")
    for token in tokens:
        if token.directive or (origin := port.line_map[token.line - 1]) is None:
            continue
        for kind, rule in (_DEVICE_RULES | hidden if token.start < main else _HOST_RULES).items():
            if edit := rule(token):
                span, form = edit
                start, end = span.first.start, span.last.end
                mutated = code[:start] + form.replace("$", code[start:end]) + code[end:]
                yield Mutant(kind, mutated.split("\n")[token.line - 1].strip(), mutated, origin)


def _operand_after(token: Token) -> Span:
    last = token.next
    while skip(last).text in {"[", "(", ".", "*"} or last.text in {".", "*"}:
        last = skip(last)
    return Span(token.next, last.partner or last)


def _index(token: Token) -> Edit | None:
    declares = syntax.statement_start(token).text in {"__shared__", "__constant__", "static", "extern"}
    if token.text == "[" and token.partner and token.previous.kind == "name" and not declares:
        return Span(token.next, token.partner.previous), "($) ^ 1"
    return None


def _bound(token: Token) -> Edit | None:
    in_condition = token.parent is not None and token.parent.previous.text in {"if", "for"}
    shift = {"<": "$ - 1", ">": "$ + 1", ">=": "$ - 1"}.get(token.text)
    return (_operand_after(token), shift) if shift and in_condition else None


def _constant(token: Token) -> Edit | None:
    if token.kind == "number" and "." in token.text:
        # A tenth of a per cent, which the tolerances promise to catch.
        return Span(token, token), "($ * 1.001f)" if float(token.text.rstrip("f")) else "0.5f"
    return (Span(token, token), "($ + 1)") if token.kind == "number" and token.previous.text in "=+-/" else None


def _term(token: Token) -> Edit | None:
    if token.text == "+=":
        return (Span(token, token), "=") if token.parent and token.parent.text == "{" else None
    return (Span(token, _operand_after(token).last), "") if token.text == "+" else None


def _narrowing(token: Token) -> Edit | None:
    return (Span(token, token), "float") if token.text == "double" and token.next.next.text == "=" else None


def _barrier(token: Token) -> Edit | None:
    return (syntax.statement_around(token), "") if token.text in {"__syncthreads", "group_barrier"} else None


def _short_copy(token: Token) -> Edit | None:
    if token.text not in {"hipMemcpy", "hipMemcpyAsync", "memcpy", "copy_async"}:
        return None
    _, source, size = arguments(token.next)[token.text == "copy_async" :][:3]
    return (size, "($) - 4") if source.first.text.startswith("d_") else None


def _wait(token: Token) -> Edit | None:
    if token.text not in _WAITS:
        return None
    while token.parent and token.parent.text == "(":
        token = token.parent
    statement = syntax.statement_around(token)
    return None if {"memcpy", "memset"}.intersection(statement.words) else (statement, "")


def _guard(token: Token) -> Edit | None:
    """One comparison that keeps a thread in bounds, made to hold always."""
    if token.text not in {"<", ">="} or token.next.kind != "name":
        return None
    last = _operand_after(token).last
    while last.next.text in {"+", "-"}:
        last = _operand_after(last.next).last
    is_loops = token.parent is not None and token.parent.previous.text == "for"
    return None if is_loops else (Span(token.next, last), "0x7fffffff")


def _dimension(names: Sequence[str], token: Token) -> Edit | None:
    if token.previous.text == "." and token.text in {"x", "y"}:
        return Span(token, token), "y" if token.text == "x" else "x"
    if token.text in names[: len(names) * (len(names) > 1)] and token.previous.text != "int":
        return Span(token, token), names[names.index(token.text) - 1]
    return None


def _operands(token: Token) -> Edit | None:
    is_binary = token.previous.kind in {"name", "number"} or token.previous.text in {"]", ")"}
    if token.text not in {"-", "/"} or not is_binary:
        return None
    left, right = Span(syntax.postfix_start(token.previous), token.previous), _operand_after(token)
    return Span(left.first, right.last), f"({' '.join(right.words)}) {token.text} ({' '.join(left.words)})"


def _operator(token: Token) -> Edit | None:
    return (Span(token, token), _OTHER[token.text]) if token.text in _OTHER else None


def _atomic(token: Token) -> Edit | None:
    if token.text != "atomicAdd" or not token.next.partner:
        return None
    target, value = (" ".join(argument.words) for argument in arguments(token.next))
    return Span(token, token.next.partner), f"*({target}) += {value}"


_WAITS = {"hipStreamWaitEvent", "hipStreamSynchronize", "hipEventSynchronize", "run_after", "wait_and_throw"}
_OTHER = {"-": "+", "<": "<=", "&&": "||", "||": "&&", "==": "!=", "fabsf": "", "abs": ""}
_OTHER |= {"min": "max", "max": "min", "fminf": "fmaxf", "fmaxf": "fminf"}
Rule = Callable[[Token], Edit | None]
_DEVICE_RULES: dict[str, Rule] = {
    "index": _index,
    "bound": _bound,
    "constant": _constant,
    "dropped term": _term,
    "double to float": _narrowing,
    "dropped barrier": _barrier,
}
_HIDDEN_RULES: dict[str, Rule] = {
    "dropped guard": _guard,
    "swapped operands": _operands,
    "other operator": _operator,
    "dropped atomic": _atomic,
}
_HOST_RULES: dict[str, Rule] = {"short copy": _short_copy, "dropped wait": _wait}
