"""Ports that give the right values on a CPU, and lack an order or a lifetime that a GPU needs."""

from pathlib import Path

import pytest

import porting_kit as pk

FOLDER = Path(__file__).with_name("ordering")
SOLVE = "    hipsparseSpSV_solve("
AXPY = "    hipblasSaxpy(a, 64, &one, x, 1, y, 1);\n"
FORK = "    hipEventRecord(f, s);\n"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("acquire", "__threadfence();\n                v = op0;", "v = op0;"),
        ("atomic_in_nodes", "<int, __HIP_MEMORY_SCOPE_AGENT> c", "<int, __HIP_MEMORY_SCOPE_WORKGROUP> c"),
        pytest.param("blas_in_nodes", AXPY + FORK, FORK + AXPY, marks=pytest.mark.slow),
        pytest.param("kept_analysis", SOLVE, f"hipFree(work), work = 0;{SOLVE}", marks=pytest.mark.slow),
    ],
    ids=["a dropped acquire", "a block's scope between nodes", "BLAS calls with no dependency", "a freed analysis"],
)
def test_the_port_passes_and_does_not_without_it(name, old, new):
    program = pk.load(FOLDER / f"{name}.cu")
    assert program.verify(to="hip", timed=False).verdicts == {"hip": "identical"}
    code = program.translate("hip").code
    assert code.count(old) == 1
    assert program.verify(to="hip", hip=code.replace(old, new), timed=False).verdicts == {"hip": "different"}


def test_half_a_wavefront_hands_its_stores_over_at_a_named_barrier():
    report = pk.load(FOLDER / "half_a_wavefront.cu").verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "identical"}, report


def test_a_load_that_goes_past_the_cache_is_made_each_time():
    load = 'asm volatile("ld.cg.s32 %0, [%1];" : "=r"(v) : "l"(flag));'
    source = f"__global__ void k(int *flag) {{ int v; do {load} while (!v); }}"
    assert "v = *(volatile int *)" in pk.loads(source).translate("hip").code
