"""Finds the first launch, or the first stretch between two, whose inputs agree and whose outputs do not."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from porting_kit.backends.stepping import Stepper, Stop
from porting_kit.compare import numbers
from porting_kit.compare.elements import element_of
from porting_kit.compare.tolerance import Tolerance
from porting_kit.diagnose.diagnosis import Cause, Diagnosis
from porting_kit.recording.journal import Bytes, Run
from porting_kit.recording.kernel_names import is_named_by_line, template_of
from porting_kit.recording.layout import DeviceCode
from porting_kit.source.parse import Parsed
from porting_kit.verdict.failures import failure
from porting_kit.verdict.reference import ExpectedBuffer, Reference

# Rounding grows by less than this from one launch to the next, and has been there for a few.
_JUMP, _FEWEST_TO_GROW = 20, 3
_MOST_POINTS = 400
_AFTERWARDS = 20  # launches that are followed past the first wrong one, for the plot


@dataclass(frozen=True)
class Wrong:
    """`offset` is of the value's first byte. `allocations` are the original's and the port's."""

    buffer: str
    element: int
    text: str
    allocations: tuple[int, int]
    offset: int


class Search:
    def __init__(
        self,
        parsed: Parsed,
        code: DeviceCode,
        reference: Reference,
        port: Run,
        pairs: dict[int, int],
        tolerance: Tolerance,
    ) -> None:
        self._parsed, self._code, self._reference, self._port, self._tolerance = (
            parsed,
            code,
            reference,
            port,
            tolerance,
        )
        self._pairs = pairs
        self._partners = {theirs: ours for ours, theirs in self._pairs.items()}
        self._errors: dict[int, float] = {}  # by buffer, as it stands
        self._history: list[float] = []  # by launch
        self.wrong: Wrong | None = None

    def run(self, original: Stepper, port: Stepper) -> Diagnosis:
        found: Diagnosis | None = None
        for number in (launch for launch in itertools.count(1) for _ in ("before", "after")):
            ours, theirs = original.wait(), port.wait()
            if not ours or not theirs:
                found = found or _at_the_end(number, ours, theirs, port)
                break
            changed = ours.changed | {
                self._partners[allocation] for allocation in theirs.changed if allocation in self._partners
            }
            wrong = [self._compare(allocation, original, port) for allocation in sorted(changed & self._pairs.keys())]
            if ours.after:
                self._history.append(max(self._errors.values(), default=0.0))
            if not found and (first := next(filter(None, wrong), None)):
                self.wrong, found = first, self._explain(number, ours, theirs, first)
            if found and found.launch and number > found.launch + _AFTERWARDS:
                break
            original.go_on()
            port.go_on()
        assert found
        step = -(-len(self._history) // _MOST_POINTS) or 1
        errors = ((start + 1, max(self._history[start : start + step])) for start in range(0, len(self._history), step))
        return replace(found, errors=tuple(errors))

    def _compare(self, index: int, original: Stepper, port: Stepper) -> Wrong | None:
        buffer, theirs = self._reference.buffers[index], self._pairs[index]
        want, got = original.contents(index), port.contents(theirs)
        self._errors[index] = 0.0
        is_unordered = buffer.last.multiset or any(baseline.unordered for baseline in buffer.last.baselines)
        skipped = is_unordered or buffer.last.times or self._tolerance.skips(buffer.allocation)
        if skipped or want is None or got is None or len(want) != len(got) or numbers.same_bits(want, got):
            return None
        return min(
            filter(None, (self._compare_leaf(index, leaf, want, got) for leaf in range(len(buffer.element.leaves)))),
            key=lambda wrong: wrong.offset,
            default=None,
        )

    def _compare_leaf(self, index: int, number: int, want: Bytes, got: Bytes) -> Wrong | None:
        buffer, theirs = self._reference.buffers[index], self._pairs[index]
        element, leaf = buffer.element, buffer.element.leaves[number]
        expected, actual = element.view(want, leaf), element.view(got, leaf)
        if leaf.pointee or not expected.size:
            return None
        baseline = numbers.Baseline(expected, _unset(buffer, self._reference.run, expected))
        scale = numbers.scale_of(expected.astype(np.float64), baseline.set_aside) or 1.0
        errors = numbers.measure(baseline, actual, self._between_launches(buffer, number, scale))
        if errors.changed:
            self._errors[index] = max(self._errors[index], errors.max_abs / scale)
        if errors.first is None:
            return None
        row, *within = errors.first
        name, value = buffer.allocation.name, actual[errors.first]
        is_fill = set(value.tobytes()) == {self._port.allocations[theirs].fill}
        text = f"{name}[{row}]{leaf.field(within)} {'is not written' if is_fill else f'is {value!s}'}"
        text += (
            f" where the original has {expected[errors.first]!s} ({errors.wrong} of {errors.compared} values differ)"
        )
        offset = row * element.size + leaf.offset + int(np.dot(within, leaf.strides))
        return Wrong(name, row, text, (index, theirs), offset)

    def _between_launches(self, buffer: ExpectedBuffer, leaf: int, scale: float) -> Tolerance:
        """Noise is known only of the last contents. Before that, a typical value's share stands in for it."""
        last, tolerance = buffer.last.baselines[leaf], self._tolerance
        if tolerance.atol is not None or last.noise is None or last.values.dtype.kind != "f":
            return tolerance
        return replace(
            tolerance, atol=max(tolerance.relative(last.values.itemsize) * scale, float(np.median(last.noise)))
        )

    def _explain(self, number: int, ours: Stop, theirs: Stop, wrong: Wrong) -> Diagnosis:
        def told(cause: Cause, text: str, departure: str = "") -> Diagnosis:
            place = number, ours.kernel, wrong.buffer, wrong.element
            return Diagnosis(text, cause, *place, port_kernel=theirs.kernel, departure=departure)

        launch = f"launch {number}, of {ours.kernel}"
        if not ours.after:
            since = f"All agreed after launch {number - 1}. A" if number > 1 else "A"
            return told("copy", f"{since} copy, a fill or the host makes it wrong before {launch}: {wrong.text}")
        if self._are_others(ours.kernel, theirs.kernel):
            return told(
                "other-kernel",
                f"Launch {number} is of {theirs.kernel} in the port, and of {ours.kernel} in the original. "
                f"After it, {wrong.text}",
            )
        if shape := _other_shape(ours.shape, theirs.shape):
            return told("shape", f"The port makes {launch}, with {shape}. After it, {wrong.text}", shape)
        if argument := self._other_argument(ours, theirs):
            return told("argument", f"The port makes {launch}, with {argument}. After it, {wrong.text}", argument)
        *earlier, now = self._history
        rounded = [error for error in earlier if error]
        if len(rounded) >= _FEWEST_TO_GROW and now <= _JUMP * max(rounded[-_AFTERWARDS:]):
            start = earlier.index(rounded[0]) + 1
            return told(
                "rounding",
                f"No launch makes a jump. Rounding grows from launch {start}, "
                f"and passes the tolerance at {launch}: {wrong.text}",
            )
        return told("kernel", f"The inputs of {launch}, agree, and its outputs do not: {wrong.text}")

    def _are_others(self, ours: str, theirs: str) -> bool:
        """A kernel that only has another name, or is a lambda named by its line, may be the port of the original's."""
        ours, theirs = template_of(ours), template_of(theirs)
        in_original, in_port = (
            {template_of(name) for name in run.launched} for run in (self._reference.run, self._port)
        )
        return ours != theirs and not is_named_by_line(theirs) and (ours in in_port or theirs in in_original)

    def _other_argument(self, ours: Stop, theirs: Stop) -> str | None:
        namesakes = self._parsed.functions_named.get(template_of(ours.kernel), [])
        names = next(
            (namesake.parameters for namesake in namesakes if len(namesake.parameters) == len(ours.arguments)), ()
        )
        bare = template_of(ours.kernel)
        signatures = [
            types for name, types in self._code.kernels.items() if name == bare or f"{len(bare)}{bare}" in name
        ]
        for index, (want, got) in enumerate(zip(ours.arguments, theirs.arguments, strict=False)):
            types = {signature[index] for signature in signatures if len(signature) == len(ours.arguments)}
            key = types.pop() if len(types) == 1 else None
            one, other = (
                self._value(want, key, self._reference.run, {}),
                self._value(got, key, self._port, self._partners),
            )
            if one and other and one != other and len(ours.arguments) == len(theirs.arguments):
                name = names[index].name.text if names else f"argument {index + 1}"
                return f"{other} for {name}, where the original has {one}"
        return None

    def _value(self, argument: str, type_key: str | None, run: Run, partners: dict[int, int]) -> str | None:
        """In the original's terms. None for what cannot be compared: a host address, or a struct's padding."""
        if argument.startswith("@"):
            allocation, offset = map(int, argument[1:].split("+"))
            owner = (
                self._reference.run.allocations[partners[allocation]]
                if allocation in partners
                else run.allocations[allocation]
            )
            return owner.name + f" + {offset} bytes" * bool(offset)
        data = np.frombuffer(bytes.fromhex(argument), np.uint8)
        if type_key is None or (element := element_of(self._code, type_key)).size != len(data):
            return None
        values = [str(value) for leaf in element.leaves if not leaf.pointee for value in element.view(data, leaf).flat]
        return values[0] if len(values) == 1 else f"{{{', '.join(values[:16])}}}" if values else None


def _unset(buffer: ExpectedBuffer, run: Run, values: numbers.Array) -> numbers.Mask | None:
    """What holds a fill now. Small integers may do so by chance, and are then passed over."""
    fills = [fill for fill in (buffer.allocation.fill, run.conditions.host_fill) if fill is not None]
    patterns = [int.from_bytes(bytes([fill]) * values.itemsize, "little") for fill in fills]
    bits = numbers.bits(values)
    unset: numbers.Mask = np.logical_or.reduce([bits == pattern for pattern in patterns])
    return unset if unset.any() else None


def _other_shape(ours: tuple[int, ...], theirs: tuple[int, ...]) -> str | None:
    if not theirs:
        return None

    def text(extent: tuple[int, ...]) -> str:
        return "x".join(map(str, extent)).removesuffix("x1").removesuffix("x1")

    if ours[:3] != theirs[:3]:
        return f"a grid of {text(theirs[:3])} blocks where the original has {text(ours[:3])}"
    # A SYCL port may launch a block as one row.
    if theirs[3:] not in {ours[3:], (int(np.prod(ours[3:])), 1, 1)}:
        return f"blocks of {text(theirs[3:])} threads where the original has {text(ours[3:])}"
    return None


def _at_the_end(number: int, ours: Stop | None, theirs: Stop | None, port: Stepper) -> Diagnosis:
    if theirs:
        return Diagnosis(
            f"The port makes a launch {number}, of {theirs.kernel}, and the original does not",
            "other-kernel",
            number,
            theirs.kernel,
            port_kernel=theirs.kernel,
        )
    if not ours:
        return Diagnosis("All buffers agree after every launch", "elsewhere") if number > 1 else Diagnosis()
    run = port.finish()
    if ending := failure(run):
        text = f"All agrees until launch {number}, of {ours.kernel}, where the port {ending}"
        return Diagnosis(text, "kernel", number, ours.kernel)
    if run.refused or run.calls_library:
        return Diagnosis()  # the library may have done that kernel's work
    return Diagnosis(f"The port ends without launch {number}, of {ours.kernel}", "other-kernel", number, ours.kernel)
