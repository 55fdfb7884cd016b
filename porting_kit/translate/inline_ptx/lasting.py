"""Finds a home for what outlives one asm: the carry flag, and registers that a later asm names."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from porting_kit import ptx
from porting_kit.source import syntax
from porting_kit.source.parse import Function, Parsed
from porting_kit.source.tokens import END, Span, Token
from porting_kit.translate.inline_ptx.arithmetic import TYPES, plain_type
from porting_kit.translate.inline_ptx.statements import CARRY


@dataclass
class Homes:
    """`variables` is by register, with its name and type. `openings` are the statements that a function begins with."""

    variables: dict[str, tuple[str, str]] = field(default_factory=dict)
    openings: dict[Function, list[str]] = field(default_factory=dict)
    carry_is_shared: bool = False


class Reach:
    """The asms that a function has, in order, also by way of macros. With `calls`, those of its callees too."""

    def __init__(self, parsed: Parsed, blocks: Mapping[Token, ptx.Block]) -> None:
        self._parsed, self._blocks = parsed, blocks
        macros = filter(None, (syntax.macro_at(token) for token in parsed.tokens if token.directive is token))
        self._macros: dict[str, list[Token]] = {}
        for macro in macros:
            self._macros.setdefault(macro.name.text, []).extend(macro.body)

    def of(self, function: Function, calls: bool = False) -> list[ptx.Block]:
        return list(self._in(_body(function), set(), calls))

    def _in(self, tokens: Iterable[Token], seen: set[str], calls: bool) -> Iterator[ptx.Block]:
        for token in tokens:
            if token in self._blocks:
                yield self._blocks[token]
            elif token.kind == "name" and token.text not in seen:
                seen.add(token.text)
                yield from self._in(self._macros.get(token.text, ()), seen, calls)
                for callee in self._parsed.functions_named.get(token.text, ()) if calls else ():
                    yield from self._in(_body(callee), seen, calls)


def homes(
    parsed: Parsed,
    blocks: Mapping[Token, ptx.Block],
    target: str,
    spell: Callable[[str], str],
    fresh: Callable[[str], str],
) -> Homes:
    found, reach = Homes(), Reach(parsed, blocks)
    wanted = {name for block in blocks.values() for name in block.foreign}
    passes_carry = any(block.takes_carry for block in blocks.values())
    counts = target == "hip" and any(map(has_named_barrier, blocks.values()))
    functions = [function for function in parsed.functions if function.body.partner] * (
        passes_carry or counts or bool(wanted)
    )
    carrying = {
        function: own
        for function in functions
        if (own := [block for block in reach.of(function) if any(map(ptx.uses_carry, block.instructions))])
    }
    found.carry_is_shared = any(own[0].takes_carry for own in carrying.values())
    if passes_carry:
        found.variables[CARRY] = spell("thread_carry()") if found.carry_is_shared else fresh("carry"), "pred"
    for function in functions:
        lasting = {own.name: own.type for block in reach.of(function) for own in block.lasting if own.name in wanted}
        found.variables |= {name: (fresh(name), kind) for name, kind in lasting.items()}
        opening = [f"{TYPES[plain_type(kind)]} {fresh(name)} = 0;" for name, kind in lasting.items()]
        if passes_carry and function in carrying and not found.carry_is_shared:
            opening.append(f"bool {fresh('carry')} = false;")
        if counts and function.is_kernel and any(map(has_named_barrier, reach.of(function, calls=True))):
            opening.append(spell("reset_named_barriers();"))
        found.openings |= {function: opening} if opening else {}
    return found


def has_named_barrier(block: ptx.Block) -> bool:
    return any(own.operation == "barrier" and own.sources[1:] for own in block.instructions)


def _body(function: Function) -> Span:
    return Span(function.body, function.body.partner or END)
