"""Arithmetic and conversions with directed rounding, in all three dialects, against exact fractions."""

import functools
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import porting_kit as pk
from tests.names.functions import DIRECTED, directed_program

COUNT = 2048


def rounded(exact, kind, mode):
    """`exact` is a fraction other than 0."""
    info, size = np.finfo(kind), abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    spacing = Fraction(2) ** (max(exponent - (size < Fraction(2) ** exponent), info.minexp) - info.nmant)
    outward = mode == ("u" if exact > 0 else "d")
    size = (math.ceil if outward else math.floor)(size / spacing) * spacing
    size = float(size) if size <= Fraction(float(info.max)) else math.inf if outward else float(info.max)
    return size if exact > 0 else -size


def root(value):
    """The square root if that is exact, and otherwise a fraction that lies between the same two doubles."""
    scaled = value * 4**700
    whole = math.isqrt(math.floor(scaled))
    return Fraction(2 * whole + (whole * whole != scaled), 2**701)


def expected(operation, mode, kind, operands):
    """Infinities, NaNs and zeros come from IEEE 754's rules, by NumPy; all else is exact."""
    a, b, c = map(np.float64, operands)
    used = {"rcp": [a], "sqrt": [a], "fma": [a, b, c], "narrow": [a]}.get(operation, [a, b])
    functions = {
        "add": lambda a, b: a + b, "sub": lambda a, b: a - b, "mul": lambda a, b: a * b, "div": lambda a, b: a / b,
        "rcp": lambda a: 1 / a, "fma": lambda a, b, c: a * b + c, "narrow": lambda a: a,
        "sqrt": lambda a: root(a) if isinstance(a, Fraction) else np.sqrt(a),
    }  # fmt: skip
    undefined = {"div": b == 0, "rcp": a == 0, "sqrt": a < 0}.get(operation)
    if not undefined and np.isfinite(used).all() and (exact := functions[operation](*map(Fraction, used))):
        return rounded(exact, kind, mode)
    # Only signs matter now, and they cannot overflow. Downward, a sum that cancels is -0.
    signs = [np.sign(value) if np.isfinite(value) and value else value for value in used]
    with np.errstate(all="ignore"):
        if mode == "d" and operation in {"add", "sub", "fma"}:
            return -functions[operation](*np.multiply(signs, [-1, 1, -1] if operation == "fma" else -1))
        return functions[operation](*signs)


@functools.cache
def operands(kind):
    """Edge values against each other; then numbers of any size, of like size, and those that cancel or underflow."""
    info, rng = np.finfo(kind), np.random.default_rng(22)
    edges = [0, info.smallest_subnormal, 3 * info.smallest_subnormal, info.tiny, 1, 1 + info.eps, 3, info.max, np.inf]
    edges = np.array([*edges, *np.negative(edges), np.nan], kind)
    pairs = np.array(list(itertools.product(edges, edges)))
    rows = [np.column_stack([pairs, rng.choice(edges, len(pairs))]) for _ in range(2)]

    def drawn(least, most, count=220, bits=info.nmant):
        fractions = (1 + rng.integers(0, 2**bits, count) / 2**bits) * rng.choice([-1, 1], count)
        return np.ldexp(fractions, rng.integers(least, most, count)).astype(kind)

    least, most, half = info.minexp - info.nmant, info.maxexp, info.minexp // 2
    rows += [np.column_stack([drawn(*sizes) for _ in range(3)]) for sizes in ((least, most), (-3, 3))]
    rows += [np.column_stack([drawn(-2, 2, bits=3), drawn(-2, 2, bits=3), drawn(least, 0)])]
    rows += [np.column_stack([drawn(half - 30, half), drawn(half - 10, half + 10), drawn(least, info.minexp + 2)])]
    rows += [np.column_stack([drawn(most - 2, most), drawn(-1, 2), drawn(most - info.nmant, most)])]
    a, b = (drawn(-5, 5, COUNT - sum(map(len, rows))) for _ in range(2))
    rows += [np.column_stack([a, b, -a * b * rng.choice(np.array([1, 1 + info.eps, 2.0**-info.nmant], kind), len(a))])]
    return np.concatenate(rows).astype(kind)


@pytest.fixture(scope="module")
def wanted():
    columns = []
    for name, (kind, operation, mode) in DIRECTED.items():
        result = np.float32 if operation == "narrow" else kind
        columns.append((name, kind, np.array([expected(operation, mode, result, row) for row in operands(kind)])))
    return columns


@pytest.mark.parametrize("to", ["hip", "sycl"])
def test_each_operation_is_exact(to, wanted):
    kernel = pk.loads(directed_program()).kernels["directed"][COUNT // 64, 64]
    out = np.zeros((COUNT, len(DIRECTED)))
    report = kernel.verify(operands(np.float32), operands(np.float64), out, to=to, timed=False)
    assert report.arrays.keys() == {"cuda", to}, report
    for dialect, arrays in report.arrays.items():
        for (name, kind, values), found in zip(wanted, arrays["out"].reshape(out.shape).T, strict=True):
            wrong = (found.view(np.int64) != values.view(np.int64)) & ~(np.isnan(found) & np.isnan(values))
            assert not wrong.any(), (dialect, name, operands(kind)[wrong][:3], found[wrong][:3], values[wrong][:3])
    assert report.ok, report
