"""Writes the C++ of each asm, as calls of the templates in `device/`."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from porting_kit import ptx

# C++'s for LLVM's.
TYPES = {"i1": "pred", "i8": "u8", "i16": "u16", "i32": "u32", "i64": "u64", "float": "f32", "double": "f64"}
TYPES |= {"ptr": "char *"}
_INDICES = {"tid": "threadIdx", "ntid": "blockDim", "ctaid": "blockIdx", "nctaid": "gridDim"}
_CARRY = "carry"


@dataclass(frozen=True)
class Asm:
    """With LLVM's types of its operands. `ties` has, for each input, the output that it gives a first value."""

    block: ptx.Block
    outputs: tuple[str, ...]
    inputs: tuple[str, ...]
    ties: tuple[int | None, ...]


def source(names: Mapping[Asm, str]) -> str:
    blocks = [asm.block for asm in names]
    wanted = {name for block in blocks for name in block.foreign}
    # These outlive an asm, so the runtime keeps them.
    kept = {f"r_{own.name}": own.type for block in blocks for own in block.lasting if own.name in wanted}
    kept |= {_CARRY: "pred"} if any(block.takes_carry for block in blocks) else {}
    forms = {instruction.mnemonic: instruction for block in blocks for instruction in block.instructions}
    numbers = {form: number for number, form in enumerate(forms)}
    lines = ["namespace ptx {"]
    for form, instruction in forms.items():
        types = "".join(f" using T{index} = {kind};" for index, kind in enumerate(instruction.types))
        modifiers = ".".join(sorted(instruction.modifiers))
        lines.append(f'struct M{numbers[form]} {{ static constexpr char modifiers[] = ".{modifiers}.";{types} }};')
    for asm, name in names.items():
        lines += _Function(asm, kept, numbers).lines(name)
    return "\n".join([*lines, "}\n"])


def _holder(kind: str) -> str:
    return kind if kind == "pred" else f"u{ptx.width(kind)}"


class _Function:
    """Each register is a variable of its width. An input that is a pointer stays one, for the checker's sake."""

    def __init__(self, asm: Asm, kept: Mapping[str, str], forms: Mapping[str, int]) -> None:
        self._asm, self._kept, self._forms = asm, kept, forms
        block, first = asm.block, len(asm.outputs)
        self._pointers = {
            operand
            for index, kind in enumerate(asm.inputs)
            if kind == "ptr" and (operand := ptx.Placeholder(first + index)) not in _written(block)
        }
        names = {f"r_{name}" for name in (*block.foreign, *(register.name for register in block.lasting))}
        names |= {_CARRY} if any(map(ptx.uses_carry, block.instructions)) else set()
        self._slots = {name: slot for slot, name in enumerate(kept) if name in names}

    def lines(self, name: str) -> Iterator[str]:
        asm, first = self._asm, len(self._asm.outputs)
        outputs = [f"{TYPES[kind]} *out{index}" for index, kind in enumerate(asm.outputs)]
        inputs = [f"{TYPES[kind]} in{first + index}" for index, kind in enumerate(asm.inputs)]
        yield f'extern "C" __device__ void {name}({", ".join([*outputs, *inputs])}) {{'
        yield from self._declarations()
        for statement in asm.block.statements:
            yield f"l_{statement.name}:;" if isinstance(statement, ptx.Label) else self._statement(statement)
        yield from (f"pk_set_thread_register({slot}, {register});" for register, slot in self._slots.items())
        yield from (f"*out{index} = as<{TYPES[kind]}>(p{index});" for index, kind in enumerate(asm.outputs))
        yield "}"

    def _declarations(self) -> Iterator[str]:
        asm, first = self._asm, len(self._asm.outputs)
        for index, kind in enumerate((*asm.outputs, *asm.inputs)):
            source = index if index >= first else first + asm.ties.index(index) if index in asm.ties else None
            value = "unset()" if source is None else f"bits(in{source})"
            yield f"{'u32' if kind == 'i1' else f'Bits<sizeof({TYPES[kind]})>'} p{index} = {value};"
        own = {f"r_{register.name}": register.type for register in asm.block.registers} | {_CARRY: "pred"}
        for name, kind in (own | {name: self._kept[name] for name in self._slots}).items():
            value = f"pk_thread_register({self._slots[name]})" if name in self._slots else "unset()"
            yield f"{_holder(kind)} {name} = {value}{' & 1' * (kind == 'pred')};"

    def _statement(self, instruction: ptx.Instruction) -> str:
        guard = f"if ({self._source(instruction.guard)}) " if instruction.guard else ""
        if isinstance(label := next(iter(instruction.read), None), ptx.Label):
            return f"{guard}goto l_{label.name};"
        before, after, arguments = [], [], [_CARRY] * ptx.uses_carry(instruction)
        for index, result in enumerate(instruction.results):
            before.append(f"{_type_of(result)} d{index};")
            arguments.append(f"d{index}")
            for at, value in enumerate(result.values):
                if value != ptx.Register("_"):
                    after.append(f"{_variable(value)} = bits(d{index}{f'.at[{at}]' * result.listed});")
        arguments += map(self._source, instruction.sources)
        call = f"ptx::{instruction.operation}<M{self._forms[instruction.mnemonic]}>({', '.join(arguments)});"
        return f"{guard}{{ {' '.join([*before, call, *after])} }}"

    def _source(self, operand: ptx.Operand) -> str:
        if isinstance(operand.value, ptx.Address):
            base, *offsets = sorted(operand.value.terms, key=lambda term: term not in self._pointers)
            start = f"in{base.index}" if isinstance(base, ptx.Placeholder) and base in self._pointers else ""
            if start:
                return " + ".join([start, *(f"s64({self._bits(offset, 's64')})" for offset in offsets)])
            # The sum has the width of its first term.
            total = " + ".join(self._bits(term, "u64") for term in (base, *offsets))
            return f"(char *)u64(decltype(+{self._bits(base, 'u64')})({total}))"
        values = [f"as<{operand.type}>({self._bits(value, operand.type)})" for value in operand.values]
        return (
            f"{_type_of(operand)}{{{{{', '.join(values)}}}}}" if operand.listed else "!" * operand.negated + values[0]
        )

    def _bits(self, value: ptx.Value, kind: str) -> str:
        match value:
            case ptx.Number(number) if isinstance(number, float) or kind in {"f32", "f64"}:
                packed = struct.pack(">d" if ptx.width(kind) == 64 else ">f", number)
                return f"0x{packed.hex()}ull"
            case ptx.Number(number):
                return f"{int(number) % (1 << 64)}ull"
            case ptx.Special(name):
                register, _, axis = name.partition(".")
                return f"{_INDICES[register]}.{axis}" if axis else f"ptx::{name}()"
        return _variable(value)


def _written(block: ptx.Block) -> set[ptx.Value]:
    return {value for instruction in block.instructions for value in instruction.written}


def _variable(value: ptx.Value) -> str:
    assert isinstance(value, ptx.Placeholder | ptx.Register)
    return f"p{value.index}" if isinstance(value, ptx.Placeholder) else f"r_{value.name}"


def _type_of(operand: ptx.Operand) -> str:
    return f"List<{operand.type}, {len(operand.values)}>" if operand.listed else operand.type
