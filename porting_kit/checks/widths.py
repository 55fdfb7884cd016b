"""Finds code that takes a warp to have 32 lanes where it asks the device elsewhere, and so goes wrong with 64."""

from collections.abc import Iterator
from typing import NamedTuple

from porting_kit.recording.findings import Fault
from porting_kit.source.files import Sources
from porting_kit.source.tokens import Span, Token, arguments

_OF_32 = {"%": "32", "/": "32", "&": "31", ">>": "5", "<": "32", ">=": "32"}
_COUNTS_IN_32 = "this counts threads in warps of 32"
_USE_THE_SIZE = "Use warpSize here, or keep to groups of 32 everywhere"
_GIVE_A_WIDTH = "Give it a width of 32 as its last argument, so that it stays within each 32 lanes"
_WIDEN = "Hold a ballot in an unsigned long long, and use the 64-bit functions, such as __popcll"
_MASKS = frozenset({"0xffffffff", "0xffffffffu"})
_VOTES = ("__ballot", "__activemask")


class Suspect(NamedTuple):
    token: Token
    assumption: str
    fix: str


def asks_the_width(sources: Sources, dialect: str) -> bool:
    """CUDA that never does is written for 32 lanes throughout, and its port keeps to them."""
    return dialect != "cuda" or any(token.text == "warpSize" for file in sources.files for token in file.tokens)


def suspects(sources: Sources, dialect: str) -> list[Suspect]:
    """They count only if the result does change with the width."""
    tokens = [token for file in sources.files for token in file.tokens]
    if dialect == "sycl":
        fix = "Ask the sub-group for its size, or require one with reqd_sub_group_size"
        groups = [token for token in tokens if token.text == "get_sub_group"]
        return [Suspect(token, "this sub-group may have either size", fix) for token in groups[-1:]]
    # Not `warp_lanes` and its like, with which a port keeps to groups of 32 on purpose.
    values = {
        token.text: token.next.text for token in tokens if token.previous.text == "define" and not token.next.next
    }
    values |= {
        token.text: token.next.next.text
        for token in tokens
        if token.next.text == "=" and token.previous.previous.text in {"const", "constexpr"}
    }
    found = list(_assumptions(tokens, values, dialect))
    lanes = [suspect for suspect in found if suspect.assumption is _COUNTS_IN_32]
    likely = lanes + [suspect for suspect in found if suspect not in lanes]
    return likely or [*_broadcasts(tokens), *_numbers(tokens, values)][:1]


def faults_at(found: list[Suspect], difference: str) -> list[Fault]:
    """One for each line."""
    by_line: dict[tuple[str, int], Fault] = {}
    for token, assumption, fix in found:
        message = f"{assumption}, and with 64 lanes {difference}"
        by_line.setdefault((token.file, token.line), Fault(token.file, token.line, "warp-size", message, fix))
    return list(by_line.values())


def _assumptions(tokens: list[Token], values: dict[str, str], dialect: str) -> Iterator[Suspect]:
    of_threads = {"threadIdx", "__lane_id"}
    for token in tokens:
        statement = _statement(token) if token.text in {"=", *_OF_32} else []
        if token.text == "=" and of_threads.intersection(statement[statement.index("=") :]):
            of_threads.add(token.previous.text)
        number = values.get(token.next.text, token.next.text).lower().rstrip("u")
        number = (
            str(int(number, 16)) if number.startswith("0x") and number[2:].isalnum() and len(number) == 4 else number
        )
        left = token.previous.previous.previous if token.previous.previous.text == "." else token.previous
        operands = Span(left.partner, left).words if left.text == ")" and left.partner else [left.text]
        if _OF_32.get(token.text) == number and of_threads.intersection(operands):
            yield Suspect(token, _COUNTS_IN_32, _USE_THE_SIZE)
        elif token.text == "=" and number == "16" and token.parent and token.parent.previous.text == "for":
            body = token.parent.partner.next if token.parent.partner else token
            words = Span(body, body.partner).words if body.partner else _statement(body)
            if any(word.startswith("__shfl") for word in words):
                fix = "Start it at warpSize / 2, or keep to groups of 32 by giving each shuffle that width"
                yield Suspect(token, "this loop starts at 16, so it covers 32 lanes", fix)
        elif token.text.startswith("__shfl") and _lacks_the_others_width(token):
            yield Suspect(token, "this shuffle has no width, where the others have", _GIVE_A_WIDTH)
        elif dialect == "hip" and (token.text.lower() in _MASKS or token.text == "__popc" or _narrows_a_vote(token)):
            yield Suspect(token, "this mask has room for 32 lanes", _WIDEN)


def _broadcasts(tokens: list[Token]) -> Iterator[Suspect]:
    """Shuffles that read one numbered lane of the whole warp."""
    for token in tokens:
        if token.text in {"__shfl", "__shfl_sync"} and token.next.text == "(" and not _widths_of(token):
            lane = [word for given in arguments(token.next)[-1:] for word in given.words]
            if len(lane) == 1 and lane[0].isdigit():
                yield Suspect(token, f"this shuffle has no width, so a whole warp reads lane {lane[0]}", _GIVE_A_WIDTH)


def _numbers(tokens: list[Token], values: dict[str, str]) -> Iterator[Suspect]:
    """Any of a warp's usual numbers in a function that has warp functions, unless it is an extent or a width."""
    functions = {_outermost(token) for token in tokens if token.text.startswith(("__shfl", *_VOTES))}
    for token in tokens:
        number = values.get(token.text, token.text).lower().rstrip("u")
        if (
            number in {"16", "31", "32", "0x1f"}
            and token.parent
            and _outermost(token) in functions
            and not _is_size(token)
        ):
            yield Suspect(token, f"this {number} may stand for a warp of 32 lanes", _USE_THE_SIZE)


def _lacks_the_others_width(shuffle: Token) -> bool:
    body = _outermost(shuffle)
    return not _widths_of(shuffle) and any(map(_widths_of, Span(body, body.partner or body)))


def _is_size(token: Token) -> bool:
    widths = _widths_of(token.parent.previous) if token.parent else []
    return token.previous.text == "[" or any(token in width for width in widths)


def _widths_of(callee: Token) -> list[Span]:
    """A shuffle's last argument, if it is given."""
    return arguments(callee.next)[2 + callee.text.endswith("_sync") :] if callee.text.startswith("__shfl") else []


def _outermost(token: Token) -> Token:
    while token.parent and "namespace" not in {token.parent.previous.text, token.parent.previous.previous.text}:
        token = token.parent
    return token


def _narrows_a_vote(token: Token) -> bool:
    return (
        token.text.startswith(_VOTES)
        and token.previous.text == "="
        and token.previous.previous.previous.text in {"unsigned", "int", "uint32_t"}
    )


def _statement(token: Token) -> list[str]:
    last = token
    while last.next and last.text not in {";", "{", "}"}:
        last = last.next
    return Span(token, last).words
