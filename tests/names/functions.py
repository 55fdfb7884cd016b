"""Device functions as calls, each beside its value by NumPy, Python's own math or exact fractions."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from porting_kit.translate import tables
from porting_kit.translate.helpers import VECTOR_TYPES

THREADS = 8


@dataclass(frozen=True)
class Family:
    """`prelude` declares what the calls use, from `x` and `y`. Each call is stored as a `stored`."""

    prelude: str
    x: np.ndarray
    y: np.ndarray
    calls: dict[str, object]
    rtol: float
    headers: str = ""
    stored: str = "double"

    def program(self):
        lines = "\n".join(f"    *out++ = {call};" for call in self.calls)
        return f"""{self.headers}
__global__ void calls(const double *xs, const double *ys, {self.stored} *out) {{
    const int lane = threadIdx.x;
    const double x = xs[lane], y = ys[lane];
    out += lane * {len(self.calls)};
    {self.prelude}
{lines}
}}"""

    def expected(self):
        kind = np.float64 if self.stored == "double" else np.uint64
        return np.stack([np.broadcast_to(np.asarray(values, kind), THREADS) for values in self.calls.values()], axis=1)


def _math(kind, suffix, rtol):
    x, y = np.arange(-3.5, 4) / 4, np.arange(THREADS) * 0.75 + 1.25
    names = "acos asin asinh atan atanh cbrt ceil cos cosh exp exp2 expm1 fabs floor log1p rint sin sinh tan tanh trunc"
    one = {name: getattr(np, name.replace("a", "arc", 1) if name[0] == "a" else name) for name in names.split()}
    one |= {name: np.vectorize(getattr(math, name)) for name in ("erf", "erfc")}
    calls = {f"{name}{suffix}(a)": function(x) for name, function in one.items()}
    exponents = np.frexp(y)[1] - 1
    others = {
        "acosh(b)": np.arccosh(y), "log(b)": np.log(y), "log2(b)": np.log2(y), "log10(b)": np.log10(y),
        "sqrt(b)": y**0.5, "exp10(a)": 10**x, "ilogb(b)": exponents, "logb(b)": exponents, "ldexp(a, 3)": 8 * x,
        "lgamma(b + 2)": [*map(math.lgamma, y + 2)], "tgamma(b)": [*map(math.gamma, y)], "round(b)": np.floor(y + 0.5),
        "atan2(a, b)": np.arctan2(x, y), "copysign(b, a)": np.copysign(y, x), "fdim(b, 4 * a)": (y - 4 * x).clip(0),
        "fma(a, b, a)": x * y + x, "fmax(a, -a)": abs(x), "fmin(a, b - 2)": np.minimum(x, y - 2), "pow(b, a)": y**x,
        "fmod(b, a)": np.fmod(y, x), "remainder(b, a)": [*map(math.remainder, y, x)], "hypot(a, b)": np.hypot(x, y),
        "nextafter(b, b + 1) > b": 1, "rhypot(a, b)": 1 / np.hypot(x, y),
        "norm3d(a, b, 2)": np.hypot(np.hypot(x, y), 2),
        "rnorm3d(a, b, 2)": (x * x + y * y + 4) ** -0.5, "norm4d(a, b, 2, 3)": (x * x + y * y + 13) ** 0.5,
    }  # fmt: skip
    calls |= {call.replace("(", f"{suffix}(", 1): values for call, values in others.items()}
    calls |= {"isfinite(a / 0) != 0": 0, "isinf(a / 0) != 0": 1, "isnan(a / 0 * 0) != 0": 1, "signbit(a) != 0": x < 0}
    calls |= {"__fmaf_ieee_rn(a, b, a)": x * y + x}
    calls |= {"sine": np.sin(np.pi * x), "cosine": np.cos(np.pi * x)}
    return Family(
        f"const {kind} a = x, b = y; {kind} sine, cosine; sincospi{suffix}(a, &sine, &cosine);", x, y, calls, rtol
    )


_INTEGERS = {
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "ll": np.int64,
    "ull": np.uint64,
}
_FLOATS = {"half": np.float16, "float": np.float32, "double": np.float64}
_ROUNDINGS = {"n": round, "z": math.trunc, "u": math.ceil, "d": math.floor}


def _converted(value, to, mode):
    """As PTX's `cvt`: rounded as the suffix says, and clamped to an integer's range."""
    if to in _INTEGERS:
        limits = np.iinfo(_INTEGERS[to])
        return min(max(_ROUNDINGS[mode](value), limits.min), limits.max) % 2**64
    spacing = Fraction(2) ** (math.floor(abs(value)).bit_length() - 1 - np.finfo(_FLOATS[to]).nmant)
    return int(np.float64(_ROUNDINGS[mode](value / spacing) * spacing).view(np.uint64))


def _conversions():
    x = np.array([1.5, 2.5, -2.5, -1.25, 7.9, 40000.7, -40000.3, 1e10 / 3])
    y = np.array([1, -3, 2049, 2**24 + 1, -(2**24) - 3, 2**30 + 77, 12345, -54321], float)
    wide = [int(number) * (2**31 + 1) for number in y]
    sources = {
        "double": ("x", x), "float": ("float(x)", x.astype(np.float32)),
        "half": ("__float2half(fminf(x, 6e4f))", x.clip(max=6e4).astype(np.float32).astype(np.float16)),
        "short": ("short(int(y) % 30000)", np.fmod(y, 30000)),
        "ushort": ("(unsigned short)(abs(int(y)) % 60000)", abs(y) % 60000),
        "int": ("int(y)", y), "uint": ("unsigned(int(y))", y % 2**32),
        "ll": ("wide", wide), "ull": ("(unsigned long long)wide", [number % 2**64 for number in wide]),
    }  # fmt: skip
    calls = {}
    for name in sorted(tables.cuda_names()):
        if (parts := re.fullmatch(r"__([a-z]+)2([a-z]+)_r(.)", name)) and {parts[1], parts[2]} <= sources.keys():
            origin, to, mode = parts.groups()
            argument, values = sources[origin]
            if to == "half":  # whose range is small
                argument, values = f"{argument} % 60000", [math.fmod(number, 60000) for number in values]
            if (origin, to) == ("float", "half"):
                continue
            call = f"{name}({argument})"
            call = f"__half2float({call})" if to == "half" else call
            exact = (Fraction(number if isinstance(number, int) else float(number)) for number in values)
            calls[call if to in _INTEGERS else f"__double_as_longlong({call})"] = [
                _converted(v, to, mode) for v in exact
            ]
    prelude = "const long long wide = (long long)y * 2147483649ll;"
    return Family(prelude, x, y, calls, 0, "#include <cuda_fp16.h>", "unsigned long long")


# By name: the type of its operands, its operation and its direction. tests/modern has what each must give.
DIRECTED = {
    f"__{name}_r{mode}": (kind, operation, mode)
    for kind, letter, others in (
        (np.float32, "f", {"fmaf": "fma", "fmaf_ieee": "fma"}),
        (np.float64, "d", {"fma": "fma", "double2float": "narrow"}),
    )
    for name, operation in ({letter + own: own for own in ("add", "sub", "mul", "div", "rcp", "sqrt")} | others).items()
    for mode in "zud"
}


def directed_program():
    lines = []
    for name, (kind, operation, _) in DIRECTED.items():
        count = {"rcp": 1, "sqrt": 1, "narrow": 1, "fma": 3}.get(operation, 2)
        given = (f"{'floats' if kind == np.float32 else 'doubles'}[3 * i + {index}]" for index in range(count))
        lines.append(f"    *out++ = {name}({', '.join(given)});\n")
    return f"""__global__ void directed(const float *floats, const double *doubles, double *out) {{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out += i * {len(DIRECTED)};
{"".join(lines)}}}"""


def _halves():
    x, y = np.arange(-3.5, 4) * 0.75, np.array([0.25, 1.875, 1.125, 3, 0.375, 2, 1.875, 4.5])
    unary = {
        "ceil": np.ceil, "cos": np.cos, "exp": np.exp, "exp2": np.exp2, "floor": np.floor, "log": np.log,
        "log2": np.log2, "rcp": np.reciprocal, "rint": np.rint, "rsqrt": lambda v: v**-0.5, "sin": np.sin,
        "sqrt": np.sqrt, "trunc": np.trunc,
    }  # fmt: skip
    calls = {f"__half2float(h{name}(b))": function(y) for name, function in unary.items()}
    calls |= {f"__high2float(h2{name}(bb))": function(y) for name, function in unary.items()}
    for name, truth in {"eq": x == y, "ne": x != y, "ge": x >= y, "le": x <= y, "lt": x < y}.items():
        calls |= {f"__h{name}(a, b)": truth, f"__low2float(__h{name}2(ab, bb))": truth}
    for name, truth in {"eq": x == y, "ne": x != y, "ge": x >= y, "le": x <= y, "lt": x < y, "gt": x > y}.items():
        calls |= {f"__h{name}u(a, b)": truth, f"__h{name}u(a, decltype(a)(NAN))": x == x}
    calls |= {
        "__low2float(__h2div(ab, bb))": x / y, "__low2float(__habs2(ab))": abs(x), "__low2float(__hneg2(ab))": -x,
        "__low2float(__hmin2(ab, bb))": np.minimum(x, y), "__low2float(__hsub2(ab, bb))": x - y,
        "__half2float(__low2half(ab))": x, "__hisnan(a)": 0, "__hisnan(__ushort_as_half(0x7E00))": 1,
        "__bfloat162float(__low2bfloat16(cd))": x, "__bfloat162float(__high2bfloat16(cd))": y,
        "__high2float(__halves2bfloat162(d, c))": x, "__high2float(make_bfloat162(c, d))": y,
        "__high2float(__bfloat162bfloat162(c))": x,
        "__bfloat16_as_ushort(c)": x.astype(np.float32).view(np.uint32) >> 16,
        "__bfloat162float(__ushort_as_bfloat16(0x4049))": 3.140625,
    }  # fmt: skip
    prelude = """const nv_half a = __double2half(x), b = __float2half_rn(y);
    const nv_half2 ab = make_half2(a, b);
    const __half2 bb = make_half2(b, b);
    const nv_bfloat16 c = __float2bfloat16_rn(x), d = __float2bfloat16_rn(y);
    const nv_bfloat162 cd = __float22bfloat162_rn(make_float2(x, y));"""
    return Family(prelude, x, y, calls, 2**-10, "#include <cuda_bf16.h>\n#include <cuda_fp16.h>")


def _complexes():
    x, y = np.arange(-3.5, 4) / 4, np.arange(THREADS) * 0.25 + 0.5
    z, w = x + 1j * y, 2 - 1j
    values = {
        "cuCaddf(zf, wf)": z + w, "cuCdivf(zf, wf)": z / w, "cuCfmaf(zf, wf, zf)": z * w + z, "cuCmul(z, w)": z * w,
        "cuConj(z)": z.conj(), "cuCsub(z, w)": z - w,
    }  # fmt: skip
    calls = {
        f"{call}.{part}": getattr(v, of) for call, v in values.items() for part, of in (("x", "real"), ("y", "imag"))
    }
    calls |= {"cuCabsf(zf)": abs(z), "cuCimag(z)": y}
    prelude = """const cuDoubleComplex z = make_cuDoubleComplex(x, y), w = make_cuDoubleComplex(2, -1);
    const cuComplex zf = cuComplexDoubleToFloat(z), wf = cuComplexDoubleToFloat(w);"""
    return Family(prelude, x, y, calls, 1e-6, "#include <cuComplex.h>")


def _thrust_complexes():
    x, y = np.arange(-3.5, 4) / 4, np.arange(THREADS) * 0.25 + 0.5
    z = x + 1j * y
    names = "acos asin atan conj cos cosh exp log log10 sin sinh sqrt tan tanh"
    values = {f"thrust::{name}(z)": getattr(np, re.sub("^a", "arc", name))(z) for name in names.split()}
    values |= {"thrust::polar(y, x)": y * np.exp(1j * x), "thrust::proj(z)": z, "thrust::pow(z, z)": z**z}
    calls = {f"{call}.{part}()": getattr(value, part) for call, value in values.items() for part in ("real", "imag")}
    calls |= {"thrust::abs(z)": abs(z), "thrust::arg(z)": np.angle(z), "thrust::norm(z)": abs(z) ** 2}
    return Family("const thrust::complex<double> z(x, y);", x, y, calls, 1e-12, "#include <thrust/complex.h>")


def _words():
    x, y = np.array([12, 3, 7, 0, 9, 9, 21, 6.0]), np.array([10, 5, 7, 4, 2, 9, 1, 15.0])
    a, b, lane = x.astype(int), y.astype(int), np.arange(THREADS)
    updates = {
        "Add": a + b, "Sub": a - b, "And": a & b, "Or": a | b, "Xor": a ^ b, "Exch": b,
        "Min": np.minimum(a, b), "Max": np.maximum(a, b),
    }  # fmt: skip
    calls = {}
    for scope in ("block", "system"):
        for name, after in updates.items():
            calls[f"(*word = a, old = atomic{name}_{scope}(word, b), old * 100 + __ldca(word))"] = a * 100 + after
        calls[f"(*word = a, atomicCAS_{scope}(word, b, 50), __threadfence_{scope}(), *word)"] = np.where(a == b, 50, a)
    calls |= {
        "(*word = a, atomicInc_system((unsigned *)word, b), *word)": np.where(a >= b, 0, a + 1),
        "(*word = a, atomicDec_system((unsigned *)word, b), *word)": np.where((a == 0) | (a > b), b, a - 1),
        "(__stwb(word, a), __ldlu(word))": a, "(__stwt(word, b), *word)": b, "umax(a, b)": np.maximum(a, b),
        "__mul64hi(-(1ll << 62), a)": -a // 4, "__all(a < 30) != 0": 1, "__any(a == 8) != 0": 0,
        "__ballot(a > b)": (a > b) @ 2**lane, "__shfl(a, 2)": a[2], "__shfl_up(a, 1)": a[(lane - 1).clip(0)],
        "__shfl_xor(a, 3)": a[lane ^ 3],
    }  # fmt: skip
    prelude = "const int a = x, b = y; int old, *word = words + lane;"
    return Family(prelude, x, y, calls, 0, f"__device__ int words[{THREADS}];")


def _vectors():
    x, calls = np.arange(THREADS) + 1.0, {}
    for name in VECTOR_TYPES:
        count = int(name[-1])
        size = {"char": 1, "short": 2, "int": 4, "float": 4}.get(name[:-1].removeprefix("u"), 8)
        parts = ", ".join(f"x + {index}" for index in range(count))
        calls |= {f"make_{name}({parts}).{'xyzw'[count - 1]}": x + count - 1, f"sizeof({name})": count * size}
    return Family("", x, x, calls, 0)


# The tolerances are a few units in the last place, as CUDA's manual allows each type.
FAMILIES = {
    "float": _math("float", "f", 1e-6),
    "double": _math("double", "", 2e-15),
    "conversions": _conversions(),
    "halves": _halves(),
    "complexes": _complexes(),
    "thrust-complexes": _thrust_complexes(),
    "words": _words(),
    "vectors": _vectors(),
}
