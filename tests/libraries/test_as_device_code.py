"""Thrust and CUB run on the engine as kernels, so the checker, probes and random rounding reach into them."""

import re
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.recording.kernel_names import kernel_name
from tests.libraries.marks import TEMPLATES

HERE = Path(__file__).parent
FAULTY = HERE / "faulty/algorithms.cu"
MARKED = [
    (*found.groups(), number)
    for number, line in enumerate(FAULTY.read_text().split("\n"), 1)
    if (found := re.search(r"// (\w+): ([\w-]+)$", line))
]


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "kind", "line"), MARKED)
def test_a_fault_is_found_at_the_users_line(fault, kind, line):
    findings = pk.load(FAULTY).check(args=[fault]).findings
    assert findings[["kind", "file", "line"]].values.tolist() == [[kind, FAULTY.name, line]]


@pytest.mark.slow
def test_a_librarys_kernel_has_a_short_name_that_is_not_the_users():
    assert pk.load(FAULTY).check(args=["too_many"]).findings.kernel.tolist() == ["cub::transform_kernel"]
    assert kernel_name("void rocprim::detail::transform_kernel<int, main::{lambda()#1}>(int*)") == (
        "rocprim::transform_kernel"
    )
    assert kernel_name("void cubes::transform_kernel<cub::Sum>(int*)") == "transform_kernel<cub::Sum>"


CLAMPED = """#include <thrust/device_vector.h>
#include <vector>
struct Clamp { __device__ float operator()(float x) const { return fmaxf(x, 0.0f); } };
int main() {
    std::vector<float> given(100);
    for (int i = 0; i < 100; ++i) given[i] = i + 1;
    thrust::device_vector<float> x = given, y(100);
    thrust::transform(x.begin(), x.end(), y.begin(), Clamp());
}"""


def with_edit(program, to, old, new, **options):
    code = program.translate(to).code
    assert old in code
    return program.verify(to=to, timed=False, **options, **{to: code.replace(old, new)})


@pytest.mark.checked
@pytest.mark.slow
def test_a_functor_that_is_wrong_only_for_other_data_is_different(monkeypatch):
    monkeypatch.setenv("PORTING_KIT_PROBES", "on")
    program = pk.loads(CLAMPED)
    assert program.verify(to="hip", timed=False).ok
    report = with_edit(program, "hip", "fmaxf(x, 0.0f)", "fabsf(x)")
    assert report.verdicts == {"hip": "different"}, report


@pytest.mark.checked
@pytest.mark.slow
def test_probes_leave_a_merge_its_sorted_input(monkeypatch):
    monkeypatch.setenv("PORTING_KIT_PROBES", "on")
    merging = "thrust::merge(x.begin(), x.begin() + 50, x.begin(), x.begin() + 50, y.begin());"
    program = pk.loads("#include <thrust/merge.h>\n" + re.sub("thrust::transform.*", merging, CLAMPED))
    report = program.verify(to="hip", timed=False)
    assert report.ok and report.arrays["hip"]["y"].tolist() == np.arange(1, 51).repeat(2).tolist(), report


@pytest.mark.checked
def test_an_original_whose_functor_has_a_race_proves_nothing():
    """In order, as host code, the last element would win each time."""
    racing = "thrust::for_each(x.begin(), x.end(), [last = y.data().get()] __device__(float v) { *last = v; });"
    report = pk.loads(re.sub("thrust::transform.*", racing, CLAMPED)).verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and "race" in report.reasons["hip"], report


@pytest.mark.parametrize("to", ["hip", "sycl"])
@pytest.mark.checked
@pytest.mark.slow
def test_a_port_whose_functor_drops_an_atomic_is_different(to):
    adding = "thrust::for_each(x.begin(), x.end(), [sum = y.data().get()] __device__(float v) { atomicAdd(sum, v); });"
    program = pk.loads(re.sub("thrust::transform.*", adding, CLAMPED))
    assert program.verify(to=to, timed=False).ok
    report = with_edit(program, to, "{ atomicAdd(sum, v); }", "{ *sum += v; }")
    assert report.verdicts == {to: "different"}, report


@TEMPLATES
@pytest.mark.checked
def test_a_double_buffer_is_compared_by_its_current_half(to, monkeypatch):
    """Probes watch only the first blocks of the sort's kernels."""
    monkeypatch.setenv("PORTING_KIT_PROBES", "on")
    program, keys = pk.load(HERE / "double_buffer.cu"), np.arange(6000) * 7919 % 6007 - 3000
    report = program.verify(to=to, timed=False)
    assert report.ok, report
    assert report.arrays["cuda"]["second"].tolist() == sorted(keys)
    assert report.arrays["cuda"]["largest"].tolist() == [keys.max()]
    # At the full size rocPRIM happens to leave both halves sorted.
    stale = with_edit(program, to, "sorted, keys.Current()", "sorted, first", constants={"N": 500})
    assert not stale.ok and stale.stdout[to] != stale.stdout["cuda"], stale


@pytest.mark.slow
@pytest.mark.checked
def test_a_sort_of_many_tiles_is_checked_to_its_end_whichever_half_it_ends_in():
    program = pk.loads("""#include <cub/cub.cuh>
    __global__ void fill(unsigned *x) { const unsigned i = blockIdx.x * 256 + threadIdx.x; x[i] = i * 2654435761u; }
    int main() {
        const int n = 5 << 18;
        static unsigned sorted[n];
        unsigned *a, *b;
        void *room = nullptr;
        size_t bytes = 0;
        cudaMalloc(&a, sizeof sorted), cudaMalloc(&b, sizeof sorted);
        fill<<<n / 256, 256>>>(a);
        cub::DoubleBuffer<unsigned> keys(a, b);
        cub::DeviceRadixSort::SortKeys(room, bytes, keys, n);
        cudaMalloc(&room, bytes);
        cub::DeviceRadixSort::SortKeys(room, bytes, keys, n);
        cudaMemcpy(sorted, keys.Current(), sizeof sorted, cudaMemcpyDeviceToHost);
    }""")
    report = program.verify(to="hip", timed=False)
    assert report.ok and "edges first" in report.basis["hip"][0], report
    assert report.buffers.set_index("buffer").partner["b"] == "a"
    assert np.array_equal(report.arrays["cuda"]["b"], np.sort(np.arange(5 << 18, dtype="u4") * np.uint32(2654435761)))


SUMS = """#include <thrust/device_vector.h>
#include <thrust/scan.h>
struct Term { __device__ float operator()(int i) const { return (i % 2 ? -1 : 1) * (1 + i % 1000 * 0.001f); } };
int main() {
    thrust::device_vector<float> sums(200000);
    thrust::tabulate(sums.begin(), sums.end(), Term());
    thrust::inclusive_scan(sums.begin(), sums.end(), sums.begin());
}"""


@pytest.mark.parametrize("to", ["hip", "sycl"])
@pytest.mark.checked
@pytest.mark.slow
def test_a_scan_of_many_tiles_is_close_by_its_own_rounding_and_no_further(to):
    program = pk.loads(SUMS)
    report = program.verify(to=to, timed=False)
    assert report.ok, report
    assert with_edit(program, to, "0.001f", "0.00101f").verdicts == {to: "different"}
