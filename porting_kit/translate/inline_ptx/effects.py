"""The C++ of the instructions that touch memory, involve other threads or have several results.

It is written as arithmetic.py's is. `$=0` is the first result, to be given to a helper that takes a reference,
and `$r0` a source for one that converts integers itself.
"""

from collections.abc import Callable
from dataclasses import dataclass

from porting_kit.ptx import Instruction, Number, Refused, Register, width
from porting_kit.translate.inline_ptx import arithmetic
from porting_kit.translate.inline_ptx.arithmetic import TYPES, plain_type

_ATOMICS = {"add": "Add", "inc": "Inc", "dec": "Dec", "min": "Min", "max": "Max", "and": "And", "or": "Or"}
_ATOMICS |= {"xor": "Xor", "exch": "Exch", "cas": "CAS"}
_WAYS = {"up": "lanes_up", "down": "lanes_down", "bfly": "lanes_across", "idx": "one_lane"}
_SHUFFLES = {"up": "__shfl_up_sync", "down": "__shfl_down_sync", "bfly": "__shfl_xor_sync", "idx": "__shfl_sync"}
_FORMATS = {"f16": "of_halves", "bf16": "of_bfloats", "tf32": "of_tensor_floats"}
_FORMATS |= {kind: f"of_type<{TYPES[kind]}>" for kind in ("f32", "f64", "s32")}
_FORMATS |= {f"{sign}{bits}": f"of_integers<{TYPES[f'{sign}32']}, {bits}>" for sign in "us" for bits in (4, 8)}
_SINK = Register("_")


@dataclass(frozen=True)
class Step:
    """An expression. If it gives a `result`, that is an operand's index and a place in its braces."""

    text: str
    result: tuple[int, int] | None = None
    kind: str = ""  # of the expression, if not the result's


def steps(instruction: Instruction, target: str) -> list[Step]:
    if instruction.operation == "barrier":
        return _barrier(instruction, target)
    if instruction.operation in _RULES:
        return _RULES[instruction.operation](instruction)
    if instruction.operation in _WITH_NO_RESULT:
        return [Step(text) for text in [_WITH_NO_RESULT[instruction.operation]] if text]
    formula = arithmetic.formula(instruction)
    assert formula, instruction.operation
    return [_value(formula)]


def _value(text: str, operand: int = 0) -> Step:
    return Step(text, (operand, 0))


def _each(prefix: str, count: int) -> str:
    return ", ".join(f"{prefix}.{index}" for index in range(count))


def _registers(instruction: Instruction, index: int) -> str:
    source = instruction.sources[index]
    return f"registers_of<{TYPES[plain_type(source.type)]}>({_each(f'$r{index}', len(source.values))})"


def _fence(instruction: Instruction) -> Step:
    return Step(f"__threadfence{'_block' if instruction.has('cta') else '_system' * instruction.has('sys')}()")


def _ordered(instruction: Instruction, *between: Step) -> list[Step]:
    before, after = (instruction.has(order, "acq_rel") for order in ("release", "acquire"))
    return [*[_fence(instruction)] * before, *between, *[_fence(instruction)] * after]


def _is_volatile(instruction: Instruction) -> bool:
    """A load that goes past the L1 cache sees other blocks' stores, and programs wait on one."""
    return instruction.has("volatile") or (instruction.operation == "ld" and instruction.has("cg", "cv"))


def _element(instruction: Instruction, index: int) -> str:
    pointer = f"({'volatile ' * _is_volatile(instruction)}{TYPES[plain_type(instruction.types[0])]} *)$0"
    return f"({pointer})[{index}]" if instruction.has("v2", "v4") else f"*{pointer}"


def _is_strong(instruction: Instruction) -> bool:
    return instruction.has("relaxed", "acquire", "release")


def _whole_vector(instruction: Instruction, count: int) -> str:
    """The integer that moves it in one piece."""
    if (bits := count * width(instruction.types[0])) > 64:
        raise Refused(f"`{instruction.mnemonic}`, since the target has no atomic access of {bits} bits")
    return f"u{bits}"


def _load(instruction: Instruction) -> list[Step]:
    count, kind = len(instruction.results[0].values), plain_type(instruction.types[0])
    if _is_strong(instruction):
        whole = _whole_vector(instruction, count) if count > 1 or kind[0] == "f" else kind
        loaded, part = f"load_relaxed<{TYPES[whole]}>($0)", TYPES[f"u{width(kind)}" if kind[0] == "f" else kind]
        step = (
            Step(f"split_into<{part}>({loaded}, {_each('$=0', count)})") if count > 1 else Step(loaded, (0, 0), whole)
        )
        return _ordered(instruction, step)
    if count > 1 and not _is_volatile(instruction):
        return [Step(f"load_vector<{TYPES[kind]}>($0, {_each('$=0', count)})")]
    return [Step(_element(instruction, index), (0, index)) for index in range(count)]


def _store(instruction: Instruction) -> list[Step]:
    count, bits = len(instruction.sources[1].values), width(instruction.types[0])
    if _is_strong(instruction):
        whole = TYPES[_whole_vector(instruction, count)]
        value = " | ".join(f"{whole}($u1.{index}) << {bits * index}" if index else "$u1.0" for index in range(count))
        return _ordered(instruction, Step(f"store_relaxed<{whole}>($0, {value})"))
    if count > 1 and not _is_volatile(instruction):
        return [Step(f"store_vector($0, {_registers(instruction, 1)})")]
    return [Step(f"{_element(instruction, index)} = $1.{index}") for index in range(count)]


def _atomic(instruction: Instruction) -> list[Step]:
    kind, operation = instruction.types[0], instruction.choice(*_ATOMICS)
    name = f"atomic{_ATOMICS[operation]}" + "_system" * (instruction.has("sys") and kind[:3] != "f16")
    if kind == "f16":
        call = "__half_as_ushort(atomicAdd((__half *)$0, __low2half(as_half_pair($1))))"
    elif kind == "f16x2":
        call = "bits_of_pair(atomicAdd((__half2 *)$0, as_half_pair($1)))"
    else:
        is_signed = kind == "s64" and operation != "add"
        word = f"{'unsigned ' * (not is_signed)}long long" if kind in {"b64", "u64", "s64"} else ""
        values = (f"({word})${index}" if word else f"${index}" for index in range(1, len(instruction.sources)))
        call = f"{name}(({word or TYPES[plain_type(kind)]} *)$0, {', '.join(values)})"
    return _ordered(instruction, _value(call) if instruction.results else Step(call))


def _shuffle(instruction: Instruction) -> list[Step]:
    way, mask = instruction.choice(*_WAYS), "$3" if instruction.sources[3:] else "__activemask()"
    wants_test, step = instruction.results[1].value != _SINK, instruction.sources[1].value
    is_within_warp = isinstance(step, Number) and step.value < 32
    if not wants_test and is_within_warp and instruction.sources[2].value == Number(0 if way == "up" else 31):
        return [_value(f"{_SHUFFLES[way]}({mask}, $0, $1)")]
    return [_value(f"shuffle_bounded({_WAYS[way]}, {mask}, $0, $1, $2{', &$=1' * wants_test})")]


def _vote(instruction: Instruction) -> list[Step]:
    mask = "$1" if instruction.sources[1:] else "__activemask()"
    if instruction.has("uni"):
        return [_value(f"__all_sync({mask}, $0) | !__any_sync({mask}, $0)")]
    return [_value(f"__{instruction.choice('all', 'any', 'ballot')}_sync({mask}, $0)")]


def _match(instruction: Instruction) -> list[Step]:
    if instruction.has("any"):
        return [_value("__match_any_sync($1, $0)")]
    agree = "(__match_any_sync($1, $0) == __ballot_sync($1, true))"
    return [_value(agree, 1), _value(f"{agree} * __ballot_sync($1, true)")]


def _reduction(instruction: Instruction) -> list[Step]:
    if sign := {"and": "&", "or": "|", "xor": "^"}.get(instruction.choice("and", "or", "xor")):
        return [_value(f"reduce_bits($1, $0, [](unsigned x, unsigned y) {{ return x {sign} y; }})")]
    return [_value(f"__reduce_{instruction.choice('add', 'min', 'max')}_sync($1, $0)")]


def _barrier(instruction: Instruction, target: str) -> list[Step]:
    if target == "hip" and instruction.sources[1:]:
        return [Step(f"{'wait' if instruction.has('sync') else 'arrive'}_at_barrier($0, $1)")]
    if instruction.has("arrive"):
        raise Refused(f"`{instruction.mnemonic}`, since one sub-group of SYCL's may not wait for another")
    return [Step("__syncthreads()")]


def _copy(instruction: Instruction) -> list[Step]:
    extra = len(instruction.sources) - 3 - instruction.has("L2::cache_hint")
    fourth = instruction.sources[3].value if extra else None
    if isinstance(fourth, Register) and fourth.type == "pred":
        return [Step("copy_to_shared($0, $1, $2, $3 ? 0 : 16)")]
    return [Step(f"copy_to_shared($0, $1, $2{', unsigned($3)' * extra})")]


def _address_conversion(instruction: Instruction) -> list[Step]:
    if not instruction.is_shared:
        return [_value("$0")]
    return [_value("shared_address((void *)$0)" if instruction.has("to") else "uint64_t(shared_pointer($0))")]


def _multiplication(instruction: Instruction) -> list[Step]:
    formats = [_FORMATS[kind] for kind in instruction.types]
    formats[0] = "of_clamped_ints" if instruction.has("satfinite") else formats[0]
    given = (_registers(instruction, index) for index in range(3))
    return [Step(f"multiply_tiles<{', '.join(formats)}>({', '.join(given)}, {_results(instruction)})")]


def _arrival(instruction: Instruction) -> list[Step]:
    count = "$1" if instruction.sources[1:] else "1"
    return [_value(f"arrive_in_phase($0, {count}{', true' * instruction.has('arrive_drop')})")]


def _results(instruction: Instruction) -> str:
    return _each("$=0", len(instruction.results[0].values))


_WITH_NO_RESULT = {
    **dict.fromkeys(("hint", "commit_copies", "await_copies"), ""),
    "warp_barrier": "__syncwarp($0)",
    "mbarrier_init": "start_phases($0, $1)",
    "trap": "__trap()",
    "nanosleep": "__nanosleep($0)",
    "exit": "return",
    "bra": "goto $0",
}
_RULES: dict[str, Callable[[Instruction], list[Step]]] = {
    "ld": _load,
    "st": _store,
    **dict.fromkeys(("atom", "red"), _atomic),
    "fence": lambda own: [_fence(own)],
    "cvta": _address_conversion,
    "unpack": lambda own: [Step(f"split_into<{TYPES[plain_type(own.results[0].type)]}>($0, {_results(own)})")],
    "setp": lambda own: [_value(arithmetic.comparison(own, negated=bool(index)), index) for index in (0, 1)],
    "shfl": _shuffle,
    "vote": _vote,
    "match": _match,
    "redux": _reduction,
    "activemask": lambda _: [_value("__activemask()")],
    "barrier_vote": lambda own: [_value(f"__syncthreads_{own.choice('and', 'or') or 'count'}($1)")],
    "copy_async": _copy,
    "mbarrier_track_copies": lambda own: [Step("arrive_in_phase($0)")] * own.has("noinc"),
    "mbarrier_arrive": _arrival,
    "mbarrier_test": lambda _: [_value("phase_is_over($0, unsigned($1))")],
    "mbarrier_pending": lambda _: [_value("unsigned($0) >> 16")],
    "ldmatrix": lambda own: [Step(f"load_matrices<{str(own.has('trans')).lower()}>($0, {_results(own)})")],
    "movmatrix": lambda _: [_value("transpose_matrix($0)")],
    "mma": _multiplication,
}
