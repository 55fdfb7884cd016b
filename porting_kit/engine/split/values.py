"""The text of a function that is being written, and the scalar and vector forms of the kernel's values in it."""

import itertools
from collections.abc import Callable

from porting_kit.engine.ir import Operand, is_number
from porting_kit.engine.split.uniformity import Uniformity

ALL_LANES = "splat (i1 true)"
_SUFFIXES = {"half": "f16", "float": "f32", "double": "f64", "ptr": "p0"}


class Values:
    """A value that all lanes share has a scalar form, and one with no rule a vector form. One with a stride has both,
    of which the scalar is the first lane's. LLVM drops whichever is not used.
    """

    def __init__(self, shapes: Uniformity) -> None:
        self.shapes, self.width = shapes, shapes.width
        self.slots: list[str] = []
        self.lines: list[str] = []
        self.scalars: dict[str, str] = dict(shapes.constants)
        self.vectors: dict[str, str] = {}
        # By a condition and its value: the lanes that have that value, in any group in which one has.
        self.only_lanes: dict[tuple[str, bool], str] = {}
        self.mask_type = self.wide("i1")
        self._numbers = itertools.count()

    def wide(self, kind: str) -> str:
        return f"<{self.width} x {kind}>"

    def suffix(self, kind: str) -> str:
        """As in the name of an intrinsic."""
        return f"v{self.width}{_SUFFIXES.get(kind, kind)}"

    def label(self) -> str:
        return f"%b{next(self._numbers)}"

    def begin(self, label: str) -> None:
        self.lines.append(f"{label[1:]}:")

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def let(self, text: str) -> str:
        self.do(f"{(name := f'%v{next(self._numbers)}')} = {text}")
        return name

    def slot(self, kind: str, alignment: int = 0) -> str:
        self.slots.append(
            f"  {(name := f'%v{next(self._numbers)}')} = alloca {kind}{f', align {alignment}' * bool(alignment)}"
        )
        return name

    def scalar(self, given: Operand) -> str:
        """The first lane's."""
        if given.value in self.vectors and given.value not in self.scalars:
            return self.let(f"extractelement {self.wide(given.type)} {self.vectors[given.value]}, i64 0")
        return self.scalars.get(given.value, given.value)

    def vector(self, given: Operand) -> str:
        return self.splat(given.type, self.scalar(given)) if self.is_shared(given) else self.vectors[given.value]

    def is_shared(self, given: Operand) -> bool:
        return self.shapes.of(given.value) == 0

    def splat(self, kind: str, scalar: str) -> str:
        if is_number(scalar):
            return f"splat ({kind} {scalar})"
        first = self.let(f"insertelement {self.wide(kind)} poison, {kind} {scalar}, i64 0")
        return self.let(
            f"shufflevector {self.wide(kind)} {first}, {self.wide(kind)} poison, {self.wide('i32')} zeroinitializer"
        )

    def steps(self, kind: str, stride: int = 1) -> str:
        return f"<{', '.join(f'{kind} {lane * stride}' for lane in range(self.width))}>"

    def choose(self, mask: str, kind: str, chosen: str, otherwise: str) -> str:
        return self.let(f"select {self.mask_type} {mask}, {self.wide(kind)} {chosen}, {self.wide(kind)} {otherwise}")

    def both(self, mask: str, condition: str) -> str:
        """Not by `and`, since what an idle lane has computed may be poison."""
        return self.let(f"freeze {self.mask_type} {self.choose(mask, 'i1', condition, 'zeroinitializer')}")

    def bits(self, mask: str) -> str:
        """As an i64."""
        narrow = self.let(f"bitcast {self.mask_type} {mask} to i{self.width}")
        return narrow if self.width == 64 else self.let(f"zext i{self.width} {narrow} to i64")

    def any(self, mask: str) -> str:
        return self.let(f"icmp ne i64 {self.bits(mask)}, 0")

    def all(self, mask: str) -> str:
        return self.let(f"call i1 @llvm.vector.reduce.and.{self.suffix('i1')}({self.mask_type} {mask})")

    def spilled(self, given: Operand) -> str:
        """The address of an array of its lanes."""
        self.do(f"store {self.wide(given.type)} {self.vector(given)}, ptr {(slot := self.slot(self.wide(given.type)))}")
        return slot

    def either(self, condition: str, first: Callable[[], None], second: Callable[[], None]) -> None:
        labels, done = (self.label(), self.label()), self.label()
        self.do(f"br i1 {condition}, label {labels[0]}, label {labels[1]}")
        for label, write in zip(labels, (first, second), strict=True):
            self.begin(label)
            write()
            self.do(f"br label {done}")
        self.begin(done)

    def begin_turns(self, mask: str) -> tuple[str, Callable[[str], None]]:
        """Opens a loop. Returns the first lane not yet served, and what closes it, given the bits of those served."""
        top, done, rest = self.label(), self.label(), self.slot("i64")
        self.do(f"store i64 {self.bits(mask)}, ptr {rest}")
        self.do(f"br label {top}")
        self.begin(top)
        bits = self.let(f"load i64, ptr {rest}")

        def end_turn(served: str) -> None:
            left = self.let(f"xor i64 {bits}, {served}")
            self.do(f"store i64 {left}, ptr {rest}")
            self.do(f"br i1 {self.let(f'icmp ne i64 {left}, 0')}, label {top}, label {done}")
            self.begin(done)

        return self.let(f"call i64 @llvm.cttz.i64(i64 {bits}, i1 true)"), end_turn


class KeptMask:
    """A mask in a variable. Across a cut LLVM would pack it into bits, which AVX2 takes a lane at a time to unpack."""

    def __init__(self, out: Values, opaque: bool) -> None:
        self._out, self._bytes, self._how = out, out.wide("i8"), "volatile " * opaque
        self._slot = out.slot(self._bytes)

    def keep(self, mask: str) -> None:
        spread = self._out.let(f"sext {self._out.mask_type} {mask} to {self._bytes}")
        self._out.do(f"store {self._how}{self._bytes} {spread}, ptr {self._slot}")

    def recall(self) -> str:
        spread = self._out.let(f"load {self._how}{self._bytes}, ptr {self._slot}")
        return self._out.let(f"icmp slt {self._bytes} {spread}, zeroinitializer")
