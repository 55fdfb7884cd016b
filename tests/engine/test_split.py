"""Split loops against fibers, which share the front end and little else."""

import itertools
import random

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends.base import Invocation
from porting_kit.backends.engine import EngineBackend
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from tests.translate.test_generated_kernels import program_of


@pytest.mark.parametrize("seed", [3, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 10))])
def test_random_kernels_give_the_same_bits_on_both_paths(seed):
    port = pk.loads(program_of(random.Random(seed), 12)).translate("hip")
    build = EngineBackend("hip").build(port.sources, (), Monitor())
    for lanes in (32, 64):
        split, fibers = (
            build.run(Conditions(lanes=lanes, only_fibers=fibers), Invocation(), Monitor()) for fibers in (False, True)
        )
        assert not split.abnormal_end() and list(split.paths.values()).count("") >= 3, split.paths
        for ours, theirs in zip(split.allocations, fibers.allocations, strict=True):
            assert np.array_equal(ours.contents, theirs.contents) and np.any(ours.contents)


def test_a_timing_says_which_path_ran():
    program = pk.loads("""__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        __global__ void plain(int *x) { x[threadIdx.x] = threadIdx.x; }
        __global__ void deep(int *x) { x[threadIdx.x] = fib(x[threadIdx.x]); }
        int main() { int *x; cudaMalloc(&x, 32); plain<<<1, 8>>>(x); deep<<<1, 8>>>(x); }""")
    report = program.verify(to="hip")
    assert report.arrays["cuda"]["x"].tolist() == [0, 1, 1, 2, 3, 5, 8, 13]
    paths = dict(zip(report.timings.kernel, report.timings.path, strict=True))
    assert paths["plain"] == "split loops" and paths["deep"].startswith("fibers: it is recursive")


def test_lanes_meet_from_three_sides_and_indices_pass_two_to_the_31st(run):
    program = pk.loads("""__global__ void meet(int *out) {
            __shared__ int staged[32];
            const int t = threadIdx.x;
            if (t % 3 == 0) { staged[t] = t; __syncwarp(); out[t] = staged[t + 1]; }
            else if (t % 3 == 1) { staged[t] = 10 * t; __syncwarp(); out[t] = 1 + staged[t - 1]; }
            else { staged[t] = 0; __syncwarp(); out[t] = 2 + staged[t - 1]; }
        }
        __global__ void far(int *out, unsigned first, size_t back) {
            out[size_t(first + threadIdx.x) - back] = threadIdx.x;
        }
        int main() {
            int *out;
            cudaMallocManaged(&out, 256);
            meet<<<1, 32>>>(out);
            far<<<1, 32>>>(out + 32, 3000000000u, 3000000000u);
            cudaDeviceSynchronize();
            printf("%d %d %d %d", out[3], out[4], out[5], out[39]);
        }""")
    assert run(program).stdout == "40 4 42 7"


def test_a_reciprocal_root_is_within_cudas_bound():
    x = np.array([0, np.inf, 1e-42, 4, *np.geomspace(1e-37, 1e38, 1020)], np.float32)
    kernel = pk.loads("__global__ void k(float *x) { x[threadIdx.x] = rsqrtf(x[threadIdx.x]); }").kernels["k"]
    report = kernel[1, 1024].verify(x, to="hip", timed=False)
    with np.errstate(divide="ignore"):
        np.testing.assert_array_max_ulp(report.arrays["cuda"]["x"], np.float32(1 / np.sqrt(np.float64(x))), 2)
    assert report.verdicts == {"hip": "identical"}


def test_warps_with_traps_and_wide_values_run_as_split_loops():
    text = """#include <cassert>
        __global__ void turn(const long long *in, long long *out) {
            const long long *own = in + threadIdx.x / 32 * 16;
            assert(*own >= 0);
            out[threadIdx.x] = __shfl_sync(~0u, in[threadIdx.x], 7 * threadIdx.x + 3);
            assert(out[threadIdx.x] >= 0);
            const unsigned half = 0xffffu << (threadIdx.x & 16);
            out[64 + threadIdx.x] = __shfl_xor_sync(half, int(*own + threadIdx.x), 5, 16);
        }
        int main() {
            long long *in, *out;
            cudaMallocManaged(&in, 512);
            cudaMalloc(&out, 1024);
            for (int i = 0; i < 64; ++i) in[i] = i * 0x100000003;
            turn<<<1, 64>>>(in, out);
        }"""
    run = (
        EngineBackend("cuda")
        .build(pk.loads(text)._parsed.sources, (), Monitor())
        .run(Conditions(), Invocation(), Monitor())
    )
    thread = np.arange(64)
    expected = [*(thread // 32 * 32 + (7 * thread + 3) % 32) * 0x100000003, *(48 * (thread // 32) + (thread ^ 5))]
    assert run.paths == {"turn": ""} and run.allocations[1].contents.view(np.int64).tolist() == expected


def test_textures_give_the_same_bits_on_both_paths():
    text = """#include <vector>
        template <class T>
        __global__ void sample(cudaTextureObject_t image, const float3 *at, T *out, int axes, float by) {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            const float x = at[i].x * by, y = at[i].y * by, z = at[i].z * by;
            if (i % 97 == 0) return;
            out[i] = axes == 1 ? tex1D<T>(image, x) : axes == 2 ? tex2D<T>(image, x, y) : tex3D<T>(image, x, y, z);
        }
        template <class Stored, class T> void every_mode(const float3 *at) {
            for (int axes = 1; axes <= 3; ++axes) {
                std::vector<unsigned> bits(8 * 8 * 8 * 4);
                for (unsigned &word : bits) word = rand() & 0xbfffffff;
                cudaResourceDesc resource = {cudaResourceTypeArray};
                const cudaChannelFormatDesc format = cudaCreateChannelDesc<Stored>();
                cudaMalloc3DArray(&resource.res.array.array, &format,
                                  make_cudaExtent(8, axes > 1 ? 7 : 0, axes > 2 ? 6 : 0));
                cudaMemcpy3DParms copy = {};
                copy.srcPtr = make_cudaPitchedPtr(bits.data(), 8 * sizeof(Stored), 8, 8);
                copy.dstArray = resource.res.array.array;
                copy.extent = make_cudaExtent(8, axes > 1 ? 7 : 1, axes > 2 ? 6 : 1);
                copy.kind = cudaMemcpyHostToDevice;
                cudaMemcpy3D(&copy);
                for (int mode = 0; mode < 16; ++mode) {
                    cudaTextureDesc how = {};
                    for (auto &own : how.addressMode) own = cudaTextureAddressMode(mode % 4);
                    how.filterMode = cudaTextureFilterMode(mode / 4 % 2), how.normalizedCoords = mode / 8;
                    how.readMode = sizeof(Stored) < sizeof(T) ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
                    cudaTextureObject_t image;
                    if (cudaCreateTextureObject(&image, &resource, &how, nullptr)) exit(1);
                    T *out;
                    cudaMalloc(&out, 1024 * sizeof(T));
                    sample<<<4, 256>>>(image, at, out, axes, mode / 8 ? 0.125f : 1);
                }
            }
        }
        int main() {
            float3 *at;
            cudaMallocManaged(&at, 1024 * sizeof *at);
            // Inside, around and far outside, and at the ties between two weights.
            for (int i = 0; i < 3072; ++i) {
                const float share = rand() % 4096 / 4096.0f;
                const float places[] = {0.5f + 5 * share, 8 * share, 14 * share - 3, 1e8f * share};
                (&at->x)[i] = i == 1000 ? NAN : places[i / 768];
            }
            every_mode<float, float>(at), every_mode<uchar4, float4>(at), every_mode<ushort2, float2>(at);
        }"""
    build = EngineBackend("cuda").build(pk.loads(text)._parsed.sources, (), Monitor())
    split, fibers = (build.run(Conditions(only_fibers=fibers), Invocation(), Monitor()) for fibers in (False, True))
    assert split.outcome.status == 0 and set(split.paths.values()) == {""} and len(split.allocations) > 144
    for ours, theirs in zip(split.allocations, fibers.allocations, strict=True):
        assert np.array_equal(ours.contents, theirs.contents)


def engine_arrays(text, **conditions):
    build = EngineBackend("cuda").build(pk.loads(text)._parsed.sources, (), Monitor())
    run = build.run(Conditions(**conditions), Invocation(), Monitor())
    assert not run.abnormal_end() and set(run.paths.values()) == {""}, run.paths
    return {own.name: own.contents.view(np.int32) for own in run.allocations}


@pytest.mark.parametrize("order", [0, 2])
def test_groups_that_sit_out_barriers_wake_at_the_right_one(order):
    arrays = engine_arrays(
        """__global__ void reduce(int *out) {
            __shared__ int part[512];
            const int t = threadIdx.x, n = blockDim.x;
            part[t] = t * t + blockIdx.x;
            __syncthreads();
            for (int step = 256; step; step /= 2) {
                if (t < step && t + step < n) part[t] += part[t + step];
                __syncthreads();
            }
            const int thirds = __syncthreads_count(t % 3 == 0);
            if (t >= n - 70) part[1 + t % 70] = part[0] + t;
            __syncthreads();
            __syncthreads();
            const int late = __syncthreads_count(t >= 100);
            if (t < 70) out[blockIdx.x * 70 + t] = part[1 + t] + 1000000 * thirds - late;
        }
        int main() {
            int *full, *ragged;
            cudaMalloc(&full, 3 * 70 * 4), cudaMalloc(&ragged, 3 * 70 * 4);
            reduce<<<3, 512>>>(full), reduce<<<3, 333>>>(ragged);
        }""",
        order=order,
    )
    for name, n in (("full", 512), ("ragged", 333)):
        t = np.arange(n)
        last = np.array(sorted(t[-70:], key=lambda own: own % 70))
        expected = [(t * t + block).sum() + last + 1000000 * (t % 3 == 0).sum() - (n - 100) for block in range(3)]
        np.testing.assert_array_equal(arrays[name], np.ravel(expected))


def test_blocks_that_run_side_by_side_cover_the_grid_once():
    arrays = engine_arrays("""struct Three { int a, b, c; };
        __global__ void fill(Three *cells) {
            const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            const int i = ((blockIdx.z * 2 + threadIdx.z) * 15 + y) * gridDim.x * blockDim.x + x;
            cells[i].a += i;
            cells[i].b = cells[i].a + (threadIdx.x & 5);
            if (i % 29 == 0) cells[i].c = 1;
        }
        int main() {
            Three *full, *ragged;
            cudaMalloc(&full, 12 * 4 * 15 * 37 * 32), cudaMemset(full, 0, 12 * 4 * 15 * 37 * 32);
            cudaMalloc(&ragged, 12 * 4 * 15 * 37 * 21), cudaMemset(ragged, 0, 12 * 4 * 15 * 37 * 21);
            fill<<<dim3(37, 5, 2), dim3(32, 3, 2)>>>(full), fill<<<dim3(37, 5, 2), dim3(21, 3, 2)>>>(ragged);
        }""")
    for name, width in (("full", 32), ("ragged", 21)):
        i = np.arange(4 * 15 * 37 * width)
        np.testing.assert_array_equal(arrays[name], np.stack([i, i + (i % width & 5), i % 29 == 0], 1).ravel())


def test_an_exponential_is_within_cudas_bound():
    edges = [0, -np.inf, np.inf, np.nan, 88.72283, 88.72284, -103.9, -104, -87.4, 1e30, -1e30, 1e-40]
    x = np.array([*edges, *np.random.default_rng(1).uniform(-110, 90, (1 << 17) - len(edges))], np.float32)
    text = "__global__ void k(float *x) { int i = blockIdx.x * 256 + threadIdx.x; x[i] = expf(x[i]); }"
    found = pk.loads(text).kernels["k"][len(x) // 256, 256].verify(x, to="hip", timed=False).arrays["cuda"]["x"]
    with np.errstate(over="ignore"):
        np.testing.assert_array_max_ulp(found, np.float32(np.exp(np.float64(x))), 2)


@pytest.mark.parametrize("dialect", ["cuda", pytest.param("hip", marks=pytest.mark.slow)])
def test_atomics_of_many_blocks_on_one_address_lose_nothing(run, dialect):
    program = pk.loads("""#include <cstdio>
        __managed__ int count, least, seen[1 << 18];
        __managed__ unsigned most, flipped;
        __managed__ double sum;
        __global__ void k() {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i % 3) ++seen[atomicAdd(&count, 1)];
            atomicMin(&least, 70 - i), atomicMax(&most, 70 - i), atomicXor(&flipped, i * 7u), atomicAdd(&sum, i);
        }
        int main() {
            k<<<1000, 200>>>();
            cudaDeviceSynchronize();
            int once = 0;
            for (int own : seen) once += own == 1;
            printf("%d %d %d %u %u %.0f", count, once, least, most, flipped, sum);
        }""")
    i = np.arange(200_000)
    expected = [*[np.count_nonzero(i % 3)] * 2, 70 - i[-1], 2**32 - 1, np.bitwise_xor.reduce(i * 7), i.sum()]
    assert list(map(int, run(program, dialect).stdout.split())) == expected


@pytest.mark.parametrize("threads", [128, 100])
def test_a_threads_index_is_compared_as_numpy_compares_it(threads):
    kinds = {"int": np.int32, "unsigned": np.uint32, "long": np.int64}
    relations = {
        "<": np.less,
        ">=": np.greater_equal,
        ">": np.greater,
        "<=": np.less_equal,
        "==": np.equal,
        "!=": np.not_equal,
    }
    limits = [-3, 0, 1, 31, 32, 33, 64, 70, 500]
    cases = list(itertools.product(relations, limits))
    kernels = "".join(
        f"__global__ void {kind}_{way}(int *out, const {kind} *limits) {{ const {kind} t = threadIdx.x{part};"
        + "".join(
            f"if (t {relation} {f'limits[{limits.index(limit)}]' if way == 'read' else f'{kind}({limit})'})"
            f" out[{row * threads} + threadIdx.x] = 1;"
            for row, (relation, limit) in enumerate(cases)
        )
        + "}\n"
        for kind in kinds
        for way, part in (("read", ""), ("written", ""), ("wrapped", " % 64"))
    )
    launches = "".join(
        f"{{ int *out; {kind} *limits, given[] = {{{', '.join(f'{kind}({limit})' for limit in limits)}}};"
        f"cudaMalloc(&out, {4 * threads * len(cases)}); cudaMemset(out, 0, {4 * threads * len(cases)});"
        "cudaMalloc(&limits, sizeof given); cudaMemcpy(limits, given, sizeof given, cudaMemcpyHostToDevice);"
        f"{kind}_{way}<<<1, {threads}>>>(out, limits); }}\n"
        for kind in kinds
        for way in ("read", "written", "wrapped")
    )
    program = pk.loads(f"{kernels}int main() {{ {launches} cudaDeviceSynchronize(); }}")
    run = EngineBackend("cuda").build(program._parsed.sources, (), Monitor()).run(Conditions(), Invocation(), Monitor())
    assert list(run.paths.values()) == [""] * 9
    for out, (kind, period) in zip(
        run.allocations[::2], itertools.product(kinds.values(), (threads, threads, 64)), strict=True
    ):
        index = (np.arange(threads) % period).astype(kind)
        expected = [relations[relation](index, np.array(limit).astype(kind)) for relation, limit in cases]
        assert np.array_equal(out.contents.view(np.int32), np.ravel(expected))


@pytest.mark.slow
@pytest.mark.parametrize("lanes", [32, 64])
def test_a_port_of_wmma_runs_as_split_loops(lanes):
    program = pk.loads("""#include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void square(const half *x, float *out) {
            fragment<matrix_a, 16, 16, 16, half, row_major> a;
            fragment<matrix_b, 16, 16, 16, half, row_major> b;
            fragment<accumulator, 16, 16, 16, float> sum;
            fill_fragment(sum, 0.0f), load_matrix_sync(a, x, 16), load_matrix_sync(b, x, 16), mma_sync(sum, a, b, sum);
            store_matrix_sync(out + threadIdx.x / 32 * 256, sum, 16, mem_row_major);
        }
        int main() {
            half *x;
            float *out;
            cudaMallocManaged(&x, 512), cudaMalloc(&out, 2048);
            for (int i = 0; i < 256; ++i) x[i] = __float2half(i % 7);
            square<<<1, 64>>>(x, out);
        }""")
    build = EngineBackend("hip").build(program.translate("hip").sources, (), Monitor())
    run, x = build.run(Conditions(lanes=lanes), Invocation(), Monitor()), np.arange(256).reshape(16, 16) % 7
    assert run.paths == {"square": ""} and np.array_equal(run.allocations[1].contents.view("f4"), np.ravel([x @ x] * 2))


def test_a_test_of_the_threads_index_may_be_used_as_a_number():
    source = """__global__ void k(int *out) { out[threadIdx.x] = out[64] * threadIdx.x + (threadIdx.x == 7); }
        int main() { int *out; cudaMallocManaged(&out, 260); out[64] = 3;
            k<<<1, 64>>>(out); cudaDeviceSynchronize(); }"""
    assert engine_arrays(source)["out"][:64].tolist() == [3 * t + (t == 7) for t in range(64)]
