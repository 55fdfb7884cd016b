"""The blocks of a function whose control flow is structured: each branch has a join, and each loop one way out."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from porting_kit.engine import ir

UNDEFINED = frozenset({"undef", "poison"})


class Unsuited(Exception):
    """Why a kernel must run on fibers, for its user to read."""


@dataclass(frozen=True)
class Phi:
    result: str
    type: str
    incoming: dict[str, str]  # by block, without those that give no value


@dataclass
class Block:
    """With a `condition` it has two successors, of which it takes the first if that holds."""

    name: str
    phis: list[Phi] = field(default_factory=list)
    body: list[ir.Instruction] = field(default_factory=list)
    condition: str = ""
    successors: list[str] = field(default_factory=list)


class Flow:
    """In the order of `blocks`, only the edges that close loops go back. `latches` are by their loops' headers."""

    def __init__(self, function: ir.Function) -> None:
        by_name = {block.name: block for block in _read(function)}
        self.latches: dict[str, str] = {}
        self.blocks = {name: by_name[name] for name in self._ordered(by_name)}
        self._rank = {name: rank for rank, name in enumerate(self.blocks)}
        self.joins: dict[str, str] = {}
        for name in reversed(self.blocks):
            if ahead := self.forward(name):
                self.joins[name] = self._meet(ahead[0], ahead[-1])
        self.instructions = [instruction for block in self.blocks.values() for instruction in block.body]
        self.definitions = {instruction.result: instruction for instruction in self.instructions}
        self.used = {name for instruction in self.instructions for name in instruction.values}
        self.used |= {block.condition for block in self.blocks.values()}
        self.used |= {value for block in self.blocks.values() for phi in block.phis for value in phi.incoming.values()}
        self.used.discard("")

    def forward(self, name: str) -> list[str]:
        return [successor for successor in self.blocks[name].successors if self.latches.get(successor) != name]

    def header_of(self, name: str) -> str | None:
        """If `name` closes a loop."""
        return next(
            (successor for successor in self.blocks[name].successors if self.latches.get(successor) == name), None
        )

    def between(self, starts: list[str], stop: str) -> set[str]:
        found = set(starts) - {stop}
        for name in (pending := list(found)):
            fresh = set(self.forward(name)) - found - {stop}
            found |= fresh
            pending += fresh
        return found

    def controlled_by(self, name: str) -> set[str]:
        """The blocks that the branch at the end of `name` decides on."""
        header = self.header_of(name)
        return self.between([header] if header else self.forward(name), self.joins[name])

    def base_of(self, address: str) -> str:
        while (step := self.definitions.get(address)) and step.operation == "getelementptr":
            address = step.operand(1).value
        return address

    def _ordered(self, blocks: dict[str, Block]) -> list[str]:
        first = next(iter(blocks))
        done: dict[str, None] = {}
        path = {first: iter(blocks[first].successors)}
        while path:
            name = next(reversed(path))
            if (successor := next(path[name], None)) is None:
                done[name] = None
                del path[name]
            elif successor in path:
                if self.latches.setdefault(successor, name) != name or len(set(blocks[name].successors)) != 2:
                    raise Unsuited("it has a loop with no single exit")
            elif successor not in done:
                path[successor] = iter(blocks[successor].successors)
        return list(reversed(done))

    def _meet(self, one: str, other: str) -> str:
        while one != other:
            one, other = sorted((one, other), key=self._rank.__getitem__)
            if one not in self.joins:
                raise Unsuited("its branches do not reconverge")
            one = self.joins[one]
        return one


def _read(function: ir.Function) -> Iterator[Block]:
    block = Block("%0")  # the one parameter has a name, so the entry is the first to be numbered
    for index, instruction in enumerate(function.body):
        if instruction.operation == "label":
            yield from [block] if index else []
            block = Block(instruction.result)
        elif instruction.operation == "phi":
            kind, incoming = instruction.incoming
            known = {source: value for source, value in incoming.items() if value not in UNDEFINED}
            block.phis.append(Phi(instruction.result, kind, known))
        elif instruction.operation == "br":
            block.successors = instruction.targets
            block.condition = instruction.operand(0).value if block.successors[1:] else ""
        elif instruction.operation != "ret" and not instruction.is_debug_record:
            block.body.append(instruction)
    yield block
