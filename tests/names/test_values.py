"""The names that no other program uses, on the engine and in both ports."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from tests.names.functions import FAMILIES, THREADS

HERE = Path(__file__).parent
pytestmark = pytest.mark.slow


@pytest.mark.parametrize("dialect", ["cuda", "hip", "sycl"])
@pytest.mark.parametrize("path", sorted(HERE.glob("*.out")), ids=lambda path: path.stem)
def test_programs_print_what_the_manuals_say(path, dialect, run):
    result = run(pk.load(path.with_suffix(".cu")), dialect)
    assert (result.stdout, result.outcome.status) == (path.read_text(), 0), result.stderr


@pytest.mark.parametrize("dialect", ["cuda", "hip"])
def test_names_that_sycl_lacks(dialect, run):
    program = pk.loads("""int main() {
        const cudaDeviceAttr attribute = cudaDevAttrMaxThreadsPerBlock;
        int threads;
        cudaDeviceGetAttribute(&threads, attribute, 0);
        printf("%d", threads);
    }""")
    assert run(program, dialect).stdout == "1024"


@pytest.mark.parametrize("dialect", ["cuda", "hip", "sycl"])
def test_the_bits_of_a_half(dialect, run):
    program = pk.loads("""#include <cuda_fp16.h>
    int main() {
        __half_raw bits = __float2half(1);
        printf("%x", bits.x);
        bits.x += 1 << 10;
        printf(" %g", __half2float(bits));
    }""")
    assert run(program, dialect).stdout == f"{np.float16(1).view(np.uint16):x} 2"


@pytest.mark.parametrize("to", ["hip", "sycl"])
@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_device_functions(family, to):
    expected = family.expected()
    kernel = pk.loads(family.program()).kernels["calls"][1, THREADS]
    report = kernel.verify(family.x, family.y, np.zeros_like(expected), to=to, timed=False)
    assert report.arrays.keys() == {"cuda", to}, report
    for dialect, arrays in report.arrays.items():
        results = zip(family.calls, arrays["out"].reshape(expected.shape).T, expected.T, strict=True)
        wrong = {
            call: (got, want)
            for call, got, want in results
            if not (np.allclose(got, want, family.rtol, 0) if family.rtol else np.array_equal(got, want))
        }
        assert not wrong, dialect
