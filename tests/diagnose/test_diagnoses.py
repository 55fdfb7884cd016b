import numpy as np
import pytest

import porting_kit as pk

STEPS = """#define ROUNDS 4
__global__ void smooth(const float *in, float *out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 0.5f * in[i] + 0.25f * (in[(i + 1) % n] + in[(i + n - 1) % n]);
}
__global__ void heat(float *x, int n, int round) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] += i % 7 + round;
}
__global__ void keep(float *to, const float *from, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = from[i];
}
int main() {
    const int n = 200;
    float *a, *b;
    cudaMalloc(&a, n * sizeof(float));
    cudaMalloc(&b, n * sizeof(float));
    cudaMemset(a, 0, n * sizeof(float));
    for (int round = 0; round < ROUNDS; ++round) {
        heat<<<4, 64>>>(a, n, round);
        smooth<<<4, 64>>>(a, b, n);
        keep<<<4, 64>>>(a, b, n);
    }
}
"""
SYCL = pytest.param("sycl", marks=pytest.mark.slow)


@pytest.fixture(autouse=True)
def diagnosing(default_settings, monkeypatch):
    monkeypatch.delenv("PORTING_KIT_DIAGNOSE")


def diagnosed(source, dialect, old, new, **options):
    program = pk.loads(source)
    port = program.translate(dialect).code
    assert old in port
    report = program.verify(to=dialect, timed=False, **{dialect: port.replace(old, new)}, **options)
    assert report.verdicts[dialect] == "different" and report.diagnoses[dialect]["text"][:20] in report.to_html()
    return report.diagnoses[dialect]


@pytest.mark.parametrize("dialect", ["hip", "sycl"])
def test_the_launch_and_the_thread_are_named(dialect):
    found = diagnosed(STEPS, dialect, "i % 7 + round", "i % 7 + round + (round == 2 && i == 130)")
    assert [found[key] for key in ("cause", "launch", "kernel", "buffer", "element")] == ["kernel", 7, "heat", "a", 130]
    writer = found["writer"]
    assert (writer["dialect"], writer["block"], writer["thread"]) == (dialect, (2, 0, 0), (2, 0, 0))
    assert [bool(error > 1e-4) for _, error in found["errors"]] == [False] * 6 + [True] * 6


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["hip", "sycl"])
@pytest.mark.parametrize(
    ("old", "new", "launch", "kernel"),
    [
        ("0.25f", "0.2501f", 2, "smooth"),
        ("(i + 1) % n", "(i + 2) % n", 2, "smooth"),
        ("to[i] = from[i]", "to[i] += from[i]", 3, "keep"),
        ("if (i < n) x[i]", "if (i < n - 1) x[i]", 1, "heat"),
        ("i % 7 + round", "i % 7 - round", 4, "heat"),
    ],
)
def test_a_wrong_edit_in_any_kernel(dialect, old, new, launch, kernel):
    found = diagnosed(STEPS, dialect, old, new)
    assert (found["cause"], found["launch"], found["kernel"]) == ("kernel", launch, kernel)


def test_a_launch_shape_an_argument_and_a_copy_are_told_from_the_kernel():
    shape = diagnosed(STEPS, "hip", "smooth<<<4,", "smooth<<<3,")
    assert shape["cause"] == "shape" and "a grid of 3 blocks where the original has 4" in shape["text"]
    assert shape["writer"] == {"dialect": "cuda", "file": "cell.cu", "line": 4, "block": (3, 0, 0), "thread": (0, 0, 0)}
    assert (
        "with 1 for round, where the original has 0"
        in diagnosed(STEPS, "hip", "(a, n, round)", "(a, n, round + 1)")["text"]
    )
    copy = diagnosed(STEPS, "hip", "hipMemset(a, 0,", "hipMemset(a, 64,")
    assert (copy["cause"], copy["launch"], copy["buffer"]) == ("copy", 1, "a")


@pytest.mark.slow
def test_ten_thousand_launches():
    found = diagnosed(
        STEPS, "hip", "i % 7 + round", "i % 7 + round * (round == 3333 ? 9 : 1)", constants={"ROUNDS": 3400}
    )
    assert found["launch"] == 10_000 and len(found["errors"]) <= 400


CHAOS = """__global__ void step(float *x) { const float v = x[threadIdx.x]; x[threadIdx.x] = v * v - 1.9f; }
int main() {
    float start[64], *x;
    for (int i = 0; i < 64; ++i) start[i] = i / 65.0f;
    cudaMalloc(&x, sizeof start);
    cudaMemcpy(x, start, sizeof start, cudaMemcpyHostToDevice);
    for (int round = 0; round < 30; ++round) step<<<1, 64>>>(x);
}"""


def test_rounding_that_grows_is_no_jump():
    unfused = "const float square = v * v; x[threadIdx.x] = square - 1.9f;"
    found = diagnosed(CHAOS, "hip", "x[threadIdx.x] = v * v - 1.9f;", unfused, atol=1e-5)
    assert found["cause"] == "rounding" and found["launch"] > 3


COPY = """__global__ void copy(float *out, const float *in, int rows, int columns) {
    const int row = blockIdx.x, column = threadIdx.x;
    out[row * columns + column] = in[row * columns + column] + warpSize / 64 * 0;
}"""


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("    out[row", "    if (row < 10) out[row", "Only the tail of out is wrong, from element 80 of 96."),
        (
            "out[row * columns + column]",
            "out[column * rows + row]",
            "out is the transpose of the original's, taken as 12 rows of 8.",
        ),
        pytest.param(
            "warp_lanes / 64 * 0", "warpSize / 64", "right with 32 lanes and wrong with 64", marks=pytest.mark.slow
        ),
        pytest.param(
            "= in[row * columns + column]", "= in[row * columns + column] + (column == 3)", None, marks=pytest.mark.slow
        ),
    ],
)
@pytest.mark.slow
def test_a_hint_comes_only_with_its_pattern(old, new, hint):
    program, values = pk.loads(COPY), np.arange(1, 97, dtype=np.float32)
    port = program.translate("hip").code.replace(old, new)
    report = program.kernels["copy"][12, 8].verify(
        np.zeros_like(values), values, 12, 8, to="hip", hip=port, timed=False
    )
    hints = report.diagnoses["hip"]["hints"]
    assert len(hints) == 1 and hint in hints[0] if hint else hints == ()


@pytest.mark.slow
def test_an_output_that_was_never_written():
    found = diagnosed(
        STEPS.replace("        keep<<<4, 64>>>(a, b, n);\n", ""),
        "hip",
        "if (i < n) out[i]",
        "if (i > n) if (n < 0) out[i]",
    )
    assert found["hints"][0].startswith("b was never written") and "b[0] is not written" in found["text"]


PRINTED = """#include <cstdio>
__global__ void fill(int *x) { x[threadIdx.x] = threadIdx.x + 1; }
int main() {
    int *x;
    cudaMallocManaged(&x, 32 * sizeof(int));
    x[5] = 0;
    fill<<<1, 32>>>(x);
    cudaDeviceSynchronize();
    printf("%d\\n", x[5]);
    return 0;
}"""


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("hipDeviceSynchronize();", "", "missing-wait"),
        ("return 0;", "return 1;", "elsewhere"),
        ("return 0;", 'puts("done");', "elsewhere"),
        ("threadIdx.x + 1;", "threadIdx.x + 1; x[32] = 0;", "fault"),
    ],
)
def test_a_missing_wait_is_suggested_only_if_waiting_cures_it(old, new, cause):
    assert diagnosed(PRINTED, "hip", old, new)["cause"] == cause


def test_a_kernel_that_is_only_renamed_is_not_blamed_for_its_name():
    program = pk.loads(PRINTED)
    port = program.translate("hip").code.replace("fill", "count").replace("+ 1;", "+ 2;")
    assert program.verify(to="hip", hip=port, timed=False).diagnoses["hip"]["cause"] == "kernel"


@pytest.mark.slow
def test_buffers_that_a_loop_swaps_are_stepped_by_name():
    source = """#include <utility>
    __global__ void next(const int *from, int *to) { to[threadIdx.x] = 3 * from[threadIdx.x] + 1; }
    int main() {
        int host[32] = {1, 2, 3}, *now, *then;
        cudaMalloc(&now, sizeof host);
        cudaMalloc(&then, sizeof host);
        cudaMemcpy(now, host, sizeof host, cudaMemcpyHostToDevice);
        for (int step = 0; step < 2; ++step) next<<<1, 32>>>(now, then), std::swap(now, then);
        cudaMemcpy(host, now, sizeof host, cudaMemcpyDeviceToHost);
    }"""
    found = diagnosed(source, "hip", "step < 2", "step < 3")
    assert (found["cause"], found["launch"]) == ("other-kernel", 3)
