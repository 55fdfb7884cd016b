"""PTX's instructions that one thread computes alone, each with what the manual says that it gives.

Integers follow the manual's own loops over bits. Real numbers are exact fractions, rounded once.
"""

import itertools
import math
import random
from dataclasses import dataclass
from fractions import Fraction

ROWS = 128
# Bits of exponent and of fraction.
FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
ANY = None  # the manual leaves it open
NAN = math.nan


@dataclass
class Case:
    """`expected` takes the sources as numbers, and gives the result's. A pair of halves has it applied to each."""

    text: str
    result: str
    sources: tuple
    expected: object
    ulps: float = 0


def width(kind):
    return {"pred": 1, "count": 32, "tf32": 32}.get(kind) or int(kind.lstrip("bfus").partition("x")[0]) * (
        1 + ("x2" in kind)
    )


def decoded(kind, bits):
    if kind not in FORMATS:
        return bits - (bits >> (width(kind) - 1) << width(kind)) if kind[0] == "s" else bits
    exponent_bits, fraction_bits = FORMATS[kind]
    sign, bias = -1 if bits >> (exponent_bits + fraction_bits) else 1, 2 ** (exponent_bits - 1) - 1
    exponent, fraction = bits >> fraction_bits & 2**exponent_bits - 1, bits & 2**fraction_bits - 1
    if exponent == 2**exponent_bits - 1:
        return NAN if fraction else sign * math.inf
    return sign * math.ldexp(fraction + (2**fraction_bits if exponent else 0), max(exponent, 1) - bias - fraction_bits)


def encoded(kind, value, mode="rn"):
    if kind not in FORMATS:
        return int(value) % 2 ** width(kind)
    exponent_bits, fraction_bits = FORMATS[kind]
    bias, infinity = 2 ** (exponent_bits - 1) - 1, 2**exponent_bits - 1 << fraction_bits
    if value != value:
        return infinity | 1 << fraction_bits - 1
    is_negative = math.copysign(1, value) < 0 if isinstance(value, float) else value < 0
    sign = is_negative << exponent_bits + fraction_bits
    if isinstance(value, float) and math.isinf(value):
        return sign | infinity
    size = abs(Fraction(value))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent = max(exponent - (size < Fraction(2) ** exponent), 1 - bias) if size else 1 - bias
    step = round if mode == "rn" else math.ceil if mode == ("rm" if is_negative else "rp") else math.floor
    bits = (exponent + bias - 1 << fraction_bits) + step(size / Fraction(2) ** (exponent - fraction_bits))
    return sign | min(bits, infinity - (step is math.floor))


def inputs(kind, position):
    """Edges against edges in the first rows, and then any."""
    generator, bits = random.Random(f"{kind} {position}"), width(kind)
    if kind.endswith("x2"):
        return [
            low | high << 16
            for low, high in zip(inputs(kind[:-2], position), inputs(kind[:-2], position)[::-1], strict=True)
        ]
    if kind == "count":
        edges, others = [0, 1, 15, 16, 31, 32, 33, 64, 259], [generator.randrange(70) for _ in range(ROWS)]
    elif kind in FORMATS:
        largest = encoded(kind, math.inf) - 1
        edges = [
            *(encoded(kind, value) for value in (0.0, -0.0, 1.0, -2.5, math.inf, NAN)),
            largest,
            3,
            2 ** FORMATS[kind][1],
        ]
        scales = (
            generator.uniform(-2, 2) * 2.0 ** generator.choice([-15, -2, 0, 0, 1, 7, 15, 31, 63]) for _ in range(ROWS)
        )
        others = [encoded(kind, value) for value in (0.5, 1.5, -0.5, -math.inf, 255.5, -128.5, 65520.0, *scales)]
    else:
        edges = [0, 1, 2, -1, -2, 2 ** (bits - 1), 2 ** (bits - 1) - 1, 0x80, 0x800080]
        others = [generator.getrandbits(bits) >> generator.choice([0, 0, 0, bits // 2]) for _ in range(ROWS)]
    rows = [edges[(row // 9 * (position % 2) + row * (position != 1) + position // 2) % 9] for row in range(81)]
    return [value % 2**bits for value in (rows + others)[:ROWS]]


def clamp(kind, value):
    least = -(2 ** (width(kind) - 1)) if kind[0] == "s" else 0
    return min(max(value, least), least + 2 ** width(kind) - 1)


def simple(mnemonic, expected, sources=2, result=None, ulps=0):
    kind = mnemonic.rpartition(".")[2]
    kinds = (
        (kind,) * sources if isinstance(sources, int) else tuple(kind if own == "T" else own for own in sources.split())
    )
    operands = ", ".join(f"%{index}" for index in range(len(kinds) + 1))
    return Case(f"{mnemonic} {operands};", result or kind, kinds, expected, ulps)


def from_bits(count, bit):
    return sum(bit(index) << index for index in range(count))


def bfe(kind, a, b, c):
    last, place, length = width(kind) - 1, b & 0xFF, c & 0xFF
    sign = a >> min(place + length - 1, last) & 1 if kind[0] == "s" and length else 0
    return from_bits(last + 1, lambda i: a >> place + i & 1 if i < length and place + i <= last else sign)


def bfind(kind, a, shift):
    found = (~a if a < 0 else a).bit_length() - 1
    return width(kind) - 1 - found if shift and found >= 0 else found


def fns(mask, base, offset):
    if base > 31:
        return ANY
    offset = offset % 9 - 4
    places = range(base, 32) if offset > 0 else range(base, -1, -1) if offset else [base]
    return [*(place for place in places if mask >> place & 1), *[-1] * 4][max(abs(offset) - 1, 0)]


def szext(kind, a, count):
    if count >= 32:
        return a
    return a % 2**count - (2**count if kind == "s32" and count and a >> count - 1 & 1 else 0)


def parts(kind, word, bits):
    return [decoded(f"{kind[0]}{bits}", word >> shift & 2**bits - 1) for shift in range(0, 32, bits)]


# The manual's table: for each mode and selector, the sources of bytes 3 to 0.
PERMUTATIONS = {
    "f4e": "3210 4321 5432 6543",
    "b4e": "5670 6701 7012 0123",
    "rc8": "0000 1111 2222 3333",
    "ecl": "3210 3211 3222 3333",
    "ecr": "0000 1110 2210 3210",
    "rc16": "1010 3232 1010 3232",
}


def prmt(a, b, selector):
    def byte(nibble):
        picked = (b << 32 | a) >> 8 * (nibble & 7) & 0xFF
        return 0xFF * (picked >> 7) if nibble & 8 else picked

    return sum(byte(selector >> 4 * index & 15) << 8 * index for index in range(4))


VIDEO = {
    "vadd": lambda x, y: x + y,
    "vsub": lambda x, y: x - y,
    "vavrg": lambda x, y: x + y + 1 >> 1 if x + y >= 0 else x + y >> 1,
    "vabsdiff": lambda x, y: abs(x - y),
    "vmin": min,
    "vmax": max,
}


def video(name, lanes, kinds, option):
    bits = 32 // lanes

    def expected(a, b, c):
        values = list(map(VIDEO[name], parts(kinds[1], a, bits), parts(kinds[2], b, bits)))
        values = [clamp(f"{kinds[0][0]}{bits}", value) if option == ".sat" else value for value in values]
        return (
            c + sum(values)
            if option == ".add"
            else sum(value % 2**bits << bits * at for at, value in enumerate(values))
        )

    return Case(f"{name}{lanes}.{'.'.join(kinds)}{option} %0, %1, %2, %3;", "u32", ("u32",) * 3, expected)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def integers():
    for kind in ("u16", "s16", "u32", "s32", "u64", "s64"):
        bits = width(kind)
        yield simple(f"add.{kind}", lambda a, b: a + b)
        yield simple(f"sub.{kind}", lambda a, b: a - b)
        yield simple(f"mul.lo.{kind}", lambda a, b: a * b)
        yield simple(f"mul.hi.{kind}", lambda a, b, bits=bits: a * b >> bits)
        yield simple(f"mad.lo.{kind}", lambda a, b, c: a * b + c, 3)
        yield simple(f"mad.hi.{kind}", lambda a, b, c, bits=bits: (a * b >> bits) + c, 3)
        yield simple(f"sad.{kind}", lambda a, b, c: abs(a - b) + c, 3)
        yield simple(f"min.{kind}", min)
        yield simple(f"max.{kind}", max)
        yield simple(f"shr.{kind}", lambda a, b: a >> b, "T count")
        # The divisor is made odd, and neither 1 nor -1.
        divisor = f"{{ .reg .b{bits} d; and.b{bits} d, %2, -8; or.b{bits} d, d, 3; "
        yield Case(f"{divisor}div.{kind} %0, %1, d; }}", kind, (kind, kind), lambda a, b: quotient(a, b & -8 | 3))
        yield Case(
            f"{divisor}rem.{kind} %0, %1, d; }}",
            kind,
            (kind, kind),
            lambda a, b: a - quotient(a, b & -8 | 3) * (b & -8 | 3),
        )
        if bits < 64:
            wide = f"{kind[0]}{2 * bits}"
            yield simple(f"mul.wide.{kind}", lambda a, b: a * b, result=wide)
            yield simple(f"mad.wide.{kind}", lambda a, b, c: a * b + c, f"T T {wide}", wide)
        if kind[0] == "s":
            yield simple(f"abs.{kind}", abs, 1)
            yield simple(f"neg.{kind}", lambda a: -a, 1)
        if bits > 16:
            yield simple(f"bfe.{kind}", lambda *given, kind=kind: bfe(kind, *given), "T count count")
            yield simple(f"bfind.{kind}", lambda a, kind=kind: bfind(kind, a, False), 1, "u32")
            yield simple(f"bfind.shiftamt.{kind}", lambda a, kind=kind: bfind(kind, a, True), 1, "u32")
    yield simple("add.sat.s32", lambda a, b: clamp("s32", a + b))
    yield simple("sub.sat.s32", lambda a, b: clamp("s32", a - b))
    for kind, (half, shift) in itertools.product(("u32", "s32"), (("lo", 0), ("hi", 16))):

        def product(a, b, c=0, kind=kind, shift=shift):
            return (szext(kind, a, 24) * szext(kind, b, 24) >> shift) + c

        yield simple(f"mul24.{half}.{kind}", product)
        yield simple(f"mad24.{half}.{kind}", product, 3)
    for left, right in itertools.product(("u32", "s32"), repeat=2):
        for name, bits, skipped in (("dp4a", 8, 0), ("dp2a.lo", 16, 0), ("dp2a.hi", 16, 2)):

            def dot(a, b, c, left=left, right=right, bits=bits, skipped=skipped):
                return c + sum(x * y for x, y in zip(parts(left, a, bits), parts(right, b, 8)[skipped:], strict=False))

            yield simple(f"{name}.{left}.{right}", dot, "u32 u32 u32", "u32")
    for name, lanes in itertools.product(VIDEO, (2, 4)):
        yield video(name, lanes, ("u32",) * 3, "")
        yield video(name, lanes, ("s32",) * 3, ".sat")
        yield video(name, lanes, ("u32", "s32", "u32"), ".sat" if lanes == 2 else ".add")


def carries():
    """Each gives the upper word of a number of two, or what is carried out of it."""
    for bits in (32, 64):
        kind, base = f"u{bits}", 2**bits

        def chain(text, expected, kind=kind):
            return Case(f"{{ .reg .{kind} t; {text.replace('T', kind)} }}", kind, (kind,) * 4, expected)

        yield chain("add.cc.T t, %1, %2; addc.T %0, %3, %4;", lambda a, b, c, d, n=base: (a + b) // n + c + d)
        yield chain("sub.cc.T t, %1, %2; subc.T %0, %3, %4;", lambda a, b, c, d, n=base: (a - b) // n + c - d)
        yield chain(
            "add.cc.T t, %1, %2; addc.cc.T t, %3, %4; addc.T %0, 0, 0;",
            lambda a, b, c, d, n=base: ((a + b) // n + c + d) // n,
        )
        yield chain(
            "sub.cc.T t, %1, %2; subc.cc.T t, %3, %4; subc.T %0, 0, 0;",
            lambda a, b, c, d, n=base: ((a - b) // n + c - d) // n,
        )
        yield chain(
            "mad.lo.cc.T t, %1, %2, %3; madc.hi.T %0, %1, %2, %4;", lambda a, b, c, d, n=base: (a * b + c) // n + d
        )
        yield chain(
            "mad.hi.cc.T t, %1, %2, %3; madc.lo.cc.T t, %1, %2, %4; addc.T %0, 0, 0;",
            lambda a, b, c, d, n=base: ((a * b // n + c) // n + a * b % n + d) // n,
        )


def bit_operations():
    for bits in (16, 32, 64):
        kind = f"b{bits}"
        yield simple(f"and.{kind}", lambda a, b: a & b)
        yield simple(f"or.{kind}", lambda a, b: a | b)
        yield simple(f"xor.{kind}", lambda a, b: a ^ b)
        yield simple(f"not.{kind}", lambda a: ~a, 1)
        yield simple(f"cnot.{kind}", lambda a: a == 0, 1)
        yield simple(f"mov.{kind}", lambda a: a, 1)
        yield simple(f"shl.{kind}", lambda a, b: a << b, "T count")
        yield simple(f"shr.{kind}", lambda a, b: a >> b, "T count")
        if bits > 16:
            yield simple(f"popc.{kind}", int.bit_count, 1, "u32")
            yield simple(f"clz.{kind}", lambda a, n=bits: n - a.bit_length(), 1, "u32")
            yield simple(f"brev.{kind}", lambda a, n=bits: from_bits(n, lambda i: a >> n - 1 - i & 1), 1)
            yield simple(
                f"bfi.{kind}",
                lambda a, b, c, d, n=bits: from_bits(
                    n, lambda i: (a >> i - c % 256 if 0 <= i - c % 256 < d % 256 else b >> i) & 1
                ),
                "T T count count",
            )
            half = f"b{bits // 2}"
            yield Case(f"mov.{kind} %0, {{%1, %2}};", kind, (half, half), lambda a, b, n=bits: a | b << n // 2)
            yield Case(f"mov.{kind} {{_, %0}}, %1;", half, (kind,), lambda a, n=bits: a >> n // 2)
    yield Case(
        "{ .reg .b16 p<4>; mov.b64 {p0, p1, p2, p3}, %1; mov.b64 %0, {p3, p0, p0, p2}; }",
        "b64",
        ("b64",),
        lambda a: a >> 48 | (a & 0xFFFF) * 0x100010000 | (a >> 32 & 0xFFFF) << 48,
    )
    yield Case("mov.b32 %0, %1;", "b32", ("f32",), lambda a: encoded("f32", a) if a == a else ANY)
    yield Case(
        "{ .reg .s32 o; rem.u32 o, %3, 9; sub.s32 o, o, 4; fns.b32 %0, %1, %2, o; }",
        "b32",
        ("b32", "count", "u32"),
        fns,
    )
    for table in (0x80, 0xEA, 0x96, 0x1B, 0xCA):
        yield Case(
            f"lop3.b32 %0, %1, %2, %3, {table:#x};",
            "b32",
            ("b32",) * 3,
            lambda a, b, c, t=table: from_bits(
                32, lambda i: t >> (4 * (a >> i & 1) + 2 * (b >> i & 1) + (c >> i & 1)) & 1
            ),
        )
    yield Case("lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) | 0xaa;", "b32", ("b32",) * 3, lambda a, b, c: a & b | c)
    for mode, limit in (("wrap", lambda count: count % 32), ("clamp", lambda count: min(count, 32))):
        yield simple(f"shf.l.{mode}.b32", lambda a, b, c, f=limit: (b << 32 | a) << f(c) >> 32, "T T count")
        yield simple(f"shf.r.{mode}.b32", lambda a, b, c, f=limit: (b << 32 | a) >> f(c), "T T count")
        yield simple(f"bmsk.{mode}.b32", lambda a, b, f=limit: 2 ** f(b) - 1 << f(a), "count count")
        for kind in ("u32", "s32"):
            yield simple(f"szext.{mode}.{kind}", lambda a, b, f=limit, kind=kind: szext(kind, a, f(b)), "T count")
    yield simple("prmt.b32", prmt, 3)
    for mode, rows in PERMUTATIONS.items():
        yield simple(
            f"prmt.b32.{mode}", lambda a, b, c, r=rows: prmt(a, b, int(r.split()[c & 3], 16)), "b32 b32 b32", "b32"
        )


def flushed(kind, value):
    least = decoded(kind, 2 ** FORMATS[kind][1])
    return math.copysign(0, value) if abs(value) < least else value


def real(mnemonic, exact, sources=2, ulps=0, result=None):
    """`exact` works on floats and on fractions alike. Floats say what happens at zeros, infinities and NaNs."""
    words = mnemonic.split(".")
    kinds = [word.removesuffix("x2") for word in words if word.removesuffix("x2") in FORMATS]
    mode = next((word for word in words if word in {"rz", "rm", "rp"}), "rn")

    def expected(*given):
        if "ftz" in words:
            given = [flushed(kinds[-1], value) for value in given]
        try:
            value = exact(*given)
        except (ValueError, ZeroDivisionError, OverflowError):
            return ANY
        if not ulps and all(map(math.isfinite, given)):
            precise = exact(*map(Fraction, given))
            is_sum = words[0] in {"add", "sub", "fma", "mad"}
            value = precise or (ANY if is_sum and mode == "rm" else math.copysign(0, value))
        elif value != value and words[0] in {"fma", "mad"} and all(map(math.isfinite, given[:2])):
            value = given[2]  # the product overflowed only here
        if value is ANY:
            return ANY
        value = decoded(kinds[0], encoded(kinds[0], value, mode))
        if "sat" in words:
            value = min(value, 1.0) if value > 0 else 0.0
        value = 0.0 if "relu" in words and value <= 0 else value
        return flushed(kinds[0], value) if "ftz" in words else value

    return simple(mnemonic, expected, sources, result, ulps)


def root(x):
    """Exact, or else so close that it rounds as the root does."""
    if isinstance(x, float):
        return math.sqrt(x)
    scaled = int(x * 4**1200)
    return Fraction(2 * math.isqrt(scaled) + (math.isqrt(scaled) ** 2 != scaled), 2**1201)


def extreme(choose, keeps_nan):
    def expected(a, b):
        if a != a or b != b:
            return NAN if keeps_nan else b if a != a else a
        return choose(a, b, key=lambda value: (value, math.copysign(1, value)))

    return expected


ARITHMETIC = {"add": lambda a, b: a + b, "sub": lambda a, b: a - b, "mul": lambda a, b: a * b}
APPROXIMATE = {"lg2": math.log2, "ex2": lambda x: 2.0**x, "tanh": math.tanh, "rsqrt": lambda x: 1 / math.sqrt(x)}
APPROXIMATE |= {"rcp": lambda x: 1 / x, "sqrt": math.sqrt}


def reals():
    def fma(a, b, c):
        return a * b + c

    for kind, mode in itertools.product(("f32", "f64"), ("rn", "rz", "rm", "rp")):
        yield from (real(f"{name}.{mode}.{kind}", exact) for name, exact in ARITHMETIC.items())
        yield real(f"div.{mode}.{kind}", lambda a, b: a / b)
        yield real(f"fma.{mode}.{kind}", fma, 3)
        yield real(f"rcp.{mode}.{kind}", lambda a: 1 / a, 1)
        yield real(f"sqrt.{mode}.{kind}", root, 1)
    for name, ending in itertools.product(
        ARITHMETIC, ("f32", "f64", "ftz.f32", "sat.f32", "f16", "f16x2", "ftz.sat.f16x2")
    ):
        yield real(f"{name}.{ending}", ARITHMETIC[name])
    yield real("mad.rn.f32", fma, 3)
    for ending in ("ftz.sat.f32", "f16", "f16x2", "ftz.f16", "sat.f16x2", "relu.f16x2", "bf16", "bf16x2", "relu.bf16"):
        yield real(f"fma.rn.{ending}", fma, 3)
    for kind in ("f32", "f64", "f16", "f16x2", "bf16", "bf16x2"):
        yield real(f"abs.{kind}", abs, 1)
        yield real(f"neg.{kind}", lambda a: -a, 1)
        for (name, choose), option in itertools.product(
            (("min", min), ("max", max)), ["", *[".NaN"] * (kind != "f64")]
        ):
            yield simple(f"{name}{option}.{kind}", extreme(choose, option))
    for name, function in APPROXIMATE.items():
        yield real(f"{name}.approx.f32", function, 1, ulps=2)
    for name in ("sin", "cos"):
        yield real(f"{name}.approx.ftz.f32", lambda x, name=name: getattr(math, name)(x), 1, ulps=2)
    yield real("rsqrt.approx.f64", APPROXIMATE["rsqrt"], 1, ulps=2)
    yield from (
        real(f"{name}.approx.{kind}", APPROXIMATE[name], 1, 1) for name in ("ex2", "tanh") for kind in ("f16", "f16x2")
    )
    yield from (real(f"div.{way}.f32", lambda a, b: a / b, ulps=2) for way in ("approx", "full"))
    yield simple("copysign.f32", lambda a, b: math.copysign(b, a) if a == a else ANY)
    for kind in ("f32", "f64"):
        tests = {"finite": math.isfinite, "infinite": math.isinf, "number": lambda a: a == a, "notanumber": math.isnan}
        tests["subnormal"] = lambda a, kind=kind: a == a and flushed(kind, a) != a
        tests["normal"] = lambda a, kind=kind: math.isfinite(a) and flushed(kind, a) == a
        for name, test in tests.items():
            yield Case(f"{{ .reg .pred p; testp.{name}.{kind} p, %1; selp.u32 %0, 1, 0, p; }}", "u32", (kind,), test)


# For each comparison, whether it holds if the first is less, equal or greater, or if one is a NaN.
COMPARISONS = {"eq": "0100", "ne": "1010", "lt": "1000", "le": "1100", "gt": "0010", "ge": "0110"}
OF_UNSIGNED = {"lo": "1000", "ls": "1100", "hi": "0010", "hs": "0110"}
OF_REALS = {f"{name}u": holds[:3] + "1" for name, holds in COMPARISONS.items()} | {"num": "1110", "nan": "0001"}


def comparisons():
    def holds(row, a, b):
        return row[0 if a < b else 1 if a == b else 2 if a > b else 3] == "1"

    tables = {
        "s32": COMPARISONS,
        "u64": COMPARISONS | OF_UNSIGNED,
        "f32": COMPARISONS | OF_REALS,
        "f16": {"ltu": "1001"},
    }
    for kind, table in tables.items():
        for name, row in table.items():
            text = f"{{ .reg .pred p; setp.{name}.{kind} p, %1, %2; selp.s32 %0, 7, -3, p; }}"
            yield Case(text, "s32", (kind, kind), lambda a, b, row=row: 7 if holds(row, a, b) else -3)
    for name, join in (("and", min), ("or", max), ("xor", lambda a, b: a != b)):
        yield Case(
            f"{{ .reg .pred c, p, q; setp.gt.s16 c, %3, 0; setp.lt.{name}.f64 p|q, %1, %2, !c;"
            f"mov.u32 %0, 0; @p add.u32 %0, %0, 1; @!q add.u32 %0, %0, 2;"
            f"not.pred p, c; {name}.pred p, p, q; @p add.u32 %0, %0, 4; }}",
            "u32",
            ("f64", "f64", "s16"),
            lambda a, b, c, j=join: (
                j(a < b, c <= 0) + 2 * (not j(not a < b, c <= 0)) + 4 * j(c <= 0, j(not a < b, c <= 0))
            ),
        )
    yield simple("set.ge.u32.f32", lambda a, b: -(a >= b), result="u32")
    yield simple("set.ne.f32.s64", lambda a, b: float(a != b), result="f32")
    yield simple("slct.s64.s32", lambda a, b, c: a if c >= 0 else b, "s64 s64 T", "s64")
    yield simple("slct.ftz.u16.f32", lambda a, b, c: a if flushed("f32", c) >= 0 else b, "u16 u16 T", "u16")
    yield Case(
        "{ .reg .pred p; .reg .u32 n; mov.u32 %0, 0; mov.u32 n, %1;\\n again: setp.eq.u32 p, n, 0; @p bra done;"
        "add.u32 %0, %0, n; sub.u32 n, n, 1; bra.uni again;\\n done: }",
        "u32",
        ("count",),
        lambda n: n * (n + 1) // 2,
    )
    yield Case(
        "{ .reg .f32 t; mul.f32 t, %1, 0f40000000; { .reg .f32 t; mov.f32 t, 9.0; } max.f32 %0, t, -1.5; }",
        "f32",
        ("f32",),
        lambda a: max(decoded("f32", encoded("f32", 2 * a)), -1.5) if a == a else -1.5,
    )


WHOLE = {"rni": round, "rzi": math.trunc, "rmi": math.floor, "rpi": math.ceil}


def to_integer(to, source, step):
    def expected(a):
        if a != a:
            return 2 ** (width(to) - 1) if "64" in to + source else 0
        return clamp(to, step(a) if math.isfinite(a) else a)

    return expected


def conversions():
    kinds = ("u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64")
    for to, source in itertools.permutations(kinds, 2):
        if (kinds.index(to) + 3 * kinds.index(source)) % 3 == 0:
            yield simple(f"cvt.{to}.{source}", lambda a: a, 1, to)
        if source in {"s32", "u64", "s64"} and to in {"u8", "s16", "u32"}:
            yield simple(f"cvt.sat.{to}.{source}", lambda a, to=to: clamp(to, a), 1, to)
    yield Case("cvt.s8.s32 %0, %1;", "s32", ("s32",), lambda a: decoded("s8", a % 256))
    for (mode, step), (to, source) in itertools.product(
        WHOLE.items(), (("s32", "f32"), ("u8", "f32"), ("u64", "f32"), ("s64", "f64"), ("u32", "f64"), ("s16", "f16"))
    ):
        yield simple(f"cvt.{mode}.{to}.{source}", to_integer(to, source, step), 1, to)
    for (mode, step), kind in itertools.product(WHOLE.items(), ("f16", "f32", "f64")):
        yield simple(
            f"cvt.{mode}.{kind}.{kind}", lambda a, step=step: math.copysign(step(a), a) if math.isfinite(a) else a, 1
        )
    for mode in ("rn", "rz", "rm", "rp"):
        for to, source in (
            ("f32", "s32"),
            ("f32", "u64"),
            ("f64", "s64"),
            ("f32", "u8"),
            ("f16", "s32"),
            ("f16", "u16"),
        ):
            yield simple(
                f"cvt.{mode}.{to}.{source}", lambda a, to=to, mode=mode: decoded(to, encoded(to, a, mode)), 1, to
            )
        for to, source in (("f32", "f64"), ("f16", "f32"), ("f16", "f64"), *[("bf16", "f32")] * (mode in {"rn", "rz"})):
            yield real(f"cvt.{mode}.{to}.{source}", lambda a: a, 1, result=to)
    for mnemonic in ("f64.f32", "f32.f16", "f64.f16", "f32.bf16", "sat.f32.f32", "ftz.f32.f32", "rn.relu.f16.f32"):
        yield real(f"cvt.{mnemonic}", lambda a: a, 1, result=mnemonic.split(".")[-2])
    for kind, mode in itertools.product(("f16", "bf16"), ("rn", "rz")):
        yield simple(
            f"cvt.{mode}.{kind}x2.f32",
            lambda a, b, kind=kind, mode=mode: (
                encoded(kind, a, mode) << 16 | encoded(kind, b, mode) if a == a and b == b else ANY
            ),
            result="b32",
        )

    def tf32(a):
        if not math.isfinite(a) or not a:
            return a
        step = Fraction(2) ** (max(math.frexp(a)[1], -125) - 11)
        return decoded(
            "f32", encoded("f32", math.copysign(math.floor(abs(Fraction(a)) / step + Fraction(1, 2)) * step, a))
        )

    yield Case("{ .reg .b32 t; cvt.rna.tf32.f32 t, %1; mov.b32 %0, t; }", "f32", ("f32",), tf32)


GROUPS = {
    "integers": [*integers(), *carries()],
    "bits": [*bit_operations(), *comparisons()],
    "reals": list(reals()),
    "conversions": list(conversions()),
}


def _register(kind):
    return {"f32": ("float", "f"), "f64": ("double", "d")}.get(kind) or (
        ("unsigned short", "h") if width(kind) <= 16 else ("unsigned", "r") if width(kind) == 32 else ("Bits", "l")
    )


def program(cases):
    """It prints a line for each case, with each row's result."""
    columns = list(dict.fromkeys((kind, at) for case in cases for at, kind in enumerate(case.sources)))
    statements = []
    for number, case in enumerate(cases):
        (holder, letter), given = _register(case.result), []
        lines = [f"{holder} d;"]
        for at, kind in enumerate(case.sources):
            lines.append(f"auto s{at} = as<{_register(kind)[0]}>(in[{columns.index((kind, at)) * ROWS}]);")
            given.append(f'"{_register(kind)[1]}"(s{at})')
        lines += [f'asm("{case.text}" : "={letter}"(d) : {", ".join(given)});', f"out[{number * ROWS}] = as<Bits>(d);"]
        statements.append("    {\n" + "".join(f"        {line}\n" for line in lines) + "    }\n")
    starts = range(0, len(cases), 25)
    kernels = "".join(
        f"__global__ void from_{start}(const Bits *in, Bits *out) {{\n    in += threadIdx.x, out += threadIdx.x;\n"
        + "".join(statements[start : start + 25])
        + "}\n"
        for start in starts
    )
    values = ",\n".join(", ".join(f"{bits:#x}" for bits in inputs(*column)) for column in columns)
    return f"""#include <cstdio>
using Bits = unsigned long long;
template <class To, class From> __device__ To as(From from) {{
    To to = 0;
    __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}}
{kernels}
static const Bits given[] = {{{values}}};
static Bits results[{len(cases) * ROWS}];
int main() {{
    Bits *in, *out;
    cudaMalloc(&in, sizeof given), cudaMalloc(&out, sizeof results);
    cudaMemcpy(in, given, sizeof given, cudaMemcpyHostToDevice);
    {"".join(f"from_{start}<<<1, {ROWS}>>>(in, out); " for start in starts)}
    cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    for (int i = 0; i < {len(cases) * ROWS}; ++i) printf("%llx%c", results[i], (i + 1) % {ROWS} ? ' ' : '\\n');
}}
"""


def mistakes(cases, stdout):
    """The first for each case."""
    found = {}
    for case, line in zip(cases, stdout.splitlines(), strict=True):
        kind, sources = case.result.removesuffix("x2"), [own.removesuffix("x2") for own in case.sources]
        rows = zip(line.split(), *(inputs(own, at) for at, own in enumerate(case.sources)), strict=True)
        judged = 0
        for (got, *given), shift in itertools.product(rows, (0, 16) if kind != case.result else (0,)):
            numbers = [
                decoded(own, (bits >> shift) % 2 ** width(own)) for own, bits in zip(sources, given, strict=True)
            ]
            bits, expected = (int(got, 16) >> shift) % 2 ** width(kind), case.expected(*numbers)
            judged += expected is not ANY
            if expected is not ANY and not _agrees(kind, bits, expected, case.ulps):
                found.setdefault(case.text, f"of {numbers}: {decoded(kind, bits)!r}, not {expected!r}")
        assert judged >= 25, case.text
    return found


def _agrees(kind, bits, expected, ulps):
    if expected != expected:
        return math.isnan(decoded(kind, bits))
    return abs(bits - encoded(kind, expected)) <= ulps
