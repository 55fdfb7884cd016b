"""Mistakes that only one kind of data or size shows, and right ports that such data must not accuse."""

import numpy as np
import pytest

import porting_kit as pk

PROGRAM = """__global__ void k(const T *x, T *y, T factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = RESULT;
}
int main() {
    const int n = 200;
    static T h[n];
    T *x, *y;
    for (int i = 0; i < n; ++i) h[i] = 3 + i % 7;
    cudaMalloc(&x, sizeof h);
    cudaMalloc(&y, sizeof h);
    cudaMemcpy(x, h, sizeof h, cudaMemcpyHostToDevice);
    k<<<(n + 255) / 256, 256>>>(x, y, 1, n);
    cudaMemcpy(h, y, sizeof h, cudaMemcpyDeviceToHost);
}"""
slow = pytest.mark.slow


def verified(kind, result, old, new, probes):
    program = pk.loads(PROGRAM.replace("RESULT", result).replace("T ", f"{kind} "))
    port = program.translate("hip").code
    assert old in port
    return program.verify(to="hip", hip=port.replace(old, new), probes=probes, timed=False)


@pytest.mark.parametrize(
    ("kind", "result", "old", "new", "probe", "verdict"),
    [
        ("float", "factor * x[i]", "factor * x", "x", "mixed", "different"),
        ("float", "fmaxf(-1e30f, x[i] + x[0] + x[1] + x[2])", "-1e30f", "-16.0f", "edges", "different"),
        ("int", "((long long)x[i] + x[0]) / 2", "(long long)", "", "wide", "different"),
        ("float", "x[i]", "blockIdx.x * blockDim.x + ", "", "sizes", "different"),
        ("float", "isnan(x[i]) ? 0 : x[i]", "isnan(x[i]) ? 0 : ", "", "edges", "different"),
        pytest.param("float", "x[i] != x[i] ? 0 : x[i]", "? 0 :", "? 1 :", "edges", "different", marks=slow),
        pytest.param(
            "float", "!(x[i] >= 0.f) ? 0 : x[i]", "!(x[i] >= 0.f)", "x[i] < 0", "edges", "different", marks=slow
        ),
        ("float", "x[i] > 0.5f", "> 0.5f", ">= 0.5f", "edges", "inconclusive"),
        pytest.param("unsigned char", "min(x[i] + 9, 255)", ", 255)", ", 999)", "wide", "different", marks=slow),
        pytest.param("float", "x[i] / (x[0] * x[0] + 1e-20f)", " + 1e-20f", "", "edges", "inconclusive", marks=slow),
    ],
)
def test_one_probe_shows_what_the_programs_own_input_does_not(kind, result, old, new, probe, verdict):
    report = verified(kind, result, old, new, probe)
    assert (report.verdicts["hip"], report.reason_codes["hip"][0]) == (verdict, "fails-probe")


@pytest.mark.parametrize(
    ("kind", "result", "old", "new"),
    [
        ("int", "(x[i] + x[0]) / 2", "(x[i] + x[0])", "((long long)x[i] + x[0])"),  # where the original overflows
        pytest.param("float", "isfinite(x[i]) ? x[i] : 0", "isfinite(x[i])", "fabsf(x[i]) < INFINITY", marks=slow),
        ("float", "x[i] / 3 - 1", "x[i] / 3 - 1", "fmaf(x[i], 1.0f / 3, -1)"),  # where it cancels exactly
        ("float", "2 * x[i]", "(x, y, 1, n);\n    hipMemcpy(h, y", "(x, x, 1, n);\n    hipMemcpy(h, x"),  # in place
        pytest.param("float", "int(sqrtf(x[i]))", "int(sqrtf(x[i]))", "floorf(sqrtf(x[i]))", marks=slow),
    ],
)
def test_a_right_port_passes_them_all(kind, result, old, new):
    report = verified(kind, result, old, new, True)
    assert report.ok and "only its own" not in " ".join(report.basis["hip"]), report


@slow
def test_inputs_that_nothing_tells_apart_are_not_given_other_data_each():
    text = """__global__ void mix(float *a, float *b, float *y) { y[threadIdx.x] = 2 * a[threadIdx.x] + b[0]; }
    int main() {
        float h[64], *ONE, *TWO, *y;
        for (int i = 0; i < 64; ++i) h[i] = i;
        cudaMalloc(&ONE, sizeof h), cudaMemcpy(ONE, h, sizeof h, cudaMemcpyDefault);
        cudaMalloc(&TWO, sizeof h), cudaMemcpy(TWO, h, sizeof h, cudaMemcpyDefault);
        cudaMalloc(&y, sizeof h);
        mix<<<1, 64>>>(ONE, TWO, y);
        cudaMemcpy(h, y, sizeof h, cudaMemcpyDefault);
    }"""
    original = pk.loads(text)
    other = pk.loads(text.replace("(ONE, TWO", "(TWO, ONE").replace("ONE", "u").replace("TWO", "v").replace("mix", "f"))
    report = original.verify(to="hip", hip=other.translate("hip").code, probes="mixed", timed=False)
    assert report.verdicts == {"hip": "identical"} and "mixed data" in report.basis["hip"][1], report


SCALES = """__global__ void scale(float *x, int unused, float factor, int n) {
    n = min(n, 1000);
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = factor * x[i] + 1;
}"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [("", "", "identical"), ("factor * ", "", "different"), ("i < n", "i <= n", "different")],
)
def test_a_sycl_kernels_arguments_are_probed_by_their_names(old, new, verdict):
    program, x = pk.loads(SCALES), np.arange(128, dtype=np.float32)
    port = program.translate("sycl").code.replace(old, new)
    report = program.kernels["scale"][2, 64].verify(x, 5, 1.0, 128, to="sycl", sycl=port, probes=True, timed=False)
    assert report.verdicts == {"sycl": verdict}, report
    assert report.ok or report.reason_codes["sycl"][0] == "fails-probe"


def test_a_size_gets_past_one_block_beside_a_buffer_that_makes_it_look_like_a_side():
    program = pk.loads("""#define N 128
    __global__ void k(int *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] = i; }
    int main() { int *x, *t; cudaMalloc(&x, N * 4); cudaMalloc(&t, N * 4096); k<<<(N + 255) / 256, 256>>>(x, N); }""")
    port = program.translate("hip").code.replace("(N + 255) / 256", "1")
    report = program.verify(to="hip", hip=port, probes="sizes", timed=False)
    assert report.verdicts == {"hip": "different"} and "N = 257" in report.reasons["hip"]


@pytest.mark.parametrize(("subscript", "verdict"), [(199, "identical"), (5, "different")])
def test_what_is_printed_counts_unless_a_size_leaves_its_subscript_outside(subscript, verdict):
    source = PROGRAM.replace("T ", "int ").replace("RESULT", "x[i] + 1").replace("(n + 255) / 256", "1")
    # The port prints the same at the program's own size alone, as it may from past the end of an array.
    source = "#include <cstdio>\n" + source[:-1] + f'    printf("%d %d\\n", 0 * h[{subscript}], 7);\n}}'
    program = pk.loads(source)
    port = program.translate("hip").code.replace("], 7);", "], 7 + (n != 200));")
    report = program.verify(to="hip", hip=port, probes="sizes", timed=False)
    assert report.verdicts == {"hip": verdict}, report.reasons
