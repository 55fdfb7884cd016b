"""Wrong SYCL that DPC++'s CPU device forgives, and right SYCL that is laid out otherwise."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends import sycl_on_engine

HERE = Path(__file__).parent
SLOW = pytest.mark.slow


def verified(kind, name, edit=lambda text: text, **options):
    port = edit((HERE / kind / f"{name}.sycl.cpp").read_text())
    return pk.load(HERE / kind / f"{name}.cu").verify(to="sycl", sycl=port, timed=False, **options)


def refused(*_, **__):
    raise pk.BuildError("error: the CPU engine cannot run this")


def outcome(report):
    return report.verdicts["sycl"], *report.reason_codes["sycl"][:1], *sorted(set(report.findings.kind))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        pytest.param("atomic_dropped", ("race",), marks=SLOW),
        pytest.param("group_too_large", ("launch-config",), marks=SLOW),
        pytest.param("host_pointer", ("device-pointer", "host-pointer"), marks=SLOW),
        ("wait_dropped", ("missing-wait",)),
    ],
)
def test_a_fault_of_the_ports_own(name, expected):
    report = verified("wrong", name)
    # Now and then the CPU device loses an update too.
    by_chance = [("different", "intermittent")] * (name == "atomic_dropped")
    assert outcome(report) in [("different", "port-has-fault", *expected), *by_chance]


def test_a_port_that_is_wrong_with_sub_groups_of_64():
    assert outcome(verified("wrong", "wrong_at_64")) == ("different", "one-sub-group-size-only")


@SLOW
def test_a_size_that_is_required_outright_is_the_only_one_tried():
    report = verified("wrong", "wrong_at_64", lambda text: text.replace("size(SUB_GROUP_SIZE)", "size(32)"))
    assert report.ok and "Sub-groups: of 32" in report.basis["sycl"]


@SLOW
def test_a_port_that_computes_with_the_size_is_built_for_each():
    guard = "i % 32 == 0) y[i / 32]", "i % SUB_GROUP_SIZE == 0) y[i / 32]"
    report = verified("wrong", "wrong_at_64", lambda text: text.replace(*guard))
    assert outcome(report) == ("different", "one-sub-group-size-only")


@SLOW
def test_buffers_and_a_reduction():
    report = verified("right", "buffers")
    assert outcome(report) == ("inconclusive", "no-partner") and "--ignore d_partial" in report.reasons["sycl"]
    report = verified("right", "buffers", ignore="d_partial", probes=True)
    assert report.ok and report.buffers[["buffer", "partner"]].values.tolist() == [["d_x", "bx"], ["d_y", "by"]]
    assert set(report.coverage.query("dialect == 'sycl'").line) == {18, 19, 20}
    wrong = verified(
        "right", "buffers", lambda text: text.replace("2 * ax[i]", "2 * ax[i % 700]"), ignore="d_partial", probes=True
    )
    assert outcome(wrong) == ("different", "fails-probe")


@SLOW
def test_a_scratch_buffer_that_the_device_sizes():
    assert pk.load(HERE / "right/sized_by_device.cu").verify(to="sycl", timed=False).verdicts == {"sycl": "identical"}


OUT_OF_ORDER = """#include <sycl/sycl.hpp>
int main() {
    const int n = 1000; static float h[n];
    for (int i = 0; i < n; i++) h[i] = 0.5f + (i * 37 % 101) * 0.01f;
    sycl::queue q;
    float *x = sycl::malloc_device<float>(n, q), *y = sycl::malloc_device<float>(n, q);
    q.fill(y, 0.0f, n).wait();
    sycl::event in = q.copy(h, x, n);
    sycl::event done = q.parallel_for(n, in, [=](size_t i) { y[i] = 2 * x[i]; });
    q.copy(y, h, n, done).wait();
    q.wait();
    printf("%f\\n", h[0]);
}"""


@SLOW
def test_an_out_of_order_queue_needs_its_events():
    program = pk.load(HERE / "wrong/group_too_large.cu")
    assert program.verify(to="sycl", sycl=OUT_OF_ORDER, timed=False, probes=True).ok
    # The pause lets the CPU device get it right.
    careless = OUT_OF_ORDER.replace("q.copy(y, h, n, done)", "usleep(500000); q.copy(y, h, n)")
    report = program.verify(to="sycl", sycl=f"#include <unistd.h>\n{careless}", timed=False)
    assert outcome(report) == ("different", "port-has-fault", "race")


@SLOW
@pytest.mark.parametrize(
    ("more", "submission"),
    [
        ("", "parallel_for(n, [=](size_t i) {"),
        ("sycl::nd_range<1> all,", "parallel_for(all, [=](sycl::nd_item<1> item) { int i = item.get_global_id(0);"),
    ],
)
def test_a_lone_kernel_may_take_a_queue(more, submission):
    cuda = "__global__ void twice(int n, float *x) { int i = blockIdx.x * 64 + threadIdx.x; if (i < n) x[i] *= 2; }"
    port = f"""#include <sycl/sycl.hpp>
        sycl::event twice(sycl::queue &q, {more} int n, float *x) {{
            return q.{submission} if (i < n) x[i] += x[i]; }});
        }}"""
    x = np.arange(100, dtype=np.float32)
    report = pk.loads(cuda).kernels["twice"][2, 64].verify(100, x, to="sycl", sycl=port, timed=False)
    assert report.verdicts == {"sycl": "identical"} and np.array_equal(report.arrays["sycl"]["x"], 2 * x), report
    assert "Device lines: 1 of 1 ran" in report.basis["sycl"]


@SLOW
def test_code_for_a_gpu_that_is_not_here_leaves_the_verdict_open():
    port = OUT_OF_ORDER.replace("y[i] = 2 * x[i];", "\n#ifndef __NVPTX__\ny[i] = 2 * x[i];\n#endif\n")
    report = pk.load(HERE / "wrong/group_too_large.cu").verify(to="sycl", sycl=port, timed=False)
    assert report.reason_codes["sycl"] == ["not-all-tried", "all-identical", "vendor-untried"]


@SLOW
@pytest.mark.parametrize("defines", [(), ("USE_GPU",)])
def test_a_kernel_may_have_the_name_of_one_of_sycls_classes(defines):
    port = OUT_OF_ORDER.replace("parallel_for(n, in,", "parallel_for<class kernel>(sycl::range(n), in,")
    assert pk.load(HERE / "wrong/group_too_large.cu", defines=defines).verify(to="sycl", sycl=port, timed=False).ok


@SLOW
def test_divergence_that_is_left_in_a_port_that_cannot_be_checked(monkeypatch):
    monkeypatch.setattr(sycl_on_engine, "build", refused)
    program = pk.loads("""__constant__ int step = 3;
    struct Next { __device__ int operator()(int v) const { return v + step; } };
    __global__ void k(int *x) { x[threadIdx.x] = threadIdx.x < 99 ? __shfl_sync(~0u, Next()(1), 0) : 0; }
    int main() { int *x; cudaMalloc(&x, 128); k<<<1, 32>>>(x); }""")
    report = program.verify(to="sycl", timed=False)
    assert report.reason_codes["sycl"] == ["not-all-tried", "all-identical", "divergence-unchecked"]


@SLOW
def test_two_queues_need_an_event_between_them():
    second = "usleep(500000); sycl::queue other; other.copy(y, h, n); q.wait(); other.wait();"
    port = "#include <unistd.h>\n" + OUT_OF_ORDER.replace("q.copy(y, h, n, done).wait();", second)
    report = pk.load(HERE / "wrong/group_too_large.cu").verify(to="sycl", sycl=port, timed=False)
    assert outcome(report) == ("different", "port-has-fault", "race")


@SLOW
def test_an_atomic_load_and_then_a_store_lose_updates():
    program = pk.loads("""__global__ void k(int *most) { atomicMax(most, threadIdx.x * 37 % 61); }
    int main() { int *most; cudaMalloc(&most, 4); cudaMemset(most, 0, 4); k<<<1, 64>>>(most); }""")
    port = """#include <sycl/sycl.hpp>
    int main() {
        sycl::queue q;
        int *most = sycl::malloc_device<int>(1, q);
        q.memset(most, 0, 4).wait();
        q.parallel_for(64, [=](size_t i) {
            sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> at(*most);
            if (int(i * 37 % 61) > at.load()) at.store(i * 37 % 61);
        }).wait();
    }"""
    assert not program.verify(to="sycl", sycl=port, timed=False).ok


@SLOW
def test_two_dimensional_copies_and_fills():
    report = verified("right", "rectangles", probes=True)
    assert report.verdicts == {"sycl": "identical"} and "Checker: every block" in report.basis["sycl"], report
    # Only the comparison of copies can see the last row, which is not printed.
    short = verified("right", "rectangles", lambda text: text.replace("28, 5).wait()", "28, 4).wait()"))
    assert outcome(short) == ("different", "missing-host-copy")


@SLOW
def test_a_port_that_crashes_only_on_a_gpu_does_not_pass():
    port = OUT_OF_ORDER.replace("sycl::event done", "if (q.get_device().is_gpu()) std::abort();\n    sycl::event done")
    report = pk.load(HERE / "wrong/group_too_large.cu").verify(to="sycl", sycl=port, timed=False)
    assert outcome(report) == ("inconclusive", "fails-under-checker"), report


@SLOW
def test_an_edited_port_that_the_engine_cannot_run_is_told_why():
    port = OUT_OF_ORDER.replace("int main() {", "constexpr sycl::specialization_id<float> two(2);\nint main() {")
    port = port.replace(
        "q.parallel_for(n, in, [=](size_t i) { y[i] = 2 * x[i]; });",
        """q.submit([&](sycl::handler &h) {
            h.depends_on(in);
            h.parallel_for(sycl::range(n), [=](sycl::item<1> i, sycl::kernel_handler constants) {
                y[i] = constants.get_specialization_constant<two>() * x[i];
            });
        });""",
    )
    report = pk.load(HERE / "wrong/group_too_large.cu").verify(to="sycl", sycl=port, timed=False)
    assert report.verdicts["sycl"] == "inconclusive" and "cannot run specialization constants" in report.reasons["sycl"]


@SLOW
@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("static_assert(SUB_GROUP_SIZE == 32);", ("close", "all-close")),
        ("#if SUB_GROUP_SIZE == 64\n#error\n#endif", ("close", "all-close")),
        ("constexpr int lanes = SUB_GROUP_SIZE;", ("inconclusive", "not-all-tried")),
    ],
)
def test_only_the_compilers_refusal_excuses_a_port_from_64(lines, expected, monkeypatch):
    build = sycl_on_engine.build
    monkeypatch.setattr(
        sycl_on_engine,
        "build",
        lambda sources, *more, **named: (refused if sources.defines else build)(sources, *more, **named),
    )
    report = verified("wrong", "wrong_at_64", lambda text: text.replace("int main", f"{lines}\nint main"))
    assert outcome(report) == expected


@SLOW
def test_a_size_that_is_tested_by_elif():
    def edit(text):
        assert "#ifndef SUB_GROUP_SIZE" in text
        return text.replace("#ifndef SUB_GROUP_SIZE", "#if 0\n#elif !defined(SUB_GROUP_SIZE)")

    assert outcome(verified("wrong", "wrong_at_64", edit)) == ("different", "one-sub-group-size-only")


FILLED_IN_PARTS = """__global__ void put(int *x, int value) { x[threadIdx.x] = value + threadIdx.x; }
int main() {
    int *x, h[64]; cudaMalloc(&x, 256);
    put<<<1, 64>>>(x, 1), put<<<1, 32>>>(x, 2);
    cudaMemcpy(h, x, 256, cudaMemcpyDeviceToHost);
    printf("%d\\n", h[50]);
}"""


@SLOW
@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("put(32, 2, 32);", ("identical", "all-identical")),
        ("put(32, 2, 64);", ("different", "discarded")),
        (
            "put(32, 2, 32); sycl::host_accessor{x}; sycl::host_accessor(x, sycl::no_init);",
            ("different", "wrong-line"),
        ),
    ],
)
def test_no_init_discards_its_range(second, expected):
    port = f"""#include <sycl/sycl.hpp>
    int main() {{
        sycl::queue q;
        sycl::buffer<int> x(64);
        const auto put = [&](size_t count, int value, size_t discarded) {{
            q.submit([&](sycl::handler &h) {{
                sycl::accessor part(x, h, sycl::range(discarded), sycl::write_only, sycl::no_init);
                h.parallel_for(count, [=](size_t i) {{ part[i] = value + i; }});
            }});
        }};
        put(64, 1, 64);
        {second}
        printf("%d\\n", sycl::host_accessor(x, sycl::read_only)[50]);
    }}"""
    assert (
        outcome(pk.loads(f"#include <cstdio>\n{FILLED_IN_PARTS}").verify(to="sycl", sycl=port, timed=False)) == expected
    )


@SLOW
def test_a_kernel_beside_onedpl_is_checked():
    program = pk.loads("""#include <thrust/device_ptr.h>
    #include <thrust/scan.h>
    __global__ void count(int *bins) { atomicAdd(bins + threadIdx.x % 5, 1); }
    int main() {
        int *bins; cudaMalloc(&bins, 20); cudaMemset(bins, 0, 20);
        count<<<2, 64>>>(bins);
        thrust::device_ptr<int> first(bins);
        thrust::inclusive_scan(first, first + 5, first);
    }""")
    report = program.verify(to="sycl", timed=False)
    assert report.ok and "Checker: every block" in report.basis["sycl"]
    assert np.array_equal(report.arrays["sycl"]["bins"], np.bincount(np.arange(128) % 64 % 5).cumsum())
    narrow = program.translate("sycl").sources.main.text.replace("memory_scope::device", "memory_scope::work_group")
    assert outcome(program.verify(to="sycl", sycl=narrow, timed=False)) == ("different", "port-has-fault", "race")


@SLOW
def test_a_define_does_not_break_sycls_header_beside_a_named_kernel():
    port = OUT_OF_ORDER.replace("parallel_for(n, in,", "parallel_for<class twice>(sycl::range(n), in,")
    assert pk.load(HERE / "wrong/group_too_large.cu", defines=["N=8"]).verify(to="sycl", sycl=port, timed=False).ok


@SLOW
@pytest.mark.parametrize(
    ("guess", "expected"),
    [
        ("x[threadIdx.x % 2]", ("identical", "all-identical")),
        # A plain read of what others update, which no compare-and-swap confirms.
        ("x[threadIdx.x % 2] & x[1 - threadIdx.x % 2]", ("different", "port-has-fault", "race")),
    ],
)
def test_the_first_guess_of_a_compare_and_swap_loop_is_no_race(guess, expected):
    source = """__global__ void k(int *x) {
        int seen = GUESS, assumed;
        do assumed = seen, seen = atomicCAS(&x[threadIdx.x % 2], assumed, assumed + 3); while (seen != assumed);
    }
    int main() { int *x; cudaMalloc(&x, 8); cudaMemset(x, 0, 8); k<<<2, 64>>>(x); }"""
    port = pk.loads(source.replace("GUESS", guess)).translate("sycl").code
    report = pk.loads(source.replace("GUESS", "x[threadIdx.x % 2]")).verify(to="sycl", sycl=port, timed=False)
    assert outcome(report) == expected and "inherited-fault" not in report.reason_codes["sycl"]
    assert report.arrays["cuda"]["x"].tolist() == [192, 192]


@SLOW
def test_a_barrier_for_the_whole_grid_is_left_unchecked():
    program = pk.loads("""#include <cooperative_groups.h>
    __global__ void k(int *x) {
        x[blockIdx.x] = blockIdx.x + 1;
        cooperative_groups::this_grid().sync();
        x[2 + blockIdx.x] = x[0];
    }
    int main() {
        int *x; cudaMalloc(&x, 16);
        void *given[] = {&x};
        cudaLaunchCooperativeKernel((void *)k, 1, 1, given);
    }""")
    report = program.verify(to="sycl", timed=False)
    assert report.ok and any("wait for each other" in line for line in report.basis["sycl"]), report


LAST_BLOCK_SUMS = """__global__ void k(int *parts, unsigned *count, int *total) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = blockIdx.x + 1;
        __threadfence();
        is_last = atomicInc(count, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last) return;
    ACQUIRE
    if (threadIdx.x < gridDim.x) atomicAdd(total, parts[threadIdx.x]);
}
int main() {
    int *parts, *total; unsigned *count;
    cudaMalloc(&parts, 16); cudaMalloc(&total, 4); cudaMalloc(&count, 4);
    cudaMemset(total, 0, 4); cudaMemset(count, 0, 4);
    k<<<4, 64>>>(parts, count, total);
}"""


@SLOW
@pytest.mark.parametrize(
    ("in_original", "in_port", "expected"),
    [
        (True, True, ("identical", "all-identical")),
        (False, False, ("identical", "all-identical")),
        (True, False, ("different", "port-has-fault", "race")),
    ],
)
def test_a_port_needs_the_readers_fence_if_the_original_has_it(in_original, in_port, expected):
    original, ported = (
        pk.loads(LAST_BLOCK_SUMS.replace("ACQUIRE", "__threadfence();" * has_it)) for has_it in (in_original, in_port)
    )
    report = original.verify(to="sycl", sycl=ported.translate("sycl").code, timed=False)
    assert outcome(report) == expected and "inherited-fault" not in report.reason_codes["sycl"]
    assert original.check().ok
