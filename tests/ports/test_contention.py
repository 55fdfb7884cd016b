"""Atomics that go wrong only when two blocks meet at them."""

import pytest

import porting_kit as pk
from porting_kit.experiments import unretried

PROGRAM = """__device__ void add(float *sum, float value) {
    int *word = (int *)sum, old = *word, assumed;
    do {
        assumed = old;
        old = atomicCAS(word, assumed, __float_as_int(value + __int_as_float(assumed)));
    } while (assumed != old);
}
__device__ void raise(int *highest, int value) {
    for (int old = *highest, assumed; old < value;)
        if (assumed = old, (old = atomicCAS(highest, assumed, value)) == assumed) break;
}
__global__ void k(int *lock, int *count) {
    if (threadIdx.x) return;
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *count += 1;
    __threadfence();
    atomicExch(lock, 0);
}
__global__ void gather(float *sum, int *highest) {
    if (threadIdx.x == 0) add(sum, blockIdx.x + 1), raise(highest, blockIdx.x == 100);
}
int main() {
    int *lock, *count, *highest;
    float *sum;
    cudaMalloc(&lock, 4), cudaMalloc(&count, 4), cudaMalloc(&sum, 4), cudaMalloc(&highest, 4);
    cudaMemset(lock, 0, 4), cudaMemset(count, 0, 4), cudaMemset(sum, 0, 4), cudaMemset(highest, 0, 4);
    k<<<200, 64>>>(lock, count);
    gather<<<200, 64>>>(sum, highest);
}"""
SPIN, CLIMB = "while (atomicCAS(lock, 0, 1) != 0) {}", "raise(highest, blockIdx.x == 100)"
SLOW = pytest.mark.slow


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    """So that blocks never meet by chance."""
    monkeypatch.setenv("PORTING_KIT_CORES", "1")


@pytest.mark.parametrize(
    ("old", "new", "verdict", "code"),
    [
        (CLIMB, "atomicMax(highest, int(blockIdx.x == 100))", "identical", "all-identical"),
        (SPIN, "while (atomicAdd(lock, 0) != 0) {} atomicExch(lock, 1);", "different", "port-has-fault"),
        pytest.param(SPIN, "atomicCAS(lock, 0, 1);", "different", "port-has-fault", marks=SLOW),
        pytest.param(SPIN, "while (atomicCAS(lock, 1, 0) != 0) {}", "different", "port-has-fault", marks=SLOW),
        ("while (assumed != old)", "while (assumed != old && value < 0)", "different", "only-with-rivals"),
        pytest.param(
            CLIMB, "blockIdx.x == 100 && atomicExch(highest, 1)", "inconclusive", "may-lose-update", marks=SLOW
        ),
    ],
)
def test_an_edit_to_a_lock_or_a_retry(old, new, verdict, code):
    program = pk.loads(PROGRAM)
    port = program.translate("hip").code
    assert old in port
    report = program.verify(to="hip", hip=port.replace(old, new), timed=False)
    assert report.verdicts == {"hip": verdict} and code in report.reason_codes["hip"], report


@SLOW
def test_the_generated_sycl_port_passes():
    assert pk.loads(PROGRAM).verify(to="sycl", timed=False).verdicts == {"sycl": "identical"}


@pytest.mark.parametrize(
    ("code", "is_unretried"),
    [
        ("while (atomicCAS(p, 0, 1));", False),
        ("do { a = o; o = atomicCAS(p, a, f(a)); } while (a != o);", False),
        ("do o = *p; while (atomicCAS(p, o, o + 1) != o);", False),
        ("for (;;) { if (atomicCAS(p, 0, 1) == 0) break; }", False),
        ("for (int i = 0; i < n; ++i) if (atomicCAS(p + i, 0, 1) == 0) break;", False),
        ("while (!word.compare_exchange_weak(o, o + 1)) {}", False),
        ("do { a = o; o = atomicCAS(p, a, f(a)); } while (0);", True),
        ("for (int i = 0; i < n; ++i) { atomicCAS(p, *p, i); }", True),
        ("if (v > *p) atomicExch(p, v);", True),
        ("word.store(word.load() + 1);", True),
    ],
)
def test_which_atomics_are_retried(code, is_unretried):
    translation, port = (
        pk.loads(f"#if 0\nvoid f() {{ {body} }}\n#endif\nint main() {{}}")._parsed.sources
        for body in ("while (atomicCAS(p, 0, 1));", code)
    )
    assert bool(unretried.added(translation, port)) == is_unretried
