"""Writes the loads and stores in which each lane has an address of its own."""

from typing import Literal

from porting_kit import machine
from porting_kit.engine.ir import Operand, byte_offset
from porting_kit.engine.split import operations
from porting_kit.engine.split.flow import Flow, Unsuited
from porting_kit.engine.split.values import ALL_LANES, Values

_CACHE_LINE, _AHEAD_IN_THE_GRID, _STRIDES_AHEAD = 64, 2048, 6
_BLOCKS_AHEAD, _FAR = 4, 1 << 20
_OF_ADDRESSES = frozenset({"getelementptr", "add", "sub", "mul", "shl", "or", "zext", "sext", "trunc"})
_FEW_LANES = 4  # a scatter takes as long for one lane as for all


class Memory:
    def __init__(self, flow: Flow, out: Values, in_shared: set[str]) -> None:
        self._flow, self._out, self._shapes, self._in_shared = flow, out, out.shapes, in_shared
        # Where an access will be soon: further on in the grid, a loop's stride or several away, or there is no telling.
        self.reach: Literal["grid", "stride", "strides"] | None = "grid"

    def is_shared(self, address: str) -> bool:
        return self._flow.base_of(address) in self._in_shared

    def load(self, kind: str, address: Operand, alignment: int, mask: str) -> str:
        out, wide = self._out, self._out.wide(kind)
        stride = self._shapes.of(address.value)
        if mask == ALL_LANES and stride and stride != self._size(kind) and abs(stride) < _FAR:
            # Plain loads take a third of a gather's time.
            lanes = "poison"
            for lane in range(out.width):
                place = out.let(f"getelementptr i8, ptr {out.scalar(address)}, i64 {lane * stride}")
                value = out.let(f"load {kind}, ptr {place}, align {min(alignment, self._size(kind))}")
                lanes = out.let(f"insertelement {wide} {lanes}, {kind} {value}, i64 {lane}")
            return lanes
        name, place = self._access(("load", "gather"), kind, address, alignment)
        return out.let(f"call {wide} {name}({place}, {out.mask_type} {mask}, {wide} undef)")

    def store(self, value: Operand, address: Operand, alignment: int, mask: str) -> None:
        out = self._out
        name, place = self._access(("store", "scatter"), value.type, address, alignment)

        def at_once(lanes: str = mask) -> None:
            out.do(f"call void {name}({out.wide(value.type)} {out.vector(value)}, {place}, {out.mask_type} {lanes})")

        def in_turn() -> None:
            values, addresses = out.spilled(value), out.spilled(address)
            lane, end_turn = out.begin_turns(mask)
            own, to = (
                out.let(f"load {kind}, ptr {out.let(f'getelementptr {kind}, ptr {array}, i64 {lane}')}")
                for kind, array in ((value.type, values), ("ptr", addresses))
            )
            out.do(f"store {value.type} {own}, ptr {to}, align {min(alignment, self._size(value.type))}")
            end_turn(out.let(f"shl i64 1, {lane}"))

        if mask == ALL_LANES:
            at_once()
        elif not self._is_contiguous(value.type, address):
            count = out.let(f"call i64 @llvm.ctpop.i64(i64 {out.bits(mask)})")
            out.either(out.let(f"icmp ule i64 {count}, {_FEW_LANES}"), in_turn, at_once)
        elif machine.has_fast_masked_stores():
            at_once()
        else:  # AVX2's masked store takes tens of cycles on AMD's processors, and most groups need no mask
            out.either(out.all(mask), lambda: at_once(ALL_LANES), at_once)

    def _size(self, kind: str) -> int:
        if kind == "i1":
            raise Unsuited("it keeps single bits in memory")
        return self._shapes.types[kind].size

    def _is_contiguous(self, kind: str, address: Operand) -> bool:
        return self._shapes.of(address.value) == self._size(kind)

    def _access(self, names: tuple[str, str], kind: str, address: Operand, alignment: int) -> tuple[str, str]:
        """The intrinsic, and its address and alignment."""
        out, alignment = self._out, min(alignment, self._size(kind))
        if self._is_contiguous(kind, address):
            if self.reach and not self.is_shared(address.value):
                self._prefetch(address, out.width * self._size(kind))
            return f"@llvm.masked.{names[0]}.{out.suffix(kind)}.p0", f"ptr {out.scalar(address)}, i32 {alignment}"
        place = f"{out.wide('ptr')} {out.vector(address)}, i32 {alignment}"
        return f"@llvm.masked.{names[1]}.{out.suffix(kind)}.{out.suffix('ptr')}", place

    def _in_later_block(self, given: Operand, known: dict[str, str | None]) -> str | None:
        """The first lane's value a few blocks further along x, if plain arithmetic shows that it is another."""
        out, made = self._out, self._flow.definitions.get(given.value)
        if given.value in known or not made:
            return known.get(given.value)
        known[given.value] = None
        if made.access and "@pk_block_index" in made.symbols and not byte_offset(made.access.pointer):
            known[given.value] = out.let(f"add {given.type} {out.scalar(given)}, {_BLOCKS_AHEAD}")
        elif made.operation in _OF_ADDRESSES:
            kind, operands = self._shapes.signatures[id(made)]
            if any(later := [self._in_later_block(own, known) for own in operands]):
                moved = [Operand(own.type, new or out.scalar(own)) for own, new in zip(operands, later, strict=True)]
                operation = "add" if "disjoint" in made.flags else made.operation
                known[given.value] = out.let(operations.text(made, operation, kind, moved))
        return known[given.value]

    def _prefetch(self, given: Operand, size: int) -> None:
        """A group does too much between its accesses for the processor to run far enough ahead by itself."""
        out, address = self._out, self._out.scalar(given)
        if self.reach == "grid":
            ahead = self._in_later_block(given, {})
            ahead = ahead or out.let(f"getelementptr i8, ptr {address}, i64 {_AHEAD_IN_THE_GRID}")
        else:
            slot, here = out.slot("i64"), out.let(f"ptrtoint ptr {address} to i64")
            before = out.let(f"freeze i64 {out.let(f'load i64, ptr {slot}')}")
            distance = out.let(f"sub i64 {here}, {before}")
            distance = out.let(f"mul i64 {distance}, {_STRIDES_AHEAD if self.reach == 'strides' else 1}")
            out.do(f"store i64 {here}, ptr {slot}")
            ahead = out.let(f"getelementptr i8, ptr {address}, i64 {distance}")
        for offset in range(0, size, _CACHE_LINE):
            line = out.let(f"getelementptr i8, ptr {ahead}, i64 {offset}")
            out.do(f"call void @llvm.prefetch.p0(ptr {line}, i32 0, i32 2, i32 1)")
