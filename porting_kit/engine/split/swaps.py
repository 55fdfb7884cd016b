"""Moves each compare-and-swap, with any loop that retries it, into a function that the lanes call in turn.

In step, all lanes but one would fail in each round.
"""

from collections.abc import Iterator

from porting_kit.engine import ir
from porting_kit.engine.split import operations, retries
from porting_kit.engine.split.flow import Flow, Unsuited
from porting_kit.engine.split.retries import SWAP

DEFINITIONS = "".join(
    f"""define internal {kind} {SWAP}.{kind}(ptr %place, {kind} %expected, {kind} %new) nounwind {{
  %pair = cmpxchg ptr %place, {kind} %expected, {kind} %new seq_cst seq_cst
  %old = extractvalue {{ {kind}, i1 }} %pair, 0
  ret {kind} %old
}}
"""
    for kind in ("i8", "i16", "i32", "i64")
)


def outlined(function: ir.Function, kernel: int) -> tuple[Flow, list[str]]:
    """The rest of the function, and the lines that define the new ones. `kernel` is in their names."""
    flow, lines = Flow(function := _with_calls(function)), list[str]()
    for number, header in enumerate([own for own in flow.latches if retries.only_retries(flow, own)]):
        loop = _Loop(function, flow, header, f"{retries.LOOP}.{kernel}.{number}")
        lines += loop.definition()
        flow = Flow(function := function.with_body(loop.around()))
    return flow, lines


def _with_calls(function: ir.Function) -> ir.Function:
    """In place of each cmpxchg, whose pair of results has no vector form."""
    swaps = {own.result: own for own in function.body if own.operation == "cmpxchg"}

    def rewritten(own: ir.Instruction) -> ir.Instruction:
        if own.operation == "cmpxchg":
            address, expected, new = map(own.operand, range(3))
            if f"{SWAP}.{new.type}(" not in DEFINITIONS:
                raise Unsuited("it has a compare-and-swap of an unusual type")
            return ir.code(f"{own.result} = call {new.type} {SWAP}.{new.type}({address}, {expected}, {new})")[0]
        if not (swap := next((swaps[value] for value in own.values if value in swaps), None)):
            return own
        if own.operation != "extractvalue":
            raise Unsuited("it handles a struct or a vector as one value")
        old = f"{swap.operand(1).type} {swap.result}"
        part = f"freeze {old}" if own.items[-1] == "0" else f"icmp eq {old}, {swap.operand(1).value}"
        return ir.code(f"{own.result} = {part}")[0]

    return function.with_body(map(rewritten, function.body)) if swaps else function


class _Loop:
    def __init__(self, function: ir.Function, flow: Flow, header: str, symbol: str) -> None:
        self._flow, self._header, self._symbol, self._latch = flow, header, symbol, flow.latches[header]
        names, block, self._placed = flow.controlled_by(self._latch), "", list[tuple[bool, ir.Instruction]]()
        for own in function.body:
            block = own.result if own.operation == "label" else block
            self._placed += [] if own.is_debug_record else [(block in names, own)]
        self._body = [own for is_inside, own in self._placed if is_inside and not operations.is_ignored(own)]
        if not all(operations.is_pure(own) or own.callee.startswith(SWAP) for own in self._body if own.callee):
            raise Unsuited("it calls the runtime in a compare-and-swap loop")
        self._phis = flow.blocks[header].phis
        defined = {own.result for own in self._body if own.operation != "label"}
        outside = [own for is_inside, own in self._placed if not is_inside]
        results = defined & {value for own in outside for value in own.values}
        if len(results) > 1:
            raise Unsuited("its compare-and-swap loop has several results")
        self._result = next(map(self._typed, results), None)
        used = [phi.incoming.get(self._latch, "") for phi in self._phis]
        used += [value for own in self._body if own.result not in self._first for value in own.values]
        known = {own.result for own in outside if own.operation != "label"} - {""}
        known |= {parameter.name for parameter in function.parameters}
        self._inputs = [self._typed(value) for value in dict.fromkeys(used) if value in known]
        self._inputs += [ir.Operand(phi.type, self._first[phi.result]) for phi in self._phis]

    @property
    def _first(self) -> dict[str, str]:
        """By the header's phis, the names of the values that they start with."""
        return {phi.result: f"%{self._symbol[1:]}.first.{at}" for at, phi in enumerate(self._phis)}

    def _typed(self, value: str) -> ir.Operand:
        phis = (phi.type for block in self._flow.blocks.values() for phi in block.phis if phi.result == value)
        made = self._flow.definitions.get(value)
        return ir.Operand(operations.signature(made)[0] if made else next(phis, "ptr"), value)

    def _call(self) -> str:
        return f"{self._result.type if self._result else 'void'} {self._symbol}({', '.join(map(str, self._inputs))})"

    def definition(self) -> list[str]:
        lines = [f"define internal {self._call()} nounwind {{", "pk.entry:", f"  br label {self._header}"]
        for own in self._body:
            if phi := next((phi for phi in self._phis if phi.result == own.result), None):
                again = f"[ {phi.incoming.get(self._latch, 'undef')}, {self._latch} ]"
                lines.append(f"  {phi.result} = phi {phi.type} [ {self._first[phi.result]}, %pk.entry ], {again}")
            else:
                lines.append(_bare(own))
        lines += [f"{self._flow.joins[self._latch][1:]}:", f"  ret {self._result or 'void'}", "}"]
        # LLVM wants numbered values in order.
        names = {name: f"%pk.{name[1:]}" for line in lines for name in ir.values(line) if name[1:].isdecimal()}
        return [f"pk.{line}" if line[0].isdecimal() else ir.renamed(line, names) for line in lines]

    def around(self) -> Iterator[ir.Instruction]:
        """The function's body with the call. The header and the latch stay, since other blocks name them."""
        for is_inside, own in self._placed:
            if not is_inside:
                yield own
            elif own.result == self._header:
                yield own
                for phi in self._phis:
                    ways = {**phi.incoming, self._latch: "undef"}
                    listed = ", ".join(f"[ {value}, {origin} ]" for origin, value in ways.items())
                    yield from ir.code(f"{self._first[phi.result]} = phi {phi.type} {listed}")
                if self._latch != self._header:
                    yield from (*ir.code(f"br label {self._latch}"), ir.Instruction.read(f"{self._latch[1:]}:"))
                call = f"{self._result.value} = call" if self._result else "call"
                yield from ir.code(f"{call} {self._call()}", f"br label {self._flow.joins[self._latch]}")


def _bare(instruction: ir.Instruction) -> str:
    """Without its metadata and attributes, whose numbers are those of another module."""
    text = instruction.text.removesuffix(instruction.notes)
    return text[: text.rindex(")") + 1] if instruction.callee else text
