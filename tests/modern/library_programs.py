"""Writes a CUDA program of many library calls from NumPy's arrays, with a check of what each call must leave."""

import functools
import re

import numpy as np

import porting_kit as pk
from porting_kit import features
from porting_kit.monitor import Monitor
from porting_kit.toolchains import rocm

PADDING = 99
_CALL = re.compile(r"if \(!\((\w+)\(")
# By BLAS's letter: NumPy's type, C++'s, and CUDA's name for it.
TYPES = {
    "S": (np.float32, "float", "CUDA_R_32F"),
    "D": (np.float64, "double", "CUDA_R_64F"),
    "C": (np.complex64, "cuComplex", "CUDA_C_32F"),
    "Z": (np.complex128, "cuDoubleComplex", "CUDA_C_64F"),
}
_IN_CPP = {np.dtype(own): name for own, name, _ in TYPES.values()} | {
    np.dtype(np.int8): "int8_t",
    np.dtype(np.int32): "int",
    np.dtype(np.int64): "int64_t",
    np.dtype(np.float16): "__half",
    np.dtype(np.uint16): "__nv_bfloat16",
}


def padded(matrix, by_rows=False, extra=2):
    """As it lies in memory, and its leading dimension."""
    lines = matrix if by_rows else matrix.T
    return np.pad(lines, ((0, 0), (0, extra)), constant_values=PADDING).ravel(), lines.shape[1] + extra


def unpadded(memory, rows, columns, by_rows=False):
    lines = memory.reshape(rows if by_rows else columns, -1)
    length = columns if by_rows else rows
    assert (lines[:, length:] == PADDING).all()
    return lines[:, :length] if by_rows else lines[:, :length].T


def assert_close(actual, expected):
    tolerance = 0 if actual.dtype.kind == "i" else 200 * np.finfo(actual.dtype).eps
    np.testing.assert_allclose(actual, expected, tolerance, tolerance * np.abs(expected).max(initial=0))


def edited(program, to, old, new):
    """The report on its port with one change."""
    code = program.translate(to).code
    assert code.count(old) == 1, code
    return program.verify(to=to, timed=False, **{to: code.replace(old, new)})


@functools.cache
def _amds_headers():
    headers = (rocm.find(Monitor(), features.LIBRARIES).root / "include").glob("hips*/**/*.h")
    return re.sub(r"(?s)/\*.*?\*/", "", "".join(path.read_text() for path in headers))


def parameters_in_rocm(function):
    return re.findall(r"(\w+)[,)]", re.search(rf"_t {function}\(([^;]*);", _amds_headers())[1])


class Program:
    def __init__(self, header, success):
        self._header, self._success = header, success
        self._lines, self._checks, self._types = [], [], {}
        self._random = np.random.default_rng(7)

    def random(self, letter, *shape):
        """Eighths, which every type holds exactly. None is zero."""
        parts = self._random.integers(1, 17, (2, *shape)) * self._random.choice([-1, 1], (2, *shape)) / 8
        return (parts[0] + 1j * parts[1] if letter in "CZ" else parts[0]).astype(TYPES[letter][0])

    def add(self, line):
        self._lines.append(line)

    def fresh(self, declaration):
        """Declares a variable of that type, and returns its name."""
        self.add(f"{declaration} {(name := f'v{len(self._lines)}')}{{}};")
        return name

    def call(self, function, *arguments, status=None):
        self.require(f"{function}({', '.join(map(str, arguments))}) == {status or self._success}")

    def require(self, condition):
        self.add(f'if (!({condition})) return printf("failed: {len(self._lines)}\\n"), 1;')

    def on_host(self, values):
        values, name = np.ravel(values), f"v{len(self._lines)}"
        words = ", ".join(map(hex, np.frombuffer(values.tobytes().ljust(values.nbytes // 8 * 8 + 8), np.uint64)))
        self.add(f"alignas(16) static const uint64_t {name}[] = {{{words}}};")
        return name

    def on_device(self, values):
        values = np.ravel(values)
        source, name = self.on_host(values), self.fresh(f"{_IN_CPP[values.dtype]} *")
        self._types[name] = values.dtype
        self.add(f"cudaMalloc(&{name}, {values.nbytes or values.itemsize});")
        self.add(f"cudaMemcpy({name}, {source}, {values.nbytes}, cudaMemcpyHostToDevice);")
        return name

    def workspace(self, count, element="char"):
        name = self.fresh(f"{element} *")
        self.add(f"cudaMalloc(&{name}, {count} * sizeof({element}));")
        return name

    def check(self, title, function, *buffers):
        """`function` is given what those buffers hold at the end."""
        self._checks.append((title, function, buffers))

    def expect(self, title, buffer, values):
        self.check(title, lambda actual: assert_close(actual, np.ravel(values)), buffer)

    def checked_functions(self):
        """Those that are called with a buffer that a check looks at, or with a descriptor of one."""
        watched = {buffer for title, _, buffers in self._checks for buffer in buffers if title != "info"}
        calls = [(found[1], re.findall(r"\bv\d+", line)) for line in self._lines if (found := _CALL.match(line))]
        describing = (given for function, given in calls if re.search("Create|SetPointers", function))
        watched |= {given[0] for given in describing if watched.intersection(given)}
        return {function for function, given in calls if watched.intersection(given)}

    @property
    def text(self):
        body = "".join(f"    {line}\n" for line in self._lines)
        headers = "".join(f"#include <{name}>\n" for name in (self._header, "cstdint", "cstdio"))
        return f'{headers}int main() {{\n{body}    cudaDeviceSynchronize();\n    printf("done\\n");\n}}\n'

    def verify(self, to):
        """Holds the original and the port to each check, and returns the report."""
        report = pk.loads(self.text).verify(to=to, timed=False, timeout=300)
        assert [report.stdout.get(dialect) for dialect in ("cuda", to)] == ["done\n"] * 2, report
        for dialect in ("cuda", to):
            arrays = report.arrays[dialect]
            for title, function, buffers in self._checks:
                try:
                    function(*(np.frombuffer(arrays[name].tobytes(), self._types[name]) for name in buffers))
                except AssertionError as error:
                    raise AssertionError(f"{title}, in {dialect}: {error}") from error
        return report
