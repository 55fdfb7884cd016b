"""What a verdict makes of a library's calls."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.toolchains import catalog, store
from tests.libraries.marks import BOTH, TEMPLATES

HERE = Path(__file__).parent
SCALED = """#include <cublas_v2.h>
__global__ void fill(float *x) { x[threadIdx.x] = threadIdx.x; }
__global__ void add(float *x) { x[threadIdx.x] += 1; }
int main() {
    float *x, factor = 3;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cudaMalloc(&x, 64 * sizeof *x);
    fill<<<1, 64>>>(x);
    cublasSscal(handle, 64, &factor, x, 1);
    add<<<1, 64>>>(x);
    cublasDestroy(handle);
}"""


@BOTH
def test_a_wrong_call_is_the_first_divergence(to, monkeypatch):
    monkeypatch.delenv("PORTING_KIT_DIAGNOSE")
    program = pk.loads(SCALED)
    wrong = program.translate(to).code.replace("factor = 3", "factor = 4")
    report = program.verify(to=to, timed=False, **{to: wrong})
    assert report.verdicts == {to: "different"} and "scal" in report.diagnoses[to]["kernel"], report


def test_calls_are_timed_and_what_stood_in_is_named():
    report = pk.loads(SCALED).verify(to="hip")
    assert report.ok and "OpenBLAS on the CPU stood in for hipBLAS" in report.reasons["hip"], report
    assert report.timings.kernel.str.contains("scal").sum() == 2


def test_a_program_with_no_library_asks_for_none(monkeypatch):
    asked, ensure = set(), store.ensure
    monkeypatch.setattr(store, "ensure", lambda toolchain, *rest: asked.add(toolchain) or ensure(toolchain, *rest))
    assert pk.load(HERE.parent / "programs/saxpy.cu").verify(timed=False).ok
    assert asked == {catalog.CLANG, catalog.DPCPP}


def judged(text, old, new):
    program = pk.loads(text)
    code = program.translate("hip").code
    assert old in code
    return program.verify(to="hip", timed=False, hip=code.replace(old, new))


@pytest.mark.slow
def test_thrust_brings_iostream_along():
    program = pk.loads("#include <thrust/copy.h>\nint main() { std::cout << 7; }")
    assert program.verify(to="hip", timed=False).stdout["hip"] == "7"


@pytest.mark.imitated
@pytest.mark.slow
def test_structs_that_only_thrust_sees_compare_by_field():
    text = """#include <thrust/device_vector.h>
    namespace plane { template <class T> struct Point { T x, y; }; }
    int main() { thrust::device_vector<plane::Point<double>> points(40, {0.25, 3.0}); }"""
    assert judged(text, "0.25", "0.25 + 1e-15").verdicts["hip"] == "close"
    assert "points[0].x is 0.5 where" in judged(text, "0.25", "0.5").reasons["hip"]


def test_the_parts_of_a_complex_result_have_one_magnitude():
    text = """#include <cufft.h>
    __global__ void fill(cufftComplex *z) { z[threadIdx.x] = {threadIdx.x == 0 ? 8.0f : 0.0f, 0.0f}; }
    int main() {
        cufftComplex *z;
        cufftHandle plan;
        cudaMalloc(&z, 32 * sizeof *z);
        fill<<<1, 32>>>(z);
        cufftPlan1d(&plan, 32, CUFFT_C2C, 1);
        cufftExecC2C(plan, z, z, CUFFT_FORWARD);
    }"""
    assert judged(text, "0.0f};", "1e-8f};").verdicts["hip"] == "close"
    assert judged(text, "0.0f};", "1e-4f};").verdicts["hip"] == "different"


TONE = """#include <cufft.h>
__global__ void fill(cufftComplex *z) { z[threadIdx.x] = {cosf(threadIdx.x * (6.2831853f / 64)), 0.0f}; }
__global__ void then(cufftComplex *z) { THEN; }
int main() {
    cufftComplex *z;
    cufftHandle plan;
    cudaStream_t stream;
    cudaMalloc(&z, 1024 * sizeof *z);
    fill<<<1, 1024>>>(z);
    cufftPlan1d(&plan, 1024, CUFFT_C2C, 1);
    cudaStreamCreate(&stream);
    cufftSetStream(plan, stream);
    cufftExecC2C(plan, z, z, CUFFT_FORWARD);
    then<<<1, 1024>>>(z);
    cudaStreamDestroy(stream);
    cufftDestroy(plan);
}"""


@pytest.mark.slow
def test_the_empty_bins_of_a_pure_tone_are_rounding():
    report = pk.loads(TONE.replace("THEN", "")).verify(to="sycl", timed=False)
    assert report.verdicts == {"sycl": "close"}, report


def test_a_call_in_a_stream_comes_after_the_default_streams_work():
    spectrum = pk.loads(TONE.replace("THEN", "")).verify(to="hip", timed=False).arrays["cuda"]["z"]
    expected = np.fft.fft(np.cos(np.arange(1024) * 2 * np.pi / 64))
    np.testing.assert_allclose(spectrum.view(np.complex64), expected, atol=0.01)


@pytest.mark.parametrize(
    ("then", "rounding", "fault"),
    [
        ("", "5e-5f", "1e-3f"),  # NumPy's peak is 512, whose last place is 6e-5
        ("z[threadIdx.x].x /= 1024, z[threadIdx.x].y /= 1024", "5e-8f", "1e-6f"),
    ],
)
def test_a_transform_may_differ_by_the_last_place_of_its_peak_and_no_more(then, rounding, fault):
    text = TONE.replace("THEN", f"{then}; if (threadIdx.x == 100) z[100].y += 0.0f * 1")
    assert judged(text, "0.0f * 1", rounding).verdicts["hip"] == "close"
    assert judged(text, "0.0f * 1", fault).verdicts["hip"] == "different"


def test_a_device_vector_is_copied_to_a_host_vector():
    program = pk.loads("""#include <cstdio>
        #include <thrust/device_vector.h>
        #include <thrust/host_vector.h>
        __global__ void count(int *x) { x[threadIdx.x] = threadIdx.x; }
        int main() {
            thrust::device_vector<int> items(100);
            count<<<1, 100>>>(thrust::raw_pointer_cast(items.data()));
            const thrust::host_vector<int> copied = items;
            printf("%d\\n", copied[7]);
        }""")
    report = program.verify(to="hip", timed=False)
    assert (report.verdicts, report.stdout["hip"]) == ({"hip": "identical"}, "7\n"), report


@pytest.mark.slow
def test_policies_in_variables_and_a_stream_that_ends_first():
    report = pk.load(HERE / "policies.cu").verify(timed=False)
    assert report.ok and "shuffle" in set(report.notes.id), report
    assert set(report.stdout.values()) == {f"{sum(range(100))} {sum(range(100))} 1\n0:10 1:11 1:20 2:12 2:21 "}


@TEMPLATES
def test_wrappers_versioned_names_and_work_in_place(to):
    report = pk.load(HERE / "calling_conventions.cu").verify(to=to, timed=False)
    assert report.ok, report
    assert report.stdout[to] == f"{99**2 / 2} {4000**2 - 3999**2} 1 63 1"


def test_a_sentinel_does_not_keep_a_transforms_tolerance_for_smaller_values():
    text = TONE.replace("THEN", "z[threadIdx.x] = {threadIdx.x ? 1e-7f * threadIdx.x : 1e30f, 0}")
    assert judged(text, "1e-7f", "-1e-7f").verdicts["hip"] == "different"


def test_a_functor_with_const_overloads_and_a_users_own_v2_name():
    port = pk.loads("""#include <cublas_v2.h>
    #include <thrust/transform.h>
    void cublasDemo() {}
    void cublasDemo_v2() {}
    struct Line {
        float terms[2];
        __host__ __device__ float &at(int i) { return terms[i]; }
        __host__ __device__ float at(int i) const { return terms[i]; }
        __host__ __device__ void clear() { terms[0] = 0; }
        __host__ __device__ float operator()(float x) const { Line t = *this; t.clear(); return at(1) * x; }
    };""").translate("sycl")
    assert all(text in port.code for text in ("void cublasDemo_v2()", "&at(int i) {", "clear() {"))


@TEMPLATES
def test_work_areas_and_a_vectors_rarer_members(to):
    report = pk.load(HERE / "work_areas.cu").verify(to=to, timed=False)
    values = [-2 * x + x % 2 + (x == 2) for x in (2, 3, 4)]
    assert report.ok, report
    assert report.stdout[to].split() == [*map(str, [7, 7, *values, values[-1]]), "01"]


def test_a_seed_from_a_kernels_clock_is_named_as_the_cause():
    program = pk.loads("""#include <curand_kernel.h>
        __global__ void draw(float *x) { curandState s; curand_init(clock64(), 0, 0, &s); x[threadIdx.x] = curand_uniform(&s); }
        int main() { float *x; cudaMalloc(&x, 64 * 4); draw<<<1, 64>>>(x); }""")  # noqa: E501
    report = program.verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and "a kernel reads the clock" in report.reasons["hip"]


@pytest.mark.slow
def test_swapped_members_of_a_tuple_are_different_in_sycl():
    program = pk.loads("""#include <thrust/device_vector.h>
        int main() { thrust::device_vector<thrust::tuple<int, int>> pairs(3, thrust::make_tuple(1, 2)); }""")
    assert program.verify(to="sycl", timed=False).ok
    wrong = program.translate("sycl").code.replace("make_tuple(1, 2)", "make_tuple(2, 1)")
    assert "pairs[0].0 is 2 where the original has 1" in program.verify(to="sycl", sycl=wrong).reasons["sycl"]


@pytest.mark.slow
def test_thrust_in_a_file_for_the_host(tmp_path):
    (tmp_path / "main.cpp").write_text("""#include <thrust/random.h>
        #include <thrust/system/omp/execution_policy.h>
        int main() { int x[] = {3, 1, 2}; thrust::sort(thrust::omp::par, x, x + 3); std::cout << x[0] << x[2]; }""")
    assert pk.load(tmp_path / "main.cpp").verify(to="hip", timed=False).stdout["hip"] == "13"


@pytest.mark.imitated
@pytest.mark.slow
def test_a_functor_takes_its_branch_for_the_device():
    text = DOUBLING.replace("return 2", "\n#ifdef __CUDA_ARCH__\nreturn 7 * x;\n#endif\nreturn 2")
    report = pk.loads(text).verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "identical"} and report.arrays["cuda"]["x"].tolist() == [28] * 20, report


@pytest.mark.imitated
def test_a_wrong_constant_that_only_a_functor_reads_is_different():
    report = judged((HERE / "functors.cu").read_text(), "gain * x", "2 * gain * x")
    assert report.verdicts == {"hip": "different"}, report


def test_a_fault_beside_the_peak_of_a_short_transform_does_not_pass():
    text = """#include <cufft.h>
    __global__ void damp(cufftComplex *z) { z[threadIdx.x + 1].x *= 0.5f; }
    int main() {
        float *x;
        cufftComplex *z;
        cudaMallocManaged(&x, 8 * sizeof *x), cudaMalloc(&z, 5 * sizeof *z);
        for (int i = 0; i < 8; ++i) x[i] = 101325 + (i == 1) / 2.0f;
        cufftHandle plan;
        cufftPlan1d(&plan, 8, CUFFT_R2C, 1);
        cufftExecR2C(plan, x, z);
        damp<<<1, 4>>>(z);
    }"""
    assert judged(text, "*= 0.5f", "*= 1").verdicts == {"hip": "different"}


@pytest.mark.slow
def test_a_users_pair_in_a_tuple_is_not_aligned_as_a_vector():
    program = pk.loads("""#include <thrust/device_vector.h>
        struct Vec2 { float x, y; };
        int main() { thrust::device_vector<thrust::tuple<Vec2, int>> all(3, thrust::make_tuple(Vec2{1, 2}, 3)); }""")
    assert program.verify(to="sycl", timed=False).verdicts == {"sycl": "identical"}


@pytest.mark.parametrize(("use", "verdict"), [("", "identical"), ("if (count > 1) spare<<<1, 1>>>();", "inconclusive")])
@pytest.mark.imitated
@pytest.mark.slow
def test_a_kernel_that_nothing_launches_is_no_obstacle(use, verdict):
    report = pk.loads(f"""#include <thrust/device_vector.h>
    __global__ void spare() {{}}
    int main(int count, char **) {{
        thrust::device_vector<int> x(20);
        thrust::sequence(x.begin(), x.end());
        {use}
    }}""").verify(to="hip", timed=False)
    assert report.verdicts == {"hip": verdict}, report
    assert "never launched: spare" in str(report.to_dict())


GEMV = """#include <cublas_v2.h>
int main() {
    float *a, *y, one = 1;
    cudaMalloc(&a, 64), cudaMalloc(&y, 16), cudaMemset(a, 0, 64);
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSgemv(handle, CUBLAS_OP_N, 4, 4, &one, a, LEADING, a, 1, &one, y, 1);
    cublasSscal(handle, 4, &(one = 2), y, 1);
}"""


@pytest.mark.parametrize(("leading", "advice"), [("3", "blas::gemv was refused"), ("4", "a beta other than 0")])
def test_unset_memory_in_a_library_call_is_not_left_to_the_checker(leading, advice):
    program = pk.loads(GEMV.replace("LEADING", leading))
    report = program.verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and advice in report.reasons["hip"], report
    assert "library calls read and write is not checked" in repr(program.check())


def test_a_refused_call_is_named_beside_a_match():
    text = GEMV.replace("LEADING", "3").replace("cudaMemset(", "cudaMemset(y, 0, 16), cudaMemset(")
    report = pk.loads(text).verify(to="hip", timed=False)
    assert report.ok and "blas::gemv was refused" in report.to_dict()["remarks"][0], report


DOUBLING = """#include <thrust/device_vector.h>
#define BOTH __host__ __device__
#define CALLED BOTH inline
struct Scale { CALLED float operator()(float x) const { return 2 * x; } };
int main() {
    thrust::device_vector<float> x(20, 4);
    thrust::transform(x.begin(), x.end(), x.begin(), Scale());
}"""


@pytest.mark.slow
def test_rocthrust_runs_a_functor_as_device_code():
    report = judged(DOUBLING, "return 2", "\n#ifdef __HIP_DEVICE_COMPILE__\nreturn 7 * x;\n#endif\nreturn 2")
    assert (
        report.verdicts == {"hip": "different"} and "x[0] is 28.0 where the original has 8.0" in report.reasons["hip"]
    )


@pytest.mark.imitated
@pytest.mark.slow
def test_a_programs_own_names_are_left_alone():
    program = pk.loads("""#include <thrust/device_vector.h>
    using namespace std;
    int map[4], set[4];
    namespace cuda::util { inline int twice(int x) { return 2 * x; } }
    #ifndef __CUDA_ARCH__
    inline int __popc(unsigned x) { return __builtin_popcount(x); }
    #endif
    struct Bits { __host__ __device__ int operator()(int x) const { return x + 1; } };
    int main() {
        thrust::device_vector<int> x(3, cuda::util::twice(3) + map[0] + set[0]);
        thrust::transform(x.begin(), x.end(), x.begin(), Bits());
    }""")
    assert not [note for note in program.translate("hip").notes if note.severity == "error"]
    assert program.verify(to="hip", timed=False).arrays["hip"]["x"].tolist() == [7, 7, 7]


@pytest.mark.slow
@pytest.mark.checked
def test_a_range_past_the_end_does_not_pass_though_the_results_agree():
    program = pk.loads("""#include <cstdio>
    #include <thrust/count.h>
    #include <thrust/execution_policy.h>
    int main() {
        int *x; cudaMalloc(&x, 400); cudaMemset(x, 0, 400);
        printf("%d\\n", (int)thrust::count(thrust::device, x, x + 100, 7));
    }""")
    report = program.verify(to="hip", hip=program.translate("hip").code.replace("x + 100", "x + 101"), timed=False)
    assert report.verdicts == {"hip": "different"} and list(report.findings.kind) == ["out-of-bounds"]
