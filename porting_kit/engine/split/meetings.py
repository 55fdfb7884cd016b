"""Writes what the lanes of a warp do together: they meet, vote, and read what the others brought."""

from porting_kit import machine
from porting_kit.engine.ir import Instruction, Operand
from porting_kit.engine.split.values import Values

# By the lanes in one of the processor's registers.
_PERMUTATIONS = {16: "@llvm.x86.avx512.permvar.si.512", 8: "@llvm.x86.avx2.permd"}


class Meetings:
    """A value is kept as two halves, so that LLVM drops the high one for anything of 32 bits."""

    def __init__(self, out: Values) -> None:
        self._out, self._words = out, out.wide("i32")
        # What the last meeting left. Lanes that met have the same party, and one that did not come has -1.
        self._halves = out.slot(self._words), out.slot(self._words)
        self._parties, self._votes = out.slot(self._words), out.slot("i64")

    def write(self, instruction: Instruction, operands: list[Operand], mask: str) -> None:
        out = self._out
        if instruction.callee == "@pk_lane_votes":
            out.scalars[instruction.result] = out.let(f"load i64, ptr {self._votes}")
        elif instruction.callee == "@pk_lane_value":
            out.vectors[instruction.result] = self._brought_by(out.vector(operands[0]), mask)
        else:
            met = out.vectors[instruction.result] = self._meet(operands[0], operands[1], mask)
            out.scalars[instruction.result] = out.let(f"extractelement {out.wide('i64')} {met}, i64 0")

    def _meet(self, key: Operand, brought: Operand, mask: str) -> str:
        out, wide, words = self._out, self._out.wide("i64"), self._words
        value = out.vector(brought)
        for slot, half in zip(self._halves, (value, out.let(f"lshr {wide} {value}, splat (i64 32)")), strict=True):
            out.do(f"store {words} {out.let(f'trunc {wide} {half} to {words}')}, ptr {slot}")
        votes = out.bits(out.both(mask, out.let(f"icmp ne {wide} {value}, zeroinitializer")))
        out.do(f"store i64 {votes}, ptr {self._votes}")
        if out.is_shared(key):
            out.do(f"store {words} {out.choose(mask, 'i32', 'zeroinitializer', 'splat (i32 -1)')}, ptr {self._parties}")
            return out.splat("i64", out.bits(mask))
        return self._with_the_same(out.vector(key), mask)

    def _with_the_same(self, keys: str, mask: str) -> str:
        """For each lane, those at work that gave its key. Whether the key names just those is its caller's to check."""
        out, wide, words = self._out, self._out.wide("i64"), self._words
        found = out.slot(wide)
        out.do(f"store {wide} zeroinitializer, ptr {found}")
        out.do(f"store {words} splat (i32 -1), ptr {self._parties}")
        lane, end_turn = out.begin_turns(mask)
        first = out.splat("i64", out.let(f"extractelement {wide} {keys}, i64 {lane}"))
        same = out.both(mask, out.let(f"icmp eq {wide} {keys}, {first}"))
        met = out.choose(same, "i64", out.splat("i64", out.bits(same)), out.let(f"load {wide}, ptr {found}"))
        out.do(f"store {wide} {met}, ptr {found}")
        party = out.splat("i32", out.let(f"trunc i64 {lane} to i32"))
        parties = out.choose(same, "i32", party, out.let(f"load {words}, ptr {self._parties}"))
        out.do(f"store {words} {parties}, ptr {self._parties}")
        end_turn(out.bits(same))
        return met

    def _brought_by(self, lanes: str, mask: str) -> str:
        """As on fibers, a lane that was not met gives the fill."""
        out, wide, words = self._out, self._out.wide("i64"), self._words
        lanes = out.let(f"freeze {words} {lanes}")
        parties = out.let(f"load {words}, ptr {self._parties}")
        exists = out.both(mask, out.let(f"icmp ult {words} {lanes}, splat (i32 {out.width})"))
        came = out.both(exists, out.let(f"icmp eq {words} {self._permuted(parties, lanes)}, {parties}"))
        fill = out.let(f"zext i8 {out.let('load i8, ptr @pk_scratch_fill')} to i32")
        otherwise = out.splat("i32", out.let(f"mul i32 {fill}, {0x01010101}"))
        halves = (self._permuted(out.let(f"load {words}, ptr {slot}"), lanes) for slot in self._halves)
        low, high = (out.let(f"zext {words} {out.choose(came, 'i32', half, otherwise)} to {wide}") for half in halves)
        return out.let(f"or disjoint {wide} {low}, {out.let(f'shl {wide} {high}, splat (i64 32)')}")

    def _permuted(self, values: str, lanes: str) -> str:
        """Each lane's is that of the lane it names, counted modulo the width."""
        out, words, native = self._out, self._words, machine.vector_abi()[1]
        values, lanes = (
            out.let(f"freeze {words} {values}"),
            out.let(f"and {words} {lanes}, splat (i32 {out.width - 1})"),
        )
        if native not in _PERMUTATIONS:
            out.do(f"store {words} {values}, ptr {(slot := out.slot(words))}")
            places = f"{out.wide('ptr')} {out.let(f'getelementptr i32, ptr {slot}, {words} {lanes}')}, i32 4"
            name = f"@llvm.masked.gather.{out.suffix('i32')}.{out.suffix('ptr')}"
            return out.let(f"call {words} {name}({places}, {out.mask_type} splat (i1 true), {words} undef)")
        part, whole, starts = f"<{native} x i32>", "poison", range(0, out.width, native)
        narrow, broad = f"v{native}i32", out.suffix("i32")

        def pieces(vector: str) -> list[str]:
            name = f"@llvm.vector.extract.{narrow}.{broad}"
            return [out.let(f"call {part} {name}({words} {vector}, i64 {start})") for start in starts]

        sources = pieces(values)
        for start, wanted in zip(starts, pieces(lanes), strict=True):
            result, *later = (
                out.let(f"call {part} {_PERMUTATIONS[native]}({part} {own}, {part} {wanted})") for own in sources
            )
            for first, permuted in zip(starts[1:], later, strict=True):
                is_there = out.let(f"icmp sge {part} {wanted}, splat (i32 {first})")
                result = out.let(f"select <{native} x i1> {is_there}, {part} {permuted}, {part} {result}")
            name = f"@llvm.vector.insert.{broad}.{narrow}"
            whole = out.let(f"call {words} {name}({words} {whole}, {part} {result}, i64 {start})")
        return whole
