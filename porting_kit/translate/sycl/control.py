"""Which conditions decide whether each token of a function is reached."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from porting_kit.source import statements, syntax
from porting_kit.source.parse import Function
from porting_kit.source.statements import Statement
from porting_kit.source.tokens import Span, Token, skip_back

JUMPS = frozenset({"return", "goto", "break", "continue"})
_LOOPS = frozenset({"for", "while", "do"})


@dataclass(frozen=True)
class Decision:
    """`cause` begins the condition, or is the jump that it guards."""

    cause: Token
    condition: Span


def condition_of(statement: Statement) -> Span | None:
    return statement.clauses[len(statement.clauses) // 2 if statement.kind == "for" else -1]


class Control:
    def __init__(self, function: Function) -> None:
        self.body = statements.read(function.body)
        self._around: dict[Token, tuple[Statement, ...]] = {}
        self._read(self.body, ())
        self._leaving: dict[Statement, list[Decision]] = defaultdict(list)
        self._returns: list[Decision] = []
        for jump in (token for token in self._around if token.text in JUMPS and not is_in_lambda(token, function)):
            self._add_jump(jump)

    def around(self, token: Token) -> Iterator[Decision]:
        """By the statements that it is in, and by the jumps out of those that are loops."""
        for statement in self._around.get(token, ()):
            if condition := condition_of(statement):
                yield Decision(condition.first, condition)
            yield from self._leaving[statement]

    def leaving(self, loop: Statement) -> list[Decision]:
        return self._leaving[loop]

    def all_of(self, token: Token) -> Iterator[Decision]:
        yield from self.around(token)
        yield from (decision for decision in self._returns if decision.cause.start < token.start)
        yield from within_expression(token)

    def _read(self, statement: Statement, around: tuple[Statement, ...]) -> None:
        if statement.kind == "simple":
            self._around |= dict.fromkeys(statement.span, around)
        elif statement.kind != "block":
            for index, clause in enumerate(statement.clauses):
                repeats = statement.kind in _LOOPS and (index > 0 or len(statement.clauses) == 1)
                self._around |= dict.fromkeys(clause or (), (*around, statement) if repeats else around)
        for part in statement.parts:
            self._read(part, around if statement.kind == "block" else (*around, statement))

    def _add_jump(self, jump: Token) -> None:
        around, targets = self._around[jump], _LOOPS | {"switch"} if jump.text == "break" else _LOOPS
        left = [index for index, statement in enumerate(around) if statement.kind in targets]
        for index in left if jump.text in {"return", "goto"} else left[-1:]:
            conditions = filter(None, map(condition_of, around[index + 1 :]))
            self._leaving[around[index]] += [Decision(jump, condition) for condition in conditions]
        if jump.text in {"return", "goto"}:
            self._returns += [Decision(jump, condition) for condition in filter(None, map(condition_of, around))]


def within_expression(token: Token) -> Iterator[Decision]:
    """The operands of `?`, `&&` and `||` that come before it."""
    while token.parent and token.text != "{":
        before, last = token.previous, None
        while before is not token.parent and before.text not in {";", ",", "{", "}", *syntax.ASSIGNMENTS}:
            last = last or (before.previous if before.text in {"?", "&&", "||"} else None)
            before = skip_back(before)
        if last:
            yield Decision(before.next, Span(before.next, last))
        token = token.parent


def is_in_lambda(token: Token, function: Function) -> bool:
    while token.parent and token is not function.body:
        token = token.parent
        head = skip_back(token.previous) if token.previous.text == ")" else token.previous
        if token.text == "{" and head.text == "]":
            return True
    return False
