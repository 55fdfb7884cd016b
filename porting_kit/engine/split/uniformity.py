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
        self.signatures = {id(each): operations.signature(each) for each in flow.instructions}
        is_width = (each for each in flow.instructions if each.operation == "load" and "@pk_warp_size" in each.symbols)
        self.constants = {each.result: str(width) for each in is_width if whole_warp}
        self.divergent: set[str] = set()  # blocks, by the branches that end them
        self.blending: set[str] = set()  # blocks at which lanes arrive at different times
        self._left_loops: dict[str, set[str]] = {}  # by a divergent loop's exit, the values that the loop defines
        self._strides: dict[str, Stride] = {}
        self._aligned: set[str] = set()  # the first lane's is a multiple of the width
        # Every pass can only make a value less regular.
        while True:
            before = dict(self._strides), len(self.divergent)
            for block in flow.blocks.values():
                self._visit(block)
            if before == (self._strides, len(self.divergent)):
                break

    def of(self, value: str) -> Stride:
        return self._strides.get(value, 0)

    def blends(self, block: str, phi: Phi) -> bool:
        """Whether lanes may bring it different values, at different times."""
        values = set(phi.incoming.values())
        return block in self.blending and (len(values) > 1 or not values.isdisjoint(self._left_loops.get(block, ())))

    def local_bytes(self, each: Instruction) -> int:
        """What one lane has of a local variable."""
        assert each.allocated
        size, alignment = self.types[each.allocated[0]].size, each.allocated[1]
        if size > _MOST_LOCAL_BYTES:
            raise Unsuited(f"a thread has a local array of more than {_MOST_LOCAL_BYTES >> 10} KB")
        return size + -size % alignment

    def _visit(self, block: Block) -> None:
        for phi in block.phis:
            known = {
                self.of(each) for each in phi.incoming.values() if each in self._strides or not each.startswith("%")
            }
            self._set(phi.result, None if self.blends(block.name, phi) or len(known) > 1 else next(iter(known), 0))
        for each in block.body:
            if each.result:
                self._set(each.result, self._stride(each, self.signatures[id(each)][1]))
        if self.of(block.condition) != 0 and block.name not in self.divergent:
            self.divergent.add(block.name)
            self.blending.add(join := self._flow.joins[block.name])
            if self._flow.header_of(block.name):
                inside = (self._flow.blocks[name] for name in self._flow.controlled_by(block.name))
                left = self._left_loops.setdefault(join, set())
                for one in inside:
                    left.update((each.result for each in one.phis), (each.result for each in one.body))

    def _set(self, value: str, stride: Stride) -> None:
        self._strides[value] = stride if self._strides.get(value, stride) == stride else None

    def _number(self, given: Operand) -> int | None:
        text = self.constants.get(given.value, given.value)
        return int(text) if text.lstrip("-").isdecimal() else None

    def _stride(self, each: Instruction, operands: list[Operand]) -> Stride:
        operation, strides = each.operation, [self.of(given.value) for given in operands]
        if operation == "load" and (axis := thread_axis(operands[0].value)) is not None and each.items[0] == "i32":
            self._aligned |= set() if axis else {each.result}
            return int(axis == 0)
        if THREAD_INDEX in each.symbols:
            raise Unsuited("it takes the address of threadIdx")
        if operation == "alloca":
            return self.local_bytes(each)
        if operation == "call":
            return self._of_call(each, strides)
        if operation == "atomicrmw" or None in strides:
            return None
        known = [stride or 0 for stride in strides]
        if not any(known):
            return 0
        if operation == "getelementptr":
            return known[0] + sum(map(int.__mul__, known[1:], self._steps(each.items[0], operands[1:])))
        if operands[0].value in self._aligned and (stride := self._of_aligned(each, operands)) is not None:
            self._aligned |= {each.result} if stride else set()
            return stride
        return self._of_arithmetic(each, operands, known)

    def _of_call(self, each: Instruction, strides: list[Stride]) -> Stride:
        if each.callee == "@pk_lane":
            self._aligned.add(each.result)
            return 1
        if each.callee in {"@pk_barrier", "@pk_lane_votes"}:
            return 0
        if each.callee in operations.MEETINGS:
            return 0 if strides[0] == 0 else None
        return 0 if operations.is_pure(each) and all(stride == 0 for stride in strides) else None

    def _steps(self, kind: str, indices: list[Operand]) -> list[int]:
        """The bytes that each index of an address moves it by."""
        steps = [self.types[kind].size]
        for index in indices[1:]:
            shape = self.types[kind]
            kind = shape.parts[int(index.value) if shape.offsets else 0]
            steps.append(self.types[kind].size)
        return steps

    def _of_aligned(self, each: Instruction, operands: list[Operand]) -> Stride:
        """As in `threadIdx.x / 32`, `% 32` or `< 32`."""
        if each.operation in {"zext", "sext"}:
            return 1
        number, low = self._number(operands[-1]), self.width - 1
        if number is None or (number < 0 and each.operation != "and"):
            return None
        match each.operation, each.predicate:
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

    def _of_arithmetic(self, each: Instruction, operands: list[Operand], strides: list[int]) -> Stride:
        kind, number = self.signatures[id(each)][0], self._number(operands[-1])
        if kind not in {"i32", "i64", "ptr"}:
            return None
        match "add" if "disjoint" in each.flags else each.operation:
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
