"""Writes one instruction for a group of lanes."""

from collections.abc import Callable

from porting_kit.engine import vector_math
from porting_kit.engine.ir import Instruction, Operand
from porting_kit.engine.split import operations, thresholds
from porting_kit.engine.split.flow import Flow, Unsuited
from porting_kit.engine.split.meetings import Meetings
from porting_kit.engine.split.memory import Memory
from porting_kit.engine.split.uniformity import thread_axis
from porting_kit.engine.split.values import Values

_OF_FETCH = 2, 8  # among the operands of a sample: its shape and channels
_PLAIN_UPDATES = {"add": "add", "sub": "sub", "and": "and", "or": "or", "xor": "xor", "fadd": "fadd"}
_EXTREMES = {"min": "smin", "max": "smax", "umin": "umin", "umax": "umax"}


class Lanes:
    def __init__(self, flow: Flow, out: Values, in_shared: set[str]) -> None:
        self._flow, self._out, self._shapes = flow, out, out.shapes
        self.memory = Memory(flow, out, in_shared)
        self._meetings = Meetings(out)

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
            if known := self._shapes.by_lane.get(instruction.result):
                out.vectors[instruction.result] = f"<{', '.join(f'{kind} {own}' for own in known)}>"
            elif stride != 0:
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
        return self._out.let(operations.text(instruction, operation, kind, given))

    def _vector(self, instruction: Instruction, kind: str, operands: list[Operand], mask: str) -> str:
        out = self._out
        if instruction.operation == "icmp" and (known := thresholds.mask_of(out, instruction)):
            return known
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
        return out.let(operations.text(instruction, instruction.operation, out.wide(kind), given))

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
            out.vectors[instruction.result] = self.memory.load(kind, address, _alignment(instruction), mask)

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
            self.memory.store(value, address, _alignment(instruction), mask)

    def _atomic(self, instruction: Instruction, kind: str, operands: list[Operand], mask: str) -> None:
        assert instruction.access
        out, (address, value), update = self._out, operands, instruction.access.update
        # One core runs a block, so nothing can come between a load and a store of shared memory.
        plain = _PLAIN_UPDATES.get(update) if self.memory.is_shared(address.value) else None

        def one(given: list[Operand]) -> str:
            if not plain:
                return out.let(f"atomicrmw {update} {given[0]}, {given[1]} monotonic")
            old = out.let(f"load {kind}, {given[0]}")
            out.do(f"store {kind} {out.let(f'{plain} {kind} {old}, {given[1].value}')}, {given[0]}")
            return old

        if update == "add" and out.is_shared(address) and instruction.result not in self._flow.used:
            counted = out.choose(mask, kind, out.vector(value), "zeroinitializer")
            total = out.let(f"call {kind} @llvm.vector.reduce.add.{out.suffix(kind)}({out.wide(kind)} {counted})")
            one([Operand("ptr", out.scalar(address)), Operand(kind, total)])
        elif not plain and out.is_shared(address) and (update in _PLAIN_UPDATES or update in _EXTREMES):
            self._as_one_update(instruction, kind, operands, mask)
        else:
            self._one_by_one(instruction, kind, operands, mask, one, unrolled=bool(plain))

    def _as_one_update(self, instruction: Instruction, kind: str, operands: list[Operand], mask: str) -> None:
        """The lanes update a copy in turn, which one compare-and-swap then stores. The cores contend once a group."""
        assert instruction.access
        out, update, size = self._out, instruction.access.update, self._shapes.types[kind].size
        place, word, copy = out.scalar(operands[0]), f"i{8 * size}", out.slot(kind)

        def one(given: list[Operand]) -> str:
            old, value = out.let(f"load {kind}, ptr {copy}"), given[1].value
            if update in _EXTREMES:
                new = out.let(f"call {kind} @llvm.{_EXTREMES[update]}.{kind}({kind} {old}, {kind} {value})")
            else:
                new = out.let(f"{update} {kind} {old}, {value}")
            out.do(f"store {kind} {new}, ptr {copy}")
            return old

        again, done = out.label(), out.label()
        out.do(f"br label {again}")
        out.begin(again)
        seen = out.let(f"load atomic {word}, ptr {place} monotonic, align {size}")
        out.do(f"store {word} {seen}, ptr {copy}")
        self._one_by_one(instruction, kind, operands, mask, one)
        made = out.let(f"load {word}, ptr {copy}")
        swap = out.let(f"cmpxchg ptr {place}, {word} {seen}, {word} {made} monotonic monotonic")
        out.do(f"br i1 {out.let(f'extractvalue {{ {word}, i1 }} {swap}, 1')}, label {done}, label {again}")
        out.begin(done)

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
        elif callee == "@pk_texture_sample" and all(out.is_shared(operands[index]) for index in _OF_FETCH):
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
        """One call serves the lanes of each texture. It takes an array for each operand that they need not share."""
        out, handles = self._out, self._out.vector(operands[1])
        rest = [
            f"{operand.type} {out.scalar(operand)}" if index in _OF_FETCH else f"ptr {out.spilled(operand)}"
            for index, operand in enumerate(operands[2:], 2)
        ]
        lane, end_turn = out.begin_turns(mask)
        handle = out.let(f"extractelement {out.wide('i64')} {handles}, i64 {lane}")
        same = out.bits(out.both(mask, out.let(f"icmp eq {out.wide('i64')} {handles}, {out.splat('i64', handle)}")))
        out.do(f"call void @pk_group_thread(i32 %x, i32 %y, i32 %z, i64 {lane})")
        out.do(f"call void @pk_texture_sample_lanes(i64 {same}, i64 {handle}, {', '.join(rest)})")
        end_turn(same)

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
        spilled = {given: out.spilled(given) for given in varying}
        results = out.slot(out.wide(kind)) if instruction.result in self._flow.used else None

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


def _alignment(instruction: Instruction) -> int:
    assert instruction.access
    return instruction.access.alignment
