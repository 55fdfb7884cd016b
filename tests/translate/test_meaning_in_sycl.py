"""What CUDA defines and a plain SYCL port would not. The values are from CUDA's and PTX's manuals."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends import sycl_implementations
from porting_kit.monitor import Monitor
from porting_kit.source import libraries
from porting_kit.toolchains import catalog, store
from porting_kit.toolchains.compiler import run_tool

HERE = Path(__file__).with_name("meaning")
BOTH = ["cuda", pytest.param("sycl", marks=pytest.mark.slow)]
WIDE = """#include <cstdio>
template <class To> __device__ To as(double x) { return To(x); }
__global__ void k(const double *x, unsigned long long (*y)[5]) {
    const int i = threadIdx.x;
    const float narrow = x[i];
    const size_t first = narrow;
    y[0][i] = first, y[1][i] = (long long)narrow, y[2][i] = size_t(x[i]), y[3][i] = as<long>(x[i]);
    y[4][i] = __float2ull_rz(narrow);
}
__managed__ double x[] = {-1e30, -1.5, 5e9, 1e19, 1e30};
__managed__ unsigned long long y[5][5];
int main() {
    k<<<1, 5>>>(x, y);
    cudaDeviceSynchronize();
    for (auto &row : y) printf("%llu %llu %llu %llu %llu\\n", row[0], row[1], row[2], row[3], row[4]);
}"""


def converted(x, kind, from_double=False):
    """As PTX's `cvt.rzi`. nvcc converts to a char or a short by way of 32 bits."""
    limits = np.iinfo(kind)
    wide = np.iinfo(f"{'i' if limits.min else 'u'}{max(4, limits.bits // 8)}")
    if math.isnan(x):
        whole = 1 << wide.bits - 1 if from_double or wide.bits == 64 else 0
    else:
        whole = int(min(max(float(x), wide.min), wide.max))
    return (whole - limits.min) % (1 << limits.bits) + limits.min


def rows_of(result):
    assert result.outcome.status == 0, result.stderr
    return [[int(word) for word in line.split()] for line in result.stdout.splitlines()]


@pytest.mark.parametrize("dialect", BOTH)
def test_every_way_to_convert_a_real_number_clamps_it(dialect, run):
    x = np.float32([-1e30, -3e9, -40000, -1.5, 0.5, 300, 70000, 3e9, 5e9, np.inf, np.nan])
    with np.errstate(over="ignore"):
        narrow = x.astype(np.float16)
    ways = [*[(x, "i4")] * 11, *[(x, "u4")] * 6, (2 * x, "i4"), (2 * x, "u4"), (x + 1, "i4")]
    ways += [(narrow, "i4"), (narrow, "u4"), (x, "u1"), (x, "i2"), (x, "i8"), (x, "i4", True)]
    ways += [(np.fmin(np.fmax(x, 0), 255), "u1")]
    expected = [[converted(value, *how) for value in values] for values, *how in ways]
    expected += [[(0x800003 + i - 2**24) * 5 + (0x800003 + i) * 5 for i in range(len(x))]]  # __mul24 and __umul24
    assert rows_of(run(pk.load(HERE / "conversions.cu"), dialect)) == expected


def test_a_hip_port_clamps_to_64_bits_where_amds_compiler_does_not(run):
    program = pk.loads(WIDE)
    x = [-1e30, -1.5, 5e9, 1e19, 1e30]
    ways = [(np.float32(x), "u8"), (np.float32(x), "i8"), (x, "u8"), (x, "i8"), (np.float32(x), "u8")]
    expected = [[converted(value, kind) % 2**64 for value in row] for row, kind in ways]
    assert rows_of(run(program)) == rows_of(run(program, "hip")) == expected
    plain = re.sub(r"saturated<([\w ]+)>", r"static_cast<\1>", program.translate("hip").code)
    report = program.verify(to="hip", hip=plain, timed=False)
    # By clang's listing for gfx942, -1.5 has the upper half 0, and the lower half 2^32 - 1.
    assert report.verdicts["hip"] == "different" and report.stdout["hip"].splitlines()[2].split()[1] == str(2**32 - 1)


@pytest.mark.parametrize("dialect", BOTH)
def test_casts_in_a_template_clamp_for_every_pair_of_types(dialect, run):
    x = [-1e30, -3e9, -40000, -200, -1.5, -0.5, 0.5, 200, 300, 70000, 3e9, 5e9, 1e19, 1e30, np.nan]
    expected = [
        [(converted(value, f"{sign}{size}", real is np.float64) + 2**63) % 2**64 - 2**63 for value in real(x)]
        for real in (np.float32, np.float64)
        for size in (1, 2, 4, 8)
        for sign in "iu"
    ]
    assert rows_of(run(pk.load(HERE.parent.parent / "features/casts.cu"), dialect)) == expected


@pytest.mark.parametrize("dialect", BOTH)
def test_failures_set_the_status_and_the_last_error(dialect, run):
    result = run(pk.load(HERE / "errors.cu"), dialect)
    assert result.stdout == (HERE / "errors.out").read_text(), result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rest", "output"),
    [
        ('cudaMemcpy(&value, x, 4, cudaMemcpyDeviceToHost); puts("went on");', None),
        (
            'printf("%d", !!cudaDeviceSynchronize()); printf("%d", !!cudaGetLastError()); printf("%d", !!cudaFree(x));',
            "111",
        ),
    ],
    ids=["unchecked", "checked"],
)
def test_work_that_fails_later_is_reported_at_the_next_wait(rest, output):
    """The CPU device cannot make a kernel fail so, and a host task stands in for one. Such an error is sticky."""
    program = pk.loads(f"""__global__ void k(int *x) {{ *x = 1; }}
        #define FAIL
        int main() {{ int *x, value; cudaMalloc(&x, 4); k<<<1, 1>>>(x); FAIL; {rest} }}""")
    task = 'q.submit([](sycl::handler &group) { group.host_task([] { throw std::runtime_error("it broke"); }); })'
    port = program.translate("sycl").code.replace("#define FAIL", f"#define FAIL {task}")
    report = program.verify(to="sycl", sycl=port, timed=False)
    assert report.stdout["sycl"] == (output or "") and "it broke" in report.stderr["sycl"], report


@pytest.mark.parametrize("dialect", BOTH)
def test_pointers_to_device_functions(dialect, run):
    a, b = 6, 3
    direct = [100 * (a + b) + a % b + 1, a // b, 12 // 4, a - b, a << b]
    chosen = [a - b, a // b, 101 * a * b, a + b + 1, 100 * (a + b) + a - b, a - b]
    assert rows_of(run(pk.load(HERE / "function_pointers.cu"), dialect)) == [direct + chosen]


def device_code(path, folder):
    """The LLVM IR of its port's kernels, before any optimisation could hide what the text asks for."""
    sources, monitor = pk.load(path).translate("sycl").sources, Monitor()
    sycl = sycl_implementations.of_route(None, monitor)
    options = [*libraries.sycl_flags(sources, monitor)[0], "-fsycl", "-fsycl-device-only", "-O0", "-w"]
    cwd = sources.write(folder)
    run_tool([*sycl.command, *options, "-o", "kernels.bc", sources.main.name], cwd, monitor)
    return run_tool([store.ensure(catalog.CLANG, monitor) / "bin/llvm-dis", "kernels.bc", "-o", "-"], cwd, monitor)


@pytest.mark.slow
def test_no_kernel_calls_through_a_pointer(tmp_path):
    calls = [line for line in device_code(HERE / "function_pointers.cu", tmp_path).splitlines() if " call " in line]
    assert calls and [line for line in calls if "@" not in line] == []


@pytest.mark.slow
def test_random_floats_need_no_double(tmp_path):
    code = device_code(HERE / "random_floats.cu", tmp_path)
    assert "spir_kernel" in code and not re.search(r"^(?!!).*\bdouble\b", code, re.MULTILINE)


@pytest.mark.parametrize("dialect", BOTH)
def test_types_that_are_defined_with_their_variables(dialect, run):
    expected = [111 * other + 1000 * (other % 2) for other in (3, 2, 1, 0)] + [sum(3 * t + 4 for t in range(4))]
    assert rows_of(run(pk.load(HERE / "unnamed_types.cu"), dialect)) == [expected]


@pytest.mark.slow
def test_memory_that_the_host_reads_through_thrust_is_shared(run):
    program = pk.load(HERE / "host_reads.cu")
    assert "malloc_device" not in program.translate("sycl").code
    assert rows_of(run(program, "sycl")) == [[5, 5, 5, 2]]
