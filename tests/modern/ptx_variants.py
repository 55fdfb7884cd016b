"""The types and modifiers that ptx_arithmetic.py leaves out. Arithmetic in bfloat16 needs compute capability 9.0."""

import itertools
import math

from tests.modern.ptx_arithmetic import (
    ANY,
    APPROXIMATE,
    ARITHMETIC,
    COMPARISONS,
    OF_REALS,
    OF_UNSIGNED,
    VIDEO,
    Case,
    decoded,
    encoded,
    extreme,
    flushed,
    mistakes,
    program,
    real,
    simple,
    to_integer,
    video,
)

__all__ = ["GROUPS", "mistakes", "program"]
KINDS = "b16", "b32", "b64", "u16", "u32", "u64", "s16", "s32", "s64", "f32", "f64"


def signed_carries():
    """A carry comes of the bits, whatever the sign. Only the upper half of a product depends on that."""
    for kind, n in (("s32", 2**32), ("s64", 2**64)):
        for text, expected in {
            "add.cc.T t, %1, %2; addc.T %0, %3, %4;": lambda a, b, c, d, n=n: (a % n + b % n) // n + c + d,
            "sub.cc.T t, %1, %2; subc.T %0, %3, %4;": lambda a, b, c, d, n=n: (a % n - b % n) // n + c - d,
            "mad.hi.cc.T t, %1, %2, %3; madc.hi.T %0, %1, %2, %4;": (
                lambda a, b, c, d, n=n: (a * b // n % n + c % n) // n + a * b // n + d
            ),
        }.items():
            yield Case(f"{{ .reg .{kind} t; {text.replace('T', kind)} }}", kind, (kind,) * 4, expected)


def reals():
    for (name, exact), kind in itertools.product(ARITHMETIC.items(), ("bf16", "bf16x2")):
        yield real(f"{name}.rn.{kind}", exact)
    for ending in ("rz.f32", "rm.f32", "rp.f64", "rn.ftz.sat.f32"):
        yield real(f"mad.{ending}", lambda a, b, c: a * b + c, 3)
    yield real("div.rn.ftz.f32", lambda a, b: a / b)
    yield real("abs.ftz.f32", abs, 1)
    yield real("neg.ftz.f32", lambda a: -a, 1)
    for name, choose in (("min", min), ("max", max)):
        of_two = extreme(choose, False)
        yield simple(f"{name}.ftz.f32", lambda a, b, f=of_two: f(flushed("f32", a), flushed("f32", b)))
    for name in ("rcp", "sqrt", "rsqrt", "lg2", "ex2"):
        yield real(f"{name}.approx.ftz.f32", APPROXIMATE[name], 1, ulps=2)
    for kind in ("bf16", "bf16x2"):
        yield real(f"ex2.approx.ftz.{kind}", APPROXIMATE["ex2"], 1, ulps=1)
        yield real(f"tanh.approx.{kind}", APPROXIMATE["tanh"], 1, ulps=1)
    yield simple("copysign.f64", lambda a, b: math.copysign(b, a) if a == a else ANY)


def holds(row, a, b):
    return row[0 if a < b else 1 if a == b else 2 if a > b else 3] == "1"


def choices():
    equalities = {name: COMPARISONS[name] for name in ("eq", "ne")}
    tables = {"b": equalities, "u": OF_UNSIGNED, "s": COMPARISONS, "f": COMPARISONS | OF_REALS}
    for letter, table in tables.items():
        kinds = [kind for kind in KINDS if kind[0] == letter]
        turns = zip(itertools.cycle(table.items()), itertools.cycle(kinds), range(max(len(table), len(kinds))))
        for (name, row), kind, _ in turns:
            yield simple(f"set.{name}.s32.{kind}", lambda a, b, row=row: -holds(row, a, b), result="s32")
    for kind in KINDS:
        text = f"{{ .reg .pred p, q; setp.ne.{kind} p, %1, %2; mov.pred q, p; selp.{kind} %0, %3, %1, q; }}"
        yield Case(text, kind, (kind,) * 3, lambda a, b, c: c if holds("1010", a, b) else a)
        yield simple(f"slct.{kind}.s32", lambda a, b, c: a if c >= 0 else b, f"{kind} {kind} T", kind)
        yield simple(f"mov.{kind}", lambda a: a, 1)
    for name, join in (("and", min), ("or", max), ("xor", lambda a, b: a != b)):
        yield Case(
            f"{{ .reg .pred c; setp.gt.ftz.f32 c, %3, 0.0; set.lt.{name}.ftz.f32.f32 %0, %1, %2, !c; }}",
            "f32",
            ("f32",) * 3,
            lambda a, b, c, join=join: float(join(flushed("f32", a) < flushed("f32", b), not flushed("f32", c) > 0)),
        )
    yield Case(
        "{ .reg .b8 low, high; mov.b16 {low, high}, %1; mov.b16 %0, {high, low}; }",
        "b16",
        ("b16",),
        lambda a: a >> 8 | a << 8,
    )


def conversions():
    yield simple("cvt.rpi.ftz.s8.f32", lambda a: to_integer("s8", "f32", math.ceil)(flushed("f32", a)), 1, "s8")
    yield simple("cvt.rni.sat.u16.f32", to_integer("u16", "f32", round), 1, "u16")
    for source in ("s8", "s16", "u32"):
        yield simple(f"cvt.rz.ftz.f32.{source}", lambda a: decoded("f32", encoded("f32", a, "rz")), 1, "f32")
    yield simple("cvt.rn.sat.f32.s32", lambda a: float(a > 0), 1, "f32")
    yield simple(
        "cvt.rn.relu.f16x2.f32",
        lambda a, b: encoded("f16", max(0.0, a)) << 16 | encoded("f16", max(0.0, b)) if a == a and b == b else ANY,
        result="b32",
    )


_SUMS = [video(name, 2, ("u32", "s32", "u32"), ".add") for name in VIDEO]
GROUPS = {"variants": [*signed_carries(), *_SUMS, *reals(), *choices(), *conversions()]}
