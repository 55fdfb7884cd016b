"""Wrong edits that give the original's results in every run on the CPU."""

import numpy as np
import pytest

import porting_kit as pk
from tests.pytorch.test_extensions import CASES

TIMED = """#include <chrono>
#include <cstdio>
__global__ void count(int *x) { atomicAdd(reinterpret_cast<float *>(x), 1.0f); }
int main() {
    int *x;
    cudaMallocManaged(&x, 4);
    *x = 0;
    const auto start = std::chrono::steady_clock::now();
    count<<<1, 32>>>(x);
    cudaDeviceSynchronize();
    const auto end = std::chrono::steady_clock::now();
    printf("%f s\\n", std::chrono::duration<double>(end - start).count());
}"""
SORTED = """#include <thrust/execution_policy.h>
#include <thrust/sort.h>
int main() {
    int *keys, *values;
    cudaMallocManaged(&keys, 400), cudaMallocManaged(&values, 400);
    for (int i = 0; i < 100; ++i) keys[i] = i * i % 7, values[i] = i;
    thrust::stable_sort_by_key(thrust::device, keys, keys + 100, values);
    cudaDeviceSynchronize();
}"""
THREADED = """#include <omp.h>
#include <cstdio>
__global__ void fill(int *x) { x[threadIdx.x] = threadIdx.x; }
int main() {
    int *x, sum = 0;
    cudaMallocManaged(&x, 128);
    fill<<<1, 32>>>(x);
    cudaDeviceSynchronize();
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 32; ++i) sum += x[i];
    printf("%d\\n", sum);
}"""
JACOBI = """#include <cusolverDn.h>
__global__ void fill(int *x) { *x = 1; }
int main() {
    int *x;
    const int sweeps = 15;
    cudaMalloc(&x, 4);
    fill<<<1, 1>>>(x);
    syevjInfo_t settings;
    cusolverDnCreateSyevjInfo(&settings);
    cusolverDnXsyevjSetMaxSweeps(settings, sweeps);
}"""


def codes(program, verify, old, new):
    port = program.translate("hip").code
    assert old in port
    report = verify(to="hip", hip=port.replace(old, new), timed=False)
    return report.verdicts["hip"], report.reason_codes["hip"][-1]


@pytest.mark.parametrize(
    ("source", "old", "new", "outcome"),
    [
        (TIMED, "(end - start)", "(start - end)", ("inconclusive", "wrong-line")),
        (TIMED, "(end - start)", "(end - start + end - start)", ("identical", "all-identical")),
        (TIMED, "atomicAdd", "unsafeAtomicAdd", ("inconclusive", "unsafe-atomic")),
        (THREADED, " reduction(+ : sum)", "", ("inconclusive", "host-threads-untried")),
        pytest.param(THREADED, "#pragma omp", "//", ("identical", "all-identical"), marks=pytest.mark.slow),
        pytest.param(
            THREADED,
            "int *x, sum",
            "int *x; static int sum",
            ("inconclusive", "host-threads-untried"),
            marks=pytest.mark.slow,
        ),
        pytest.param(JACOBI, "hipsolverDnXsyevjSet", "//", ("inconclusive", "jacobi-limit"), marks=pytest.mark.slow),
        pytest.param(JACOBI, "= 15", "= 1", ("inconclusive", "jacobi-limit"), marks=pytest.mark.slow),
        pytest.param(SORTED, "stable_sort", "sort", ("inconclusive", "less-stable"), marks=pytest.mark.slow),
        pytest.param(
            SORTED,
            "thrust::stable_sort",
            "\n#if 0\nthrust::stable_sort_by_key\n#endif\nthrust::sort",
            ("inconclusive", "less-stable"),
            marks=pytest.mark.slow,
        ),
    ],
    ids=[
        "negative time",
        "longer time",
        "unsafe atomic",
        "no reduction",
        "one thread",
        "static",
        "no limit",
        "sweeps",
        "unstable sort",
        "stable only in dead code",
    ],
)
def test_an_edit_to_a_program(source, old, new, outcome):
    program = pk.loads(source)
    assert codes(program, program.verify, old, new) == outcome


@pytest.mark.parametrize(
    ("of_original", "of_port", "passes"),
    [
        ("", "-munsafe-fp-atomics", False),
        ("-ftz=true", "-ffp-model=fast", False),
        ("--use_fast_math", "-ffast-math", True),
    ],
)
def test_a_flag_that_only_the_ports_build_has(tmp_path, of_original, of_port, passes):
    (tmp_path / "a.cu").write_text(TIMED)
    program = pk.load(tmp_path / "a.cu", flags=of_original)
    (port := tmp_path / "port").mkdir()
    (port / "a.hip").write_text(program.translate("hip").code)
    (port / "Makefile").write_text(f"a:\n\thipcc {of_port} a.hip -o a\n")
    report = program.verify(to="hip", hip=port, timed=False)
    assert (report.ok, "flag-left-out" in report.reason_codes["hip"]) == (passes, not passes)


@pytest.mark.slow
def test_an_edited_port_that_the_checker_cannot_run():
    program = pk.loads(TIMED)
    unknown = "sycl::reduce_over_group(sycl::ext::oneapi::experimental::this_kernel::get_opportunistic_group(), 1, "
    port = program.translate("sycl").code.replace(
        "atomicAdd(reint", f"if (!x) {unknown}sycl::plus<>()); atomicAdd(reint"
    )
    assert program.verify(to="sycl", sycl=port, timed=False).reason_codes["sycl"][-1] == "edits-uncheckable"


def test_rounding_in_the_other_direction():
    program = pk.loads("__global__ void k(float *x) { x[threadIdx.x] = __fadd_rd(x[threadIdx.x], 0.1f); }")
    launch, x = program.kernels["k"][1, 64], np.linspace(1, 2, 64, dtype=np.float32)
    outcome = codes(
        program, lambda **given: launch.verify(x, **given), "rounded_sum<downward>(x", "rounded_sum<upward>(x"
    )
    assert outcome == ("inconclusive", "other-rounding")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("#include <c10/cuda/CUDAGuard.h>", "", "header-missing"),
        ("TORCH_CHECK(", "// TORCH_CHECK(", "check-dropped"),
        ("TORCH_CHECK(", "TORCH_CHECK(true || ", "check-dropped"),
        (
            'AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "scaled_rows", [&] {',
            "using scalar_t = float; std::invoke([&] {",
            "dtype-dropped",
        ),
    ],
)
def test_an_extension_that_drops_what_this_call_does_not_need(old, new, code):
    program, x = pk.load(CASES / "torch_extension.cu"), np.ones((2, 40), np.float32)
    function = program.functions["scaled_rows"]
    assert codes(program, lambda **given: function.verify(x, 2.0, **given), old, new) == ("inconclusive", code)


def test_an_edited_port_that_is_too_large_for_the_checker(monkeypatch):
    monkeypatch.setenv("PORTING_KIT_MEMORY_MB", "300")
    program = pk.loads("""__global__ void k(int *x) {
        __shared__ int first;
        if (threadIdx.x == 0) first = 1;
        __syncthreads();
        x[blockIdx.x * 256 + threadIdx.x] = 1;
    }
    int main() { int *x; cudaMalloc(&x, 100 << 20); k<<<100 << 10, 256>>>(x); }""")
    report = program.verify(
        to="hip", hip=program.translate("hip").code.replace("first = 1;", "x[0] = first = 1;"), timed=False, check=True
    )
    assert report.reason_codes["hip"][-1] == "edits-unchecked", report


@pytest.mark.parametrize(
    ("comparison", "verdict"), [("x[i] > 1.f ? x[i] : 1.f", "identical"), ("1.f > x[i] ? 1.f : x[i]", "inconclusive")]
)
def test_a_comparison_in_place_of_fmax_must_skip_a_nan_too(comparison, verdict):
    program = pk.loads("__global__ void k(float *x) { const int i = threadIdx.x; x[i] = fmaxf(x[i], 1.f); }")
    port = program.translate("hip").code.replace("fmaxf(x[i], 1.f)", comparison)
    x = np.linspace(0, 2, 64, dtype=np.float32)
    report = program.kernels["k"][1, 64].verify(x, to="hip", hip=port, timed=False, probes="edges")
    assert report.verdicts == {"hip": verdict}, report
    assert ("nan-may-not-occur" in report.reason_codes["hip"]) == (verdict == "inconclusive")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "statement", "passes"),
    [
        ("32, 8, 16", "tile.x[i] = scale * tile.x[i] + 1;", True),
        ("32, 8, 16", "tile.x[i] += threadIdx.x / 4;", False),
        ("8, 32, 16", "{ tile.x[i] *= i; }", False),
        ("16, 16, 16", "tile.x[i] += threadIdx.x / 4;", True),
    ],
)
def test_code_that_counts_on_an_inferred_layout_of_fragments(shape, statement, passes):
    program = pk.loads(f"""#include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void k(float *x, float scale) {{
            fragment<accumulator, {shape}, float> tile;
            load_matrix_sync(tile, x, 32, mem_row_major);
            for (int i = 0; i < tile.num_elements; ++i) {statement}
            store_matrix_sync(x, tile, 32, mem_row_major);
        }}""")
    report = program.kernels["k"][1, 32].verify(np.arange(1024, dtype=np.float32), 2.0, to="hip", timed=False)
    assert report.ok == passes and ("layout-unknown" in report.reason_codes["hip"]) != passes, report


def test_a_probe_is_in_doubt_if_the_port_takes_structs_as_numbers():
    program = pk.loads("""#include <vector>
        struct Point { float x, y; };
        __global__ void k(const Point *p, float *out) { out[threadIdx.x] = p[threadIdx.x].x + 2 * p[threadIdx.x].y; }
        int main() {
            Point *p;
            float *out;
            const std::vector<float> ones(128, 1);
            cudaMalloc(&p, 512), cudaMalloc(&out, 256), cudaMemcpy(p, ones.data(), 512, cudaMemcpyHostToDevice);
            k<<<1, 64>>>(p, out);
        }""")
    port = program.translate("hip").code.replace("Point *p", "float *p")
    port = port.replace("p[threadIdx.x].x", "p[threadIdx.x]").replace("p[threadIdx.x].y", "p[64 + threadIdx.x]")
    report = program.verify(to="hip", hip=port, timed=False, probes="mixed")
    assert report.verdicts == {"hip": "inconclusive"} and "other-elements" in report.reason_codes["hip"], report
