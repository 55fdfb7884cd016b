"""Writes one instruction for a group of lanes."""

from collections.abc import Callable
from typing import Literal

from porting_kit import machine
from porting_kit.engine import vector_math
from porting_kit.engine.ir import Instruction, Operand
from porting_kit.engine.ir.instructions import BINARY, CASTS
from porting_kit.engine.split import operations
from porting_kit.engine.split.flow import Flow, Unsuited
from porting_kit.engine.split.meetings import Meetings
from porting_kit.engine.split.uniformity import thread_axis
from porting_kit.engine.split.values import Values

_CACHE_LINE, _AHEAD_IN_THE_GRID, _STRIDES_AHEAD = 64, 2048, 6
_OF_TEXTURE = 1, 2, 8  # among the operands of a sample: its handle, shape and channels
_PLAIN_UPDATES = {"add": "add", "sub": "sub", "and": "and", "or": "or", "xor": "xor", "fadd": "fadd"}


class Lanes:
    def __init__(self, flow: Flow, out: Values, in_shared: set[str]) -> None:
        self._flow, self._out, self._shapes, self._in_shared = flow, out, out.shapes, in_shared
        # Where an access will be soon: further on in the grid, a loop's stride or several away, or there is no telling.
        self.reach: Literal["grid", "stride", "strides"] | None = "grid"
        self._meetings = Meetings(out)
        self._used = {name for instruction in flow.instructions for name in instruction.values}
        self._used |= {block.condition for block in flow.blocks.values()}
        self._used |= {value for block in flow.blocks.values() for phi in block.phis for value in phi.incoming.values()}

    def write(self, instruction: Instruction, mask: str) -> None:
        out, (kind, operands) = self._out, self._shapes.signatures[id(instruction)]
        if instruction.result in self._shapes.constants or operations.is_ignored(instruction):
            return
        special = {
            "load": self._load,
            "store": self._store,
            "call": self._call,
            "atomicrmw": self._atomic,
            "alloca": self._local,
        }
        if instruction.operation == "fence":
            out.do(f"fence {instruction.rest}")
        elif instruction.operation in special:
            special[instruction.operation](instruction, kind, operands, mask)
        else:
            stride = self._shapes.of(instruction.result)
            if stride is not None:
                out.scalars[instruction.result] = self._scalar(instruction, kind, operands, first_lane=stride != 0)
            if stride != 0:
                out.vectors[instruction.result] = self._vector(instruction, kind, operands, mask)

    def _scalar(self, instruction: Instruction, kind: str, operands: list[Operand], first_lane: bool) -> str:
        out, given = self._out, [Operand(one.type, self._out.scalar(one)) for one in operands]
        if first_lane and instruction.operation == "zext":
            # The first lane may be idle, with an index just below 0. So count back from the last.
            span = max(0, self._shapes.of(instruction.result) or 0) * (out.width - 1)
            last = out.let(f"zext {given[0].type} {out.let(f'add {given[0]}, {span}')} to {kind}")
            return out.let(f"sub {kind} {last}, {span}")
        operation = "add" if first_lane and "disjoint" in instruction.flags else instruction.operation
        if instruction.operation in {"shl", "lshr", "ashr"}:
            given[1] = Operand(kind, self._out.let(f"and {given[1]}, {int(kind[1:]) - 1}"))
        return self._out.let(_text(instruction, operation, kind, given))

    def _vector(self, instruction: Instruction, kind: str, operands: list[Operand], mask: str) -> str:
        out = self._out
        # These take a scalar where the lanes share a value.
        mixed = {"getelementptr": range(len(operands)), "select": range(1)}.get(instruction.operation, range(0))
        if instruction.operation == "getelementptr" and all(map(out.is_shared, operands)):
            mixed = range(1, len(operands))
        given = [
            Operand(one.type, out.scalar(one))
            if index in mixed and out.is_shared(one)
            else Operand(out.wide(one.type), out.vector(one))
            for index, one in enumerate(operands)
        ]
        if instruction.operation in {"udiv", "sdiv", "urem", "srem"} and not operands[1].value.isdecimal():
            given[1] = Operand(given[1].type, out.choose(mask, kind, given[1].value, f"splat ({kind} 1)"))
        elif instruction.operation in {"shl", "lshr", "ashr"}:
            # As the processor's scalar shifts do, which fibers use.
            given[1] = Operand(given[1].type, out.let(f"and {given[1]}, splat ({kind} {int(kind[1:]) - 1})"))
        return out.let(_text(instruction, instruction.operation, out.wide(kind), given))

    def _local(self, instruction: Instruction, _: str, __: list[Operand], ___: str) -> None:
        out, size = self._out, self._shapes.local_bytes(instruction)
        first = out.scalars[instruction.result] = out.slot(f"[{size * out.width} x i8]", 64)
        out.vectors[instruction.result] = out.let(
            f"getelementptr i8, ptr {first}, {out.wide('i64')} {out.steps('i64', size)}"
        )

    def _counted_from(self, result: str, first: str) -> None:
        out = self._out
        out.scalars[result] = first
        out.vectors[result] = out.let(f"add {out.wide('i32')} {out.splat('i32', first)}, {out.steps('i32')}")

    def _load(self, instruction: Instruction, kind: str, operands: list[Operand], mask: str) -> None:
        out, (address,) = self._out, operands
        if (axis := thread_axis(address.value)) is not None:
            self._counted_from(instruction.result, ("%x", "%y", "%z")[axis])
        elif out.is_shared(address):
            value = out.scalars[instruction.result] = out.let(
                f"load {'volatile ' * bool(instruction.flags)}{kind}, "
                f"ptr {out.scalar(address)}, {instruction.items[-1]}"
            )
            if self._shapes.of(instruction.result) != 0:
                out.vectors[instruction.result] = out.splat(kind, value)
        else:
            name, place = self._access(("load", "gather"), kind, address, instruction)
            out.vectors[instruction.result] = out.let(
                f"call {out.wide(kind)} {name}({place}, {out.mask_type} {mask}, {out.wide(kind)} undef)"
            )

    def _store(self, instruction: Instruction, _: str, operands: list[Operand], mask: str) -> None:
        out, (address, value) = self._out, operands
        if out.is_shared(address) and out.is_shared(value):
            out.do(
                f"store {'volatile ' * bool(instruction.flags)}{value.type} {out.scalar(value)}, "
                f"ptr {out.scalar(address)}, {instruction.items[-1]}"
            )
        elif out.is_shared(address):
            # The last lane's store would be the one that stays.
            last = out.let(f"xor i64 {out.let(f'call i64 @llvm.ctlz.i64(i64 {out.bits(mask)}, i1 true)')}, 63")
            kept = out.let(f"extractelement {out.wide(value.type)} {out.vector(value)}, i64 {last}")
            out.do(f"store {value.type} {kept}, ptr {out.scalar(address)}, {instruction.items[-1]}")
        else:
            name, place = self._access(("store", "scatter"), value.type, address, instruction)
            store = f"call void {name}({out.wide(value.type)} {out.vector(value)}, {place}, {out.mask_type} "
            if "scatter" in name or machine.has_fast_masked_stores():
                out.do(f"{store}{mask})")
                return
            # AVX2's masked store takes tens of cycles on AMD's processors, and most groups need no mask.
            whole, part, done = out.label(), out.label(), out.label()
            out.do(f"br i1 {out.all(mask)}, label {whole}, label {part}")
            for label, lanes in ((whole, "splat (i1 true)"), (part, mask)):
                out.begin(label)
                out.do(f"{store}{lanes})")
                out.do(f"br label {done}")
            out.begin(done)

    def _access(self, names: tuple[str, str], kind: str, address: Operand, instruction: Instruction) -> tuple[str, str]:
        """The intrinsic, and its address and alignment."""
        assert instruction.access
        out, alignment = self._out, min(instruction.access.alignment, self._shapes.types[kind].size)
        if kind == "i1":
            raise Unsuited("it keeps single bits in memory")
        if self._shapes.of(address.value) == self._shapes.types[kind].size:
            if self.reach and not self._is_in_shared(address.value):
                self._prefetch(out.scalar(address), out.width * self._shapes.types[kind].size)
            return f"@llvm.masked.{names[0]}.{out.suffix(kind)}.p0", f"ptr {out.scalar(address)}, i32 {alignment}"
        place = f"{out.wide('ptr')} {out.vector(address)}, i32 {alignment}"
        return f"@llvm.masked.{names[1]}.{out.suffix(kind)}.{out.suffix('ptr')}", place

    def _prefetch(self, address: str, size: int) -> None:
        """A group does too much between its accesses for the processor to run far enough ahead by itself."""
        out, distance = self._out, str(_AHEAD_IN_THE_GRID)
        if self.reach != "grid":
            slot, here = out.slot("i64"), out.let(f"ptrtoint ptr {address} to i64")
            before = out.let(f"freeze i64 {out.let(f'load i64, ptr {slot}')}")
            distance = out.let(f"sub i64 {here}, {before}")
            distance = out.let(f"mul i64 {distance}, {_STRIDES_AHEAD if self.reach == 'strides' else 1}")
            out.do(f"store i64 {here}, ptr {slot}")
        ahead = out.let(f"getelementptr i8, ptr {address}, i64 {distance}")
        for offset in range(0, size, _CACHE_LINE):
            line = out.let(f"getelementptr i8, ptr {ahead}, i64 {offset}")
            out.do(f"call void @llvm.prefetch.p0(ptr {line}, i32 0, i32 2, i32 1)")

    def _atomic(self, instruction: Instruction, kind: str, operands: list[Operand], mask: str) -> None:
        assert instruction.access
        out, (address, value), update = self._out, operands, instruction.access.update
        # One core runs a block, so nothing can come between a load and a store of shared memory.
        plain = _PLAIN_UPDATES.get(update) if self._is_in_shared(address.value) else None

        def one(given: list[Operand]) -> str:
            if not plain:
                return out.let(f"atomicrmw {update} {given[0]}, {given[1]} monotonic")
            old = out.let(f"load {kind}, {given[0]}")
            out.do(f"store {kind} {out.let(f'{plain} {kind} {old}, {given[1].value}')}, {given[0]}")
            return old

        if update == "add" and out.is_shared(address) and instruction.result not in self._used:
            counted = out.choose(mask, kind, out.vector(value), "zeroinitializer")
            total = out.let(f"call {kind} @llvm.vector.reduce.add.{out.suffix(kind)}({out.wide(kind)} {counted})")
            one([Operand("ptr", out.scalar(address)), Operand(kind, total)])
        else:
            self._one_by_one(instruction, kind, operands, mask, one, unrolled=bool(plain))

    def _is_in_shared(self, address: str) -> bool:
        while (step := self._flow.definitions.get(address)) and step.operation == "getelementptr":
            address = step.operand(1).value
        return address in self._in_shared

    def _call(self, instruction: Instruction, kind: str, operands: list[Operand], mask: str) -> None:
        out, callee = self._out, instruction.callee

        def one(given: list[Operand]) -> str:
            text = f"call {kind} {callee}({', '.join(map(str, given))})"
            if kind != "void":
                return out.let(text)
            out.do(text)
            return ""

        if callee == "@pk_lane":
            self._counted_from(instruction.result, "0")
        elif callee in operations.OF_WARPS:
            self._meetings.write(instruction, operands, mask)
        elif callee == "@pk_texture_sample" and all(out.is_shared(operands[index]) for index in _OF_TEXTURE):
            self._sample(operands, mask)
        elif instruction.result and self._shapes.of(instruction.result) == 0:
            out.scalars[instruction.result] = one([Operand(given.type, out.scalar(given)) for given in operands])
        elif name := operations.elementwise(callee):
            # A last flag says whether an edge case is poison, which it must not be for an idle lane.
            listed = (
                "i1 false" if given.type == "i1" else f"{out.wide(kind)} {out.vector(given)}" for given in operands
            )
            out.vectors[instruction.result] = out.let(
                f"call {out.wide(kind)} @llvm.{name}.{out.suffix(kind)}({', '.join(listed)})"
            )
        elif callee.startswith(operations.CLASS_TEST):
            tested, classes = operands
            given = f"{out.wide(tested.type)} {out.vector(tested)}, {classes}"
            name = f"{operations.CLASS_TEST}{out.suffix(tested.type)}"
            out.vectors[instruction.result] = out.let(f"call {out.mask_type} {name}({given})")
        elif callee in vector_math.ROUTINES:
            # An idle lane's value could send the routine down its slow path.
            tame = out.choose(mask, kind, out.vector(operands[0]), "splat (float 1.0)")
            out.vectors[instruction.result] = out.let(
                f"call {out.wide(kind)} {callee}.{out.width}({out.wide(kind)} {tame})"
            )
        else:
            self._one_by_one(instruction, kind, operands, mask, one)

    def _sample(self, operands: list[Operand], mask: str) -> None:
        """With one call for all lanes, which takes an array for each operand that they need not share."""
        out, given = self._out, [f"i64 {self._out.bits(mask)}"]
        for index, operand in enumerate(operands[1:], 1):
            given.append(
                f"{operand.type} {out.scalar(operand)}" if index in _OF_TEXTURE else f"ptr {self._spilled(operand)}"
            )
        first = out.let(f"call i64 @llvm.cttz.i64({given[0]}, i1 true)")
        out.do(f"call void @pk_group_thread(i32 %x, i32 %y, i32 %z, i64 {first})")
        out.do(f"call void @pk_texture_sample_lanes({', '.join(given)})")

    def _spilled(self, given: Operand) -> str:
        out = self._out
        out.do(f"store {out.wide(given.type)} {out.vector(given)}, ptr {(slot := out.slot(out.wide(given.type)))}")
        return slot

    def _one_by_one(
        self,
        instruction: Instruction,
        kind: str,
        operands: list[Operand],
        mask: str,
        one: Callable[[list[Operand]], str],
        unrolled: bool = False,
    ) -> None:
        """A loop over the lanes that are at work, in their order. With all at work, it may be `unrolled`."""
        out = self._out
        varying = [given for given in operands if not out.is_shared(given)]
        if "i1" in (kind, *(given.type for given in varying)):
            raise Unsuited("it passes single bits to a library")
        spilled = {given: self._spilled(given) for given in varying}
        results = out.slot(out.wide(kind)) if instruction.result in self._used - {""} else None

        def serve(lane: str) -> None:
            def own(given: Operand) -> str:
                if given not in spilled:
                    return out.scalar(given)
                place = out.let(f"getelementptr {given.type}, ptr {spilled[given]}, i64 {lane}")
                # Volatile, or LLVM would take each out of its vector, which is slower.
                return out.let(f"load {'volatile ' * lane.isdecimal()}{given.type}, ptr {place}")

            if instruction.operation == "call" and instruction.callee.startswith("@pk_"):
                out.do(f"call void @pk_group_thread(i32 %x, i32 %y, i32 %z, i64 {lane})")
            result = one([Operand(given.type, own(given)) for given in operands])
            if results:
                out.do(f"store {kind} {result}, ptr {out.let(f'getelementptr {kind}, ptr {results}, i64 {lane}')}")

        some, done = out.label(), out.label()
        if unrolled:
            out.do(f"br i1 {out.all(mask)}, label {(whole := out.label())}, label {some}")
            out.begin(whole)
            for number in range(out.width):
                serve(str(number))
        out.do(f"br label {done if unrolled else some}")
        out.begin(some)
        lane, end_turn = out.begin_turns(mask)
        serve(lane)
        end_turn(out.let(f"shl i64 1, {lane}"))
        out.do(f"br label {done}")
        out.begin(done)
        if results:
            out.vectors[instruction.result] = out.let(f"load {out.wide(kind)}, ptr {results}")


def _text(instruction: Instruction, operation: str, kind: str, given: list[Operand]) -> str:
    """With none of its promises about overflow, which an idle lane may break."""
    if operation in CASTS:
        return f"{operation} {given[0]} to {kind}"
    if operation in BINARY or operation in {"icmp", "fcmp"}:
        return f"{operation} {f'{instruction.predicate} '.lstrip()}{given[0]}, {given[1].value}"
    return f"{operation} {f'{instruction.items[0]}, ' * (operation == 'getelementptr')}{', '.join(map(str, given))}"
