"""Writes one asm as C++ statements, over the user's own expressions."""

import math
import re
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from porting_kit import ptx
from porting_kit.translate.inline_ptx import branches, effects
from porting_kit.translate.inline_ptx.arithmetic import TYPES, plain_type

_CLASSES = {"h": "u16", "r": "u32", "l": "u64", "f": "f32", "d": "f64", "n": "s64", "i": "s64"}
_FIELD = re.compile(r"\$(?:carry|(?P<how>[ur=]?)(?P<operand>\d)(?:\.(?P<place>\d))?)")
_TO_BITS = {"f32": ("__float_as_uint", "u32"), "f64": ("__double_as_longlong", "s64")}
_FROM_BITS = {"f32": "__uint_as_float", "f64": "__longlong_as_double"}
_INDICES = {"tid": "threadIdx", "ntid": "blockDim", "ctaid": "blockIdx", "nctaid": "gridDim"}
_SPECIAL = {
    **{f"{name}.{axis}": f"{variable}.{axis}" for name, variable in _INDICES.items() for axis in "xyz"},
    **{"laneid": "lane_in_warp()", "warpid": "(thread_in_block() / 32)", "nwarpid": "64u"},
    **{"lanemask_eq": "(1u << lane_in_warp())", "lanemask_lt": "((1u << lane_in_warp()) - 1)"},
    **{"lanemask_le": "((2u << lane_in_warp()) - 1)", "lanemask_gt": "(~1u << lane_in_warp())"},
    **{"lanemask_ge": "(~0u << lane_in_warp())", "clock": "unsigned(clock64())", "clock64": "clock64()"},
    "globaltimer": "global_timer()",
}
_SINK = ptx.Register("_")


@dataclass(frozen=True)
class Expression:
    """An operand of the asm. `type` is PTX's word for its C++ type, if that is known to be a number's."""

    constraint: str
    text: str
    type: str
    is_primary: bool
    has_effects: bool

    @property
    def letter(self) -> str:
        return self.constraint.lstrip("=+&")


@dataclass(frozen=True)
class Line:
    """A statement without its semicolon, or a label with its colon. `ptx` is what it comes from."""

    code: str
    ptx: str = ""
    depth: int = 0


@dataclass(frozen=True)
class Context:
    """`outer` has the variables that outlive the asm: the carry's and registers', each with its name and type."""

    target: str
    spell: Callable[[str], str]  # code that names helpers, as this port has them
    fresh: Callable[[str], str]
    outer: Mapping[str, tuple[str, str]]


CARRY = "%carry"


@dataclass(frozen=True)
class _Place:
    """`held` is the register's class, and `exact` the expression's own type if that is known."""

    text: str
    held: str
    exact: str
    is_primary: bool = True


class Writer:
    def __init__(self, block: ptx.Block, operands: list[Expression], context: Context) -> None:
        self._block, self._operands, self._context = block, operands, context
        self._before: list[Line] = []
        self._after: list[Line] = []
        self._places: dict[ptx.Value | str, _Place] = {}
        self._steps = {own: effects.steps(own, context.target) for own in block.instructions}

    def lines(self) -> list[Line]:
        parts = branches.structured(self._block.statements)
        if labels := [self._context.fresh(part.name) for part in parts if isinstance(part, ptx.Label)]:
            self._before.append(Line(f"__label__ {', '.join(labels)}"))  # a macro may put it in a function twice
        self._place_operands()
        body = [line for part in parts for line in self._of_part(part)]
        return [*self._before, *body, *self._after]

    def _of_part(self, part: branches.Part) -> list[Line]:
        if isinstance(part, ptx.Label):
            return [Line(f"{self._context.fresh(part.name)}:")]
        if isinstance(part, ptx.Instruction):
            return self._written(part)
        guard, again = part.branch.guard, self._context.fresh("again")
        assert guard
        taken = self._source(part.branch, replace(guard, negated=guard.negated == part.is_loop), 0, False)
        body = [line for inner in part.body for line in self._of_part(inner)]
        body += [Line(f"{again} = {taken}", part.branch.text)] * part.is_loop
        head = (
            Line(f"for (bool {again} = true; {again};) {{")
            if part.is_loop
            else Line(f"if ({taken}) {{", part.branch.text)
        )
        return [head, *(replace(line, depth=line.depth + 1) for line in body), Line("}")]

    def _place_operands(self) -> None:
        """An asm reads its inputs once, before it writes any output. Copies keep that where it could show."""
        live = [step for own, steps in self._steps.items() for step in steps if not _is_sunk(own, step)]
        in_one_step = len(live) <= 1 and not any(isinstance(own, ptx.Label) for own in self._block.statements)
        writes = any(isinstance(value, ptx.Placeholder) for own in self._steps for value in own.written)
        has_effects = any(operand.has_effects for operand in self._operands)
        for index, operand in enumerate(self._operands):
            own = self._operands[int(operand.letter)] if operand.letter.isdigit() else operand
            if (held := _CLASSES.get(own.letter)) is None:
                raise ptx.Refused(f'the constraint "{operand.constraint}"')
            given = _Place(operand.text, held, operand.type, operand.is_primary)
            is_tied = own is not operand or any(other.letter == str(index) for other in self._operands)
            is_input = operand.constraint[0] not in "=+"
            is_written = any(ptx.Placeholder(index) in instruction.written for instruction in self._steps)
            is_direct = (
                (in_one_step or not writes) and not has_effects and not is_tied and not (is_input and is_written)
            )
            if is_direct or operand.letter in "ni":
                self._places[ptx.Placeholder(index)] = given
            elif own is not operand:
                self._places[ptx.Placeholder(index)] = tied = self._places[ptx.Placeholder(int(operand.letter))]
                self._before.append(Line(f"{tied.text} = {_converted(given, held)}"))
            else:
                self._copy(index, operand, given)

    def _copy(self, index: int, operand: Expression, given: _Place) -> None:
        name, is_output = self._context.fresh(f"op{index}"), operand.constraint[0] in "=+"
        if is_output and operand.has_effects:
            self._before.append(Line(f"auto &{(target := self._context.fresh(f'out{index}'))} = {given.text}"))
            given = _Place(target, given.held, given.exact)
        first = "0" if operand.constraint[0] == "=" else _converted(given, given.held)
        self._before.append(Line(f"{TYPES[given.held]} {name} = {first}"))
        self._places[ptx.Placeholder(index)] = _Place(name, given.held, given.held)
        self._after += [Line(self._assigned(given, name, given.held))] * is_output

    def _written(self, instruction: ptx.Instruction) -> list[Line]:
        steps = [step for step in self._steps[instruction] if not _is_sunk(instruction, step)]
        statements = [self._statement(instruction, step) for step in steps]
        # A later step must not see what an earlier one wrote.
        if steps[1:] and not set(instruction.written).isdisjoint(instruction.read) and steps[-1].result:
            statements = self._through_copies(instruction, steps)
        if instruction.guard and statements:
            guard, guarded = self._source(instruction, instruction.guard, 0, False), "; ".join(statements)
            statements = [f"if ({guard}) " + (f"{{ {guarded}; }}" if statements[1:] else guarded)]
        first, *rest = statements or [""]
        return [Line(first, instruction.text), *map(Line, rest)]

    def _through_copies(self, instruction: ptx.Instruction, steps: list[effects.Step]) -> list[str]:
        early, late = [], []
        for number, step in enumerate(steps):
            name, text = self._context.fresh(f"result{number}"), self._filled(instruction, step)
            early.append(f"const auto {name} = {text}" if step.result else text)
            late += [self._to_result(instruction, step, name)] if step.result else []
        return [f"{{ {'; '.join([*early, *late])}; }}"]

    def _statement(self, instruction: ptx.Instruction, step: effects.Step) -> str:
        text = self._filled(instruction, step)
        return self._to_result(instruction, step, text) if step.result else text

    def _to_result(self, instruction: ptx.Instruction, step: effects.Step, text: str) -> str:
        assert step.result
        result = instruction.results[step.result[0]]
        if (value := result.values[step.result[1]]) == _SINK:
            return text
        return self._assigned(self._place(value), text, step.kind or plain_type(result.type))

    def _assigned(self, to: _Place, text: str, kind: str) -> str:
        if (to.held in _TO_BITS) != (kind in _TO_BITS):
            text = f"{_FROM_BITS[to.held] if to.held in _FROM_BITS else _TO_BITS[kind][0]}({text})"
        if to.held == "u64" and not to.exact:  # it may be a pointer
            return f"{self._context.spell('put')}({to.text}, uint64_t({text}))"
        return f"{to.text} = {text}"

    def _filled(self, instruction: ptx.Instruction, step: effects.Step) -> str:
        def field(found: re.Match[str]) -> str:
            if not found["operand"]:
                return self._place(CARRY).text
            operand, place = int(found["operand"]), int(found["place"] or 0)
            if found["how"] == "=":
                return self._place(instruction.results[operand].values[place]).text
            source = instruction.sources[operand]
            is_register = isinstance(value := source.values[place], ptx.Placeholder | ptx.Register)
            if (
                found["how"] == "r"
                and is_register
                and (self._place(value).held in _TO_BITS) == (source.type in _TO_BITS)
            ):
                return self._place(value).text
            return self._source(instruction, source, place, found["how"] == "u", operand)

        # The fields are kept from the helpers' renaming, which would take `$0.1` apart.
        pieces = _FIELD.split(step.text)[::4]
        fields = [*map(field, _FIELD.finditer(step.text)), ""]
        return "".join(self._context.spell(piece) + filled for piece, filled in zip(pieces, fields, strict=True))

    def _source(
        self, instruction: ptx.Instruction, operand: ptx.Operand, place: int, unsigned: bool, at: int = 0
    ) -> str:
        value = operand.values[place]
        if isinstance(value, ptx.Label):
            return self._context.fresh(value.name)
        if isinstance(value, ptx.Address):
            return self._address(value, instruction.is_shared and not (instruction.operation == "copy_async" and at))
        kind = f"u{ptx.width(operand.type)}" if unsigned else plain_type(operand.type)
        return "!" * operand.negated + self._read(value, kind)

    def _read(self, value: ptx.Value, kind: str) -> str:
        if isinstance(value, ptx.Number):
            return _literal(value.value, kind)
        if isinstance(value, ptx.Special):
            if value.name not in _SPECIAL:
                raise ptx.Refused(f"`%{value.name}`, which the target does not have")
            held = "s64" if value.name in {"clock64", "globaltimer"} else "u32"
            return _converted(_Place(self._context.spell(_SPECIAL[value.name]), held, held), kind)
        return _converted(self._place(value), kind)

    def _address(self, address: ptx.Address, in_shared: bool) -> str:
        base, *offsets = address.terms
        steps = "".join(
            f" + {self._read(offset, 's32' if in_shared else 's64')}" for offset in offsets if offset != ptx.Number(0)
        )
        if in_shared:
            narrow = isinstance(base, ptx.Number) or self._place(base).held == "u32"
            start = self._read(base, "u32") if narrow else f"unsigned({self._read(base, 'u64')})"
            return f"{self._context.spell('shared_pointer')}({start}{steps})"
        place = self._place(base) if not isinstance(base, ptx.Number) else _Place(self._read(base, "u64"), "u64", "u64")
        start = f"(char *){place.text if place.is_primary else f'({place.text})'}"
        return f"({start}{steps})" if steps else start

    def _place(self, value: ptx.Value | str) -> _Place:
        """A register is declared when it is first used."""
        if value not in self._places:
            assert isinstance(value, ptx.Register | str)
            name, kind = (value.name, value.type) if isinstance(value, ptx.Register) else (value, "pred")
            if name in self._context.outer and (not kind or value in {CARRY, *self._block.lasting}):
                text, kind = self._context.outer[name]
            elif kind or name == "_":
                text, kind = self._context.fresh({"_": "unused", CARRY: "carry"}.get(name, name)), kind or "u64"
                self._before.append(Line(f"{TYPES[plain_type(kind)]} {text} = {'false' if kind == 'pred' else 0}"))
            else:
                raise ptx.Refused(f"`{name}`, which no earlier asm in the function declares")
            self._places[value] = _Place(text, plain_type(kind), plain_type(kind))
        return self._places[value]


def _is_sunk(instruction: ptx.Instruction, step: effects.Step) -> bool:
    """A second result that nothing wants. A first is still computed, for what else that does."""
    return bool(step.result and step.result[0] and instruction.results[step.result[0]].value == _SINK)


def _converted(place: _Place, kind: str) -> str:
    """An operand that any operator can be applied to."""
    text, exact = place.text, place.exact
    if (place.held in _TO_BITS) != (kind in _TO_BITS):
        if kind in _FROM_BITS:
            return f"{_FROM_BITS[kind]}({text})"
        text, exact = f"{_TO_BITS[place.held][0]}({text})", _TO_BITS[place.held][1]
    elif kind != "pred" and ptx.width(kind) > ptx.width(place.held) and exact != place.held:
        text = f"{TYPES[place.held]}({text})"
    if exact != kind:
        return f"{TYPES[kind]}({text})"
    return text if place.is_primary or text != place.text else f"({text})"


def _literal(number: int | float, kind: str) -> str:
    if kind == "pred":
        return "true" if number else "false"
    bits = ptx.width(kind)
    packed = int.from_bytes(struct.pack(">d" if bits == 64 else ">f", number)) if isinstance(number, float) else None
    if kind in _FROM_BITS:
        if packed is not None and not math.isfinite(number):
            return f"{_FROM_BITS[kind]}({packed:#x})"
        text = f"{float(number)!r}{'f' * (kind == 'f32')}"
        return f"({text})" if text[0] == "-" else text
    value = (int(number) if packed is None else packed) % (1 << bits)
    if kind == "s32" and value != 1 << 31:
        return str(value) if value < 1 << 31 else f"({value - (1 << bits)})"
    text = str(value) if value < 256 else hex(value)
    return f"{text}u" if kind == "u32" else f"{TYPES[kind]}({text})"
