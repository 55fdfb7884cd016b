"""Ports that give the right values on a CPU, and lack an order, a lifetime or a limit that a GPU needs."""

from pathlib import Path

import pytest

import porting_kit as pk

FOLDER = Path(__file__).with_name("ordering")
SOLVE = "    hipsparseSpSV_solve("
AXPY = "    hipblasSaxpy(a, 64, &one, x, 1, y, 1);\n"
FORK = "    hipEventRecord(f, s);\n"
READ = "    out[x] = tex2D"
LOAD = "other.load(std::memory_order_"

# The program, the target, the edit, and the verdict with it.
EDITS = {
    "a dropped acquire": ("acquire", "hip", "__threadfence();\n                v = op0;", "v = op0;", "different"),
    "a block's scope between nodes": ("atomic_in_nodes", "hip", "SCOPE_AGENT> c", "SCOPE_WORKGROUP> c", "different"),
    "a dropped wait for a stream": ("two_streams", "hip", "hipStreamWaitEvent(second, added, 0);", "", "different"),
}
SLOW_EDITS = {
    "BLAS calls with no dependency": ("blas_in_nodes", "hip", AXPY + FORK, FORK + AXPY, "different"),
    "a freed analysis": ("kept_analysis", "hip", SOLVE, f"hipFree(work), work = 0;{SOLVE}", "different"),
    "a workspace for two streams": ("two_solvers", "hip", "wb, work2,", "wb, work,", "different"),
    "a dropped wait for a queue": ("two_streams", "sycl", "run_after(queue_of(second), added);", "", "different"),
    "a free that does not wait": ("freed_early", "sycl", "wait_and_free(in)", "sycl::free(in, q)", "different"),
    "a weaker load": ("store_buffering", "hip", f"{LOAD}seq_cst", f"{LOAD}acquire", "inconclusive"),
    "a fence for one block": ("peterson", "hip", "__threadfence()", "__threadfence_block()", "inconclusive"),
    "a weaker fence": ("peterson", "sycl", "memory_order::seq_cst", "memory_order::acq_rel", "inconclusive"),
    "a texel of the same launch": (
        "surface_then_texture",
        "hip",
        READ,
        f"surf2Dwrite(2 * in[x], s, x * 4, 0);{READ}",
        "different",
    ),
    "another thread's variable": ("limits", "hip", "&kept[t]", "&own", "different"),
    "a misaligned atomic": ("limits", "hip", "(count, 256u)", "((unsigned *)((char *)count + 1), 1u)", "different"),
    "the default stack": ("limits", "hip", "hipDeviceSetLimit(hipLimitStackSize, 8192);", "", "inconclusive"),
}


@pytest.mark.parametrize("edit", [*EDITS, *(pytest.param(edit, marks=pytest.mark.slow) for edit in SLOW_EDITS)])
def test_the_port_passes_and_does_not_with(edit):
    name, target, old, new, verdict = (EDITS | SLOW_EDITS)[edit]
    program = pk.load(FOLDER / f"{name}.cu")
    report = program.verify(to=target, timed=False)
    assert report.verdicts == {target: "identical"}, report
    code = program.translate(target).code
    assert code.count(old) == 1
    report = program.verify(to=target, timed=False, **{target: code.replace(old, new)})
    assert report.verdicts == {target: verdict}, report


@pytest.mark.slow
def test_a_probe_reaches_the_integers_that_saturate():
    program = pk.load(FOLDER / "saturation.cu")
    assert program.verify(to="hip", timed=False, probes=True).verdicts == {"hip": "identical"}
    code = program.translate("hip").code.replace("C, A, B, C, true", "C, A, B, C, false")
    assert program.verify(to="hip", hip=code, timed=False, probes=True).verdicts == {"hip": "different"}


def test_half_a_wavefront_hands_its_stores_over_at_a_named_barrier():
    report = pk.load(FOLDER / "half_a_wavefront.cu").verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "identical"}, report


def test_a_load_that_goes_past_the_cache_is_made_each_time():
    load = 'asm volatile("ld.cg.s32 %0, [%1];" : "=r"(v) : "l"(flag));'
    source = f"__global__ void k(int *flag) {{ int v; do {load} while (!v); }}"
    assert "v = *(volatile int *)" in pk.loads(source).translate("hip").code
