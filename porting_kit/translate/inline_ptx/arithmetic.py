"""The C++ expression for each instruction that computes one value. `$0` is its first source, read as its type."""

from collections.abc import Callable

from porting_kit.ptx import Instruction, Refused, width

TYPES = {"pred": "bool", "f32": "float", "f64": "double", "u32": "unsigned", "s32": "int"}
TYPES |= {f"{sign}{bits}": f"{'u' * (sign == 'u')}int{bits}_t" for sign in "us" for bits in (8, 16, 64)}
_HALVES = {"f16": "half", "bf16": "bfloat"}
_WAYS = {"rz": 0, "rm": -1, "rp": 1}
_SUFFIXES = {"rn": "rn", "rz": "rz", "rm": "rd", "rp": "ru"}
_WHOLE = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "and": "&", "or": "|", "xor": "^"}
_ORDERS = {"eq": "==", "neu": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "lo": "<", "ls": "<=", "hi": ">"}
_ORDERS |= {"hs": ">="}
_UNORDERED = {"ltu": ">=", "leu": ">", "gtu": "<=", "geu": "<"}
# For each value of the selector's low two bits, the four bytes that it picks.
_PERMUTATIONS = {
    "f4e": "0x6543543243213210",
    "b4e": "0x0123701267015670",
    "rc8": "0x3333222211110000",
    "ecl": "0x3333322232113210",
    "ecr": "0x3210221011100000",
    "rc16": "0x3232101032321010",
}
_VIDEO = {"vadd": "x + y", "vsub": "x - y", "vavrg": "(x + y + (x + y < 0 ? -1 : 1)) / 2"}
_VIDEO |= {"vabsdiff": "x > y ? x - y : y - x", "vmin": "x < y ? x : y", "vmax": "x > y ? x : y"}
_PLAIN = {
    "mov": "$0",
    "selp": "$2 ? $0 : $1",
    "div": "$0 / $1",
    "rem": "$0 % $1",
    "neg": "0 - $u0",
    "abs": "$0 < 0 ? 0 - $u0 : $u0",
    "min": "$0 < $1 ? $0 : $1",
    "max": "$0 > $1 ? $0 : $1",
    "sad": "distance_between($0, $1) + $u2",
    "cnot": "!$0",
    "fns": "nth_set_bit($0, $1, $2)",
    "bfe": "bit_field($0, $1, $2)",
    "bfi": "with_bit_field($0, $1, $2, $3)",
    "lop3": "by_truth_table($0, $1, $2, $3)",
    "shl": "shift_left($0, $1)",
    "shr": "shift_right($0, $1)",
    "cvt_tf32": "to_tensor_float($0)",
    "policy": "0",
}


def plain_type(kind: str) -> str:
    """The one of TYPES that holds it."""
    return kind if kind in TYPES else f"u{width(kind)}"


def formula(instruction: Instruction) -> str | None:
    """`$u0` is the first source as an unsigned integer, and `$carry` the flag. None for another kind of instruction."""
    operation = instruction.operation
    if operation in _PLAIN:
        return _PLAIN[operation]
    if operation in _RULES:
        return _RULES[operation](instruction)
    return _of_reals(instruction) if operation.endswith("_real") or operation in _REAL_FUNCTIONS else None


def _sum(instruction: Instruction) -> str:
    sign = _SIGNS[instruction.operation]
    return f"saturate_to<int>(int64_t($0) {sign} $1)" if instruction.has("sat") else f"$u0 {sign} $u1"


def _product(instruction: Instruction) -> str:
    kind = instruction.types[0]
    bits, signed = width(kind), kind[0] == "s"
    if instruction.has("lo"):
        return "unsigned($u0) * $u1" if bits == 16 else "$u0 * $u1"
    if instruction.has("wide") or bits == 16:
        wide = f"{TYPES[f'{kind[0]}{2 * bits}']}($0) * $1"
        return wide if instruction.has("wide") else f"({wide} >> 16)"
    return f"{TYPES[f'u{bits}']}(__{'' if signed else 'u'}mul{'64' * (bits == 64)}hi($0, $1))"


def _with_carry(instruction: Instruction) -> str:
    subtracts = instruction.operation == "sub_with_carry"
    a, b = (_product(instruction), "$u2") if instruction.has("mad", "madc") else ("$u0", "~$u1" if subtracts else "$u1")
    # As in the hardware, a subtraction adds the complement, and sets the flag if it borrowed nothing.
    carry = "$carry" if instruction.has("addc", "subc", "madc") else "true" if subtracts else "false"
    word = TYPES[f"u{width(instruction.types[0])}"]
    return f"add_carrying<{word}>({a}, {b}, {carry}, $carry)" if instruction.has("cc") else f"{a} + {b} + $carry"


def _of_24_bits(instruction: Instruction) -> str:
    product = f"unsigned(product_of_24_bits($0, $1){' >> 16' * instruction.has('hi')})"
    return product + " + $u2" * instruction.has("mad24")


def _part(kind: str, bits: int) -> str:
    return TYPES[f"{kind[0]}{bits}"]


def _dot(instruction: Instruction) -> str:
    left, right = instruction.types
    if instruction.has("dp4a") and left == right:
        return f"__dp4a($0, $1, {TYPES[left]}($2))"
    parts = f"{_part(left, 8 if instruction.has('dp4a') else 16)}, {_part(right, 8)}"
    return f"dot_of_parts<{parts}>($u0, $u1{' >> 16' * instruction.has('hi')}, $2)"


def _video(instruction: Instruction) -> str:
    name = instruction.mnemonic.partition(".")[0]
    result, left, right = (_part(kind, 32 // int(name[-1])) for kind in instruction.types)
    value = f"saturate_to<{result}>({_VIDEO[name[:-1]]})" if instruction.has("sat") else _VIDEO[name[:-1]]
    adds = str(instruction.has("add")).lower()
    return f"for_parts<{left}, {right}, {adds}>([](int x, int y) {{ return {value}; }}, $0, $1, $2)"


def _by_width(name: str) -> Callable[[Instruction], str]:
    return lambda instruction: f"__{name}{'ll' * (width(instruction.types[0]) == 64)}($0)"


def _funnel_shift(instruction: Instruction) -> str:
    shift = f"__funnelshift_{instruction.choice('l', 'r')}($0, $1, $2)"
    return f"$2 >= 32 ? {'$0' if instruction.has('l') else '$1'} : {shift}" if instruction.has("clamp") else shift


def _permutation(instruction: Instruction) -> str:
    if mode := instruction.choice(*_PERMUTATIONS):
        return f"__byte_perm($0, $1, uint16_t({_PERMUTATIONS[mode]} >> 16 * ($2 & 3)))"
    return "permute_bytes($0, $1, $2)"


def _mask(instruction: Instruction) -> str:
    first, length = ("$0 % 32", "$1 % 32") if instruction.has("wrap") else ("$0", "$1")
    return f"shift_left(~shift_left(~0u, {length}), {first})"


def _pack(instruction: Instruction) -> str:
    whole, parts = TYPES[plain_type(instruction.types[0])], instruction.sources[0]
    shifts = (index * width(parts.type) for index in range(1, len(parts.values)))
    return " | ".join(["$0.0", *(f"{whole}($0.{at}) << {shift}" for at, shift in enumerate(shifts, 1))])


def _widened(instruction: Instruction, kind: str, source: str) -> str:
    """As a float or a double."""
    value = f"from_{_HALVES[kind]}({source})" if kind in _HALVES else source
    return _flushed(instruction, kind, value)


def _flushed(instruction: Instruction, kind: str, value: str) -> str:
    only_single = instruction.operation.startswith("cvt")
    if not instruction.has("ftz") or kind[0] in "us" or (only_single and kind != "f32"):
        return value
    return f"flush_to_zero({value}{', 0x1p-14f' * (kind == 'f16')})"


def _narrowed(instruction: Instruction, kind: str, value: str) -> str:
    """From a float or a double."""
    if limit := {"sat": "clamp_to_unit", "relu": "rectified"}.get(instruction.choice("sat", "relu")):
        value = f"{limit}({value})"
    if kind not in _HALVES:
        return _flushed(instruction, kind, value)
    name, way = _HALVES[kind], _WAYS.get(instruction.choice(*_WAYS))
    bits = f"to_{name}({value})" if way is None else f"to_{name}_toward({value}, {way})"
    flushed = _flushed(instruction, kind, rounded := f"from_{name}({bits})")
    return bits if flushed == rounded else f"to_{name}({flushed})"


_REAL_FUNCTIONS = {
    **{"fma": "fma", "rcp": "", "sqrt": "sqrt", "rsqrt": "rsqrt", "sin": "sin", "cos": "cos", "lg2": "log2"},
    **{"ex2": "exp2", "tanh": "tanh", "abs": "fabs", "copysign": "copysign"},
}


def _of_reals(instruction: Instruction) -> str:
    kind, name = instruction.types[0], instruction.operation.removesuffix("_real")
    sources = [f"${index}" for index in range(len(instruction.sources))]
    if kind == "f16x2" and name in {"add", "sub", "mul", "fma"} and not instruction.has("ftz", "sat", "relu"):
        return f"bits_of_pair(__h{name}2({', '.join(f'as_half_pair({source})' for source in sources)}))"
    element, names = kind.removesuffix("x2"), ["x", "y", "z"][: len(sources)] if kind.endswith("x2") else sources
    value = _real_operation(instruction, name, element, [_widened(instruction, element, own) for own in names])
    value = _narrowed(instruction, element, value)
    if element == kind:
        return value
    parameters = ", ".join(f"unsigned {own}" for own in names)
    return f"for_both_halves([]({parameters}) {{ return {value}; }}, {', '.join(sources)})"


def _real_operation(instruction: Instruction, name: str, kind: str, given: list[str]) -> str:
    listed, single = ", ".join(given), kind != "f64"
    mode = _SUFFIXES.get(instruction.choice(*_SUFFIXES)) if kind not in _HALVES else None
    if name == "fma" and kind in _HALVES:
        return f"fma_to_odd({listed})"
    # With a rounding of its own, a sum or a product may not be fused.
    if mode and (mode != "rn" or name in {"add", "sub", "mul"}):
        return (
            f"__fma{'f' * single}_{mode}({listed})"
            if name == "fma"
            else f"__{'f' if single else 'd'}{name}_{mode}({listed})"
        )
    if name in _SIGNS:
        return f" {_SIGNS[name]} ".join(given)
    if name in {"min", "max"}:
        return f"{'lesser' if name == 'min' else 'greater'}_of({listed}{', true' * instruction.has('NaN')})"
    if name in {"neg", "rcp"}:
        return f"-{listed}" if name == "neg" else f"1 / {listed}"
    return f"{_REAL_FUNCTIONS[name]}{'f' * single}({', '.join(reversed(given)) if name == 'copysign' else listed})"


def _class_test(instruction: Instruction) -> str:
    size, least = ("fabsf($0)", "0x1p-126f") if instruction.types[0] == "f32" else ("fabs($0)", "0x1p-1022")
    tests = {"finite": f"{size} < INFINITY", "infinite": f"{size} == INFINITY", "number": "$0 == $0"}
    tests |= {"notanumber": "$0 != $0", "subnormal": f"$0 != 0 && {size} < {least}"}
    tests |= {"normal": f"$0 == 0 || ({size} >= {least} && {size} < INFINITY)"}
    return tests[instruction.choice(*tests)]


def comparison(instruction: Instruction, negated: bool = False) -> str:
    kind = instruction.types[-1]
    a, b = (_widened(instruction, kind, source) for source in ("$0", "$1"))
    differ, unordered = f"{a} < {b} || {a} > {b}", f"{a} != {a} || {b} != {b}"
    tests = {name: f"{a} {sign} {b}" for name, sign in _ORDERS.items()}
    tests |= {name: f"!({a} {sign} {b})" for name, sign in _UNORDERED.items()}
    tests |= {"ne": differ if kind[0] == "f" else tests["neu"], "equ": f"!({differ})"}
    test = (tests | {"nan": unordered, "num": f"!({unordered})"})[instruction.choice(*tests, "nan", "num")]
    test = f"!({test})" if negated else test
    return f"({test}) {_SIGNS[logic]} $2" if (logic := instruction.choice("and", "or", "xor")) else test


def _whole(instruction: Instruction) -> str:
    kind = instruction.types[1]
    value, function = _widened(instruction, kind, "$0"), _WHOLE.get(instruction.choice(*_WHOLE))
    return f"{function}{'f' * (kind != 'f64')}({value})" if function else value


def _from_integer(instruction: Instruction) -> str:
    to, source = instruction.types
    mode, real = _SUFFIXES[instruction.choice(*_SUFFIXES)], "double" if to == "f64" else "float"
    # An integer that a float cannot hold is far beyond the largest half.
    if mode == "rn" or to == "f16" or width(source) < (64 if to == "f64" else 32):
        return _narrowed(instruction, to, f"{real}($0)")
    name = {"s32": "int", "u32": "uint", "s64": "ll", "u64": "ull"}[source]
    return _narrowed(instruction, to, f"__{name}2{real}_{mode}($0)")


def _between_reals(instruction: Instruction) -> str:
    (to, source), value = instruction.types, _whole(instruction)
    if source == "f64" and to != "f64":
        mode = _SUFFIXES.get(instruction.choice(*_SUFFIXES), "rn")
        value = f"narrowed_to_odd({value})" if to in _HALVES else f"__double2float_{mode}({value})"
    return _narrowed(instruction, to, f"double({value})" if to == "f64" != source else value)


def _to_pair(instruction: Instruction) -> str:
    high, low = (_narrowed(instruction, instruction.types[0].removesuffix("x2"), source) for source in ("$0", "$1"))
    return f"{high} << 16 | {low}"


def _between_integers(instruction: Instruction) -> str:
    to = TYPES[instruction.types[0]]
    return f"saturate_to<{to}>($0)" if instruction.has("sat") else f"{to}($0)"


def _address_space(instruction: Instruction) -> str:
    raise Refused(f"`{instruction.mnemonic}`, since the target has no such test")


_RULES: dict[str, Callable[[Instruction], str]] = {
    **dict.fromkeys(("add", "sub"), _sum),
    **dict.fromkeys(("add_with_carry", "sub_with_carry", "mad_with_carry"), _with_carry),
    **dict.fromkeys(("dp4a", "dp2a"), _dot),
    **{name: _by_width(name) for name in ("popc", "clz", "brev")},
    "mul": _product,
    "mad": lambda instruction: f"{_product(instruction)} + $u2",
    "mul24": _of_24_bits,
    "video": _video,
    "bfind": lambda instruction: "shift_to_top($0)" if instruction.has("shiftamt") else "highest_bit($0)",
    "bmsk": _mask,
    "szext": lambda instruction: f"bit_field($0, 0, {'$1 % 32' if instruction.has('wrap') else 'min($1, 32u)'})",
    "logic": lambda instruction: f"$0 {_SIGNS[instruction.choice('and', 'or', 'xor')]} $1",
    "invert": lambda instruction: "!$0" if instruction.types == ("pred",) else "~$0",
    "shf": _funnel_shift,
    "prmt": _permutation,
    "pack": _pack,
    "testp": _class_test,
    "set": lambda instruction: (
        f"({comparison(instruction)}) ? {'1.0f : 0.0f' if instruction.types[0] == 'f32' else '-1 : 0'}"
    ),
    "slct": lambda instruction: f"{_flushed(instruction, instruction.types[1], '$2')} >= 0 ? $0 : $1",
    "cvt_integer": _between_integers,
    "cvt_to_integer": lambda instruction: f"whole_as<{TYPES[instruction.types[0]]}>({_whole(instruction)})",
    "cvt_from_integer": _from_integer,
    "cvt_real": _between_reals,
    "cvt_pair": _to_pair,
    "isspacep": _address_space,
}
