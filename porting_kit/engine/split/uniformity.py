"""How each value differs from one lane to the next, and which branches the lanes may take differently."""

from porting_kit.engine.ir import Instruction, Operand, Types, byte_offset, symbols
from porting_kit.engine.split import operations
from porting_kit.engine.split.flow import Block, Flow, Phi, Unsuited

# The step from one lane's value to the next one's: 0 if all have the same, and None if there is no rule.
Stride = int | None

THREAD_INDEX = "@pk_thread_index"
_MOST_LOCAL_BYTES = 16 << 10


def thread_axis(address: str) -> int | None:
    """Which of threadIdx's members is at this constant address."""
    return byte_offset(address) // 4 if THREAD_INDEX in symbols(address) else None


class Uniformity:
    """A group's threads are neighbours in one row of a block, and its first x is a multiple of `width`.

    A stride is taken to hold in spite of overflow. That could be wrong only for an address, and only in an array of
    2 GB or more, which the runtime leaves to fibers.
    """

    def __init__(self, flow: Flow, width: int, types: Types, whole_warp: bool) -> None:
        self.width, self.types, self._flow = width, types, flow
        self.signatures = {id(instruction): operations.signature(instruction) for instruction in flow.instructions}
        is_width = (
            instruction
            for instruction in flow.instructions
            if instruction.operation == "load" and "@pk_warp_size" in instruction.symbols
        )
        self.constants = {instruction.result: str(width) for instruction in is_width if whole_warp}
        self.by_lane: dict[str, list[int]] = {}  # values that depend on nothing else, as `threadIdx.x % 32` may
        self.divergent: set[str] = set()  # blocks, by the branches that end them
        self.blending: set[str] = set()  # blocks at which lanes arrive at different times
        self._left_loops: dict[str, set[str]] = {}  # by a divergent loop's exit, the values that the loop defines
        self._strides: dict[str, Stride] = {}
        self._aligned: set[str] = set()  # the first lane's is a multiple of the width
        self._varying: dict[str, int] = {}  # of a thread's index, shifted and masked: the bits in which lanes differ
        # Every pass can only make a value less regular.
        while True:
            before = dict(self._strides), len(self.divergent)
            for block in flow.blocks.values():
                self._visit(block)
            if before == (self._strides, len(self.divergent)):
                break

    def of(self, value: str) -> Stride:
        return self._strides.get(value, 0)

    def is_thread_index(self, value: str) -> bool:
        """Or a part of one: small, counted up from a multiple of the width."""
        return value in self._aligned and self.of(value) == 1

    def blends(self, block: str, phi: Phi) -> bool:
        """Whether lanes may bring it different values, at different times."""
        values = set(phi.incoming.values())
        return block in self.blending and (len(values) > 1 or not values.isdisjoint(self._left_loops.get(block, ())))

    def local_bytes(self, instruction: Instruction) -> int:
        """What one lane has of a local variable."""
        assert instruction.allocated
        size, alignment = self.types[instruction.allocated[0]].size, instruction.allocated[1]
        if size > _MOST_LOCAL_BYTES:
            raise Unsuited(f"a thread has a local array of more than {_MOST_LOCAL_BYTES >> 10} KB")
        return size + -size % alignment

    def _visit(self, block: Block) -> None:
        for phi in block.phis:
            known = {
                self.of(value) for value in phi.incoming.values() if value in self._strides or not value.startswith("%")
            }
            self._set(phi.result, None if self.blends(block.name, phi) or len(known) > 1 else next(iter(known), 0))
        for instruction in block.body:
            if instruction.result:
                self._set(instruction.result, self._stride(instruction, self.signatures[id(instruction)][1]))
        if self.of(block.condition) != 0 and block.name not in self.divergent:
            self.divergent.add(block.name)
            self.blending.add(join := self._flow.joins[block.name])
            if self._flow.header_of(block.name):
                inside = (self._flow.blocks[name] for name in self._flow.controlled_by(block.name))
                left = self._left_loops.setdefault(join, set())
                for one in inside:
                    left.update((phi.result for phi in one.phis), (instruction.result for instruction in one.body))

    def _set(self, value: str, stride: Stride) -> None:
        self._strides[value] = stride if self._strides.get(value, stride) == stride else None

    def _number(self, given: Operand) -> int | None:
        text = self.constants.get(given.value, given.value)
        return int(text) if text.lstrip("-").isdecimal() else None

    def _stride(self, instruction: Instruction, operands: list[Operand]) -> Stride:
        operation, strides = instruction.operation, [self.of(given.value) for given in operands]
        if (
            operation == "load"
            and (axis := thread_axis(operands[0].value)) is not None
            and instruction.items[0] == "i32"
        ):
            self._aligned |= set() if axis else {instruction.result}
            self._varying |= {} if axis else {instruction.result: self.width - 1}
            return int(axis == 0)
        if THREAD_INDEX in instruction.symbols:
            raise Unsuited("it takes the address of threadIdx")
        if operation == "alloca":
            return self.local_bytes(instruction)
        if operation == "call":
            return self._of_call(instruction, strides)
        is_index = operation == "and" and self._is_index(operands[0].value)
        if is_index and 0 < (kept := self._number(operands[1]) or 0) < self.width:
            self.by_lane[instruction.result] = [lane & kept for lane in range(self.width)]
        if self._varying_bits(instruction, operands) == 0:
            return 0
        if operation == "atomicrmw" or None in strides:
            return None
        known = [stride or 0 for stride in strides]
        if not any(known):
            return 0
        if operation == "getelementptr":
            return known[0] + sum(map(int.__mul__, known[1:], self._steps(instruction.items[0], operands[1:])))
        if operands[0].value in self._aligned and (stride := self._of_aligned(instruction, operands)) is not None:
            self._aligned |= {instruction.result} if stride else set()
            return stride
        return self._of_arithmetic(instruction, operands, known)

    def _is_index(self, value: str) -> bool:
        made = self._flow.definitions.get(value)
        return bool(made and made.operation == "load" and value in self._aligned)

    def _varying_bits(self, instruction: Instruction, operands: list[Operand]) -> int | None:
        """LLVM writes `threadIdx.x / 32 * 16` as a shift by 1 and a mask, and only the second makes it uniform."""
        bits = self._varying.get(operands[0].value) if operands else None
        number = self._number(operands[-1]) if operands[1:] else None
        if bits is None or (instruction.operation != "zext" and number is None):
            return None
        match instruction.operation, number:
            case "zext", _:
                pass
            case "and", int(kept):
                bits &= kept
            case "lshr", int(shift) if 0 <= shift < 32:
                bits >>= shift
            case "shl", int(shift) if 0 <= shift < 32:
                bits <<= shift
            case _:
                return None
        self._varying[instruction.result] = bits
        return bits

    def _of_call(self, instruction: Instruction, strides: list[Stride]) -> Stride:
        if instruction.callee == "@pk_lane":
            self._aligned.add(instruction.result)
            self._varying[instruction.result] = self.width - 1
            return 1
        if instruction.callee in {"@pk_barrier", "@pk_lane_votes"}:
            return 0
        if instruction.callee in operations.MEETINGS:
            return 0 if strides[0] == 0 else None
        return 0 if operations.is_pure(instruction) and all(stride == 0 for stride in strides) else None

    def _steps(self, kind: str, indices: list[Operand]) -> list[int]:
        """The bytes that each index of an address moves it by."""
        steps = [self.types[kind].size]
        for index in indices[1:]:
            shape = self.types[kind]
            kind = shape.parts[int(index.value) if shape.offsets else 0]
            steps.append(self.types[kind].size)
        return steps

    def _of_aligned(self, instruction: Instruction, operands: list[Operand]) -> Stride:
        """As in `threadIdx.x / 32`, `% 32` or `< 32`."""
        if instruction.operation in {"zext", "sext"}:
            return 1
        number, low = self._number(operands[-1]), self.width - 1
        if number is None or (number < 0 and instruction.operation != "and"):
            return None
        match instruction.operation, instruction.predicate:
            case (("lshr" | "ashr"), _) if 1 << number >= self.width:
                return 0
            case (("udiv" | "sdiv"), _) if number and not number & low:
                return 0
            case (("urem" | "srem"), _) if number and not number & low:
                return 1
            case "and", _ if number & low in {0, low}:
                return int(bool(number & low))
            case "icmp", ("ult" | "slt") if not number & low:
                return 0
            case "icmp", ("ugt" | "sgt") if not (number + 1) & low:
                return 0
        return None

    def _of_arithmetic(self, instruction: Instruction, operands: list[Operand], strides: list[int]) -> Stride:
        kind, number = self.signatures[id(instruction)][0], self._number(operands[-1])
        if kind not in {"i32", "i64", "ptr"}:
            return None
        match "add" if "disjoint" in instruction.flags else instruction.operation:
            case "add":
                return strides[0] + strides[1] or None
            case "sub":
                return strides[0] - strides[1] or None
            case "mul" if number:
                return strides[0] * number
            case "shl" if number is not None and 0 <= number < 16:
                return strides[0] << number
            case "zext" | "sext" | "trunc" | "freeze":
                return strides[0]
            case "select" if strides[0] == 0 and strides[1] == strides[2]:
                return strides[1]
        return None
