"""What the engine does that no translation is involved in."""

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation, run_plainly
from porting_kit.monitor import Monitor
from porting_kit.source import files


def run_hip(text, lanes=32):
    heading = "#define HIP_ENABLE_WARP_SYNC_BUILTINS\n#include <hip/hip_runtime.h>\n"
    sources = files.Sources((files.SourceFile("test.hip", heading + text),))
    return run_plainly(backend_for("hip").build(sources, (), Monitor()), lanes, Invocation(), Monitor())


def test_error_codes_and_launch_limits(run):
    program = pk.loads(r"""
        __global__ void __launch_bounds__(128) bounded() {}
        __global__ void any() { __shared__ volatile char taken[1024]; taken[0] = 1; }
        #define SHOW(...) __VA_ARGS__; printf("%d ", cudaGetLastError())
        int main() {
            SHOW(any<<<1, 1024>>>());
            SHOW(any<<<1, 1025>>>());
            SHOW(any<<<0, 1>>>());
            SHOW(any<<<dim3(1, 65536), 1>>>());
            SHOW(any<<<1, dim3(1, 1, 65)>>>());
            SHOW(any<<<1, 1, 47 * 1024>>>());
            SHOW(any<<<1, 1, 47 * 1024 + 1>>>());
            SHOW(cudaFuncSetAttribute(any, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536); any<<<1, 1, 65536>>>());
            SHOW(bounded<<<1, 129>>>());
            int host[2], *device;
            cudaEvent_t never;
            float ms;
            cudaMalloc(&device, 4);
            cudaEventCreate(&never);
            SHOW(cudaMemcpy(device, host, 8, cudaMemcpyHostToDevice));
            SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
            SHOW(cudaMemcpyToSymbol(host, host, 4));
            SHOW(cudaFree(host));
            SHOW(cudaSetDevice(9));
            SHOW(cudaEventElapsedTime(&ms, never, never));
            puts(cudaGetErrorName(cudaErrorInvalidConfiguration));
        }""")
    assert run(program).stdout == "0 9 9 9 9 0 1 0 1 1 1 13 1 101 400 cudaErrorInvalidConfiguration\n"


def test_work_waits_until_something_orders_it(run):
    program = pk.loads(r"""
        __global__ void set(int *value) { *value = 1; }
        int main() {
            int *value;
            cudaMallocManaged(&value, sizeof(int));
            *value = 0;
            set<<<1, 1>>>(value);
            printf("%d", *value);
            cudaDeviceSynchronize();
            printf("%d", *value);
        }""")
    assert run(program).stdout == "01"


def test_a_kernel_cannot_use_host_memory(run):
    program = pk.loads("""
        __global__ void set(int *value) { *value = 1; }
        int main() { int value; set<<<1, 1>>>(&value); cudaDeviceSynchronize(); }""")
    assert "set, that made a bad memory access. A kernel was given a pointer to host memory" in run(program).faults[0]


def test_nor_through_a_struct_or_a_table(run):
    program = pk.loads("""struct Vector { int size, *data; };
        __global__ void by_value(Vector v) { if (v.size) *v.data = 1; }
        __global__ void by_table(Vector *v) { if (v[1].size) *v[1].data = 1; }
        int main(int, char **argv) {
            Vector *table, host[2] = {{}, {argv[1][0] == 't', new int}}, back[2];
            cudaMalloc(&table, sizeof host);
            cudaMemcpy(table, host, sizeof host, cudaMemcpyHostToDevice);
            by_value<<<1, 1>>>({argv[1][0] == 'v', new int});
            by_table<<<1, 1>>>(table);
            cudaMemcpy(back, table, sizeof back, cudaMemcpyDeviceToHost);
            printf("%d", back[1].data == host[1].data);
        }""")
    for way in ("value", "table"):
        (fault,) = run(program, args=[way]).faults
        assert f"by_{way}, that made a bad memory access. A kernel was given a pointer to host" in fault
    assert run(program, args=["unused"]).stdout == "1"


def test_a_failed_assert_names_its_thread_and_line(run):
    program = pk.loads("__global__ void k() {\n assert(threadIdx.x != 3); }\nint main() { k<<<1, 8>>>(); }")
    assert "block (0,0,0), thread (3,0,0): cell.cu:2: assertion" in run(program).stderr


def test_lockstep_and_locks_behave_as_on_nvidia():
    program = pk.loads("""
        __global__ void k(const int *in, int *out, int *lock) {
            __shared__ int partial[64];
            const int t = threadIdx.x;
            partial[t] = in[t];
            __syncthreads();
            volatile int *v = partial;
            if (t < 32) { v[t] += v[t + 32]; v[t] += v[t + 16]; v[t] += v[t + 8];
                          v[t] += v[t + 4]; v[t] += v[t + 2]; v[t] += v[t + 1]; }
            if (t == 0) out[0] = partial[0];
            while (atomicCAS(lock, 0, 1) != 0) {}
            *(volatile int *)&out[1] += t;
            __threadfence();
            atomicExch(lock, 0);
        }""")
    values = np.arange(64, dtype=np.int32) ** 2
    arguments = values, np.zeros(2, np.int32), np.zeros(1, np.int32)
    expected = {"out": [values.sum(), 3 * sum(range(64))]}
    report = program.kernels["k"][3, 64].verify(*arguments, to="hip", expected=lambda *_: expected, timed=False)
    assert report.verdicts == {"hip": "different", "numpy": "identical"} and "hangs" in report.reasons["hip"], report


@pytest.mark.parametrize("lanes", [32, 64])
def test_hip_lanes_reconverge_and_masks_have_the_wavefronts_width(lanes):
    result = run_hip(
        r"""
        __global__ void k() {
            unsigned long long inside = 0, after = 0, trips = 0;
            for (int round = 0; round < 3; ++round) {
                after = __ballot(1);
                if (threadIdx.x % 4 == 0) inside = __activemask();
            }
            for (int trip = 0; trip <= threadIdx.x % 3; ++trip) trips += __popcll(__ballot(1));
            const int last = __shfl(int(threadIdx.x), warpSize - 1), joined = __popcll(__ballot(1));
            if (threadIdx.x == 8) printf("%llx %llx %llu %d %d", inside, after, trips, last, joined);
        }
        int main() { k<<<1, 64>>>(); }""",
        lanes,
    )
    trips = sum(lane % 3 + 1 for lane in range(lanes))
    assert result.stdout == f"{'1' * (lanes // 4)} {'f' * (lanes // 4)} {trips} {lanes - 1} {lanes}"


def test_a_hip_mask_must_have_64_bits_and_name_the_active_lanes():
    source = "__global__ void k() { __shfl_sync(%s, 1, 0); }\nint main() { k<<<1, 64>>>(); }"
    with pytest.raises(pk.BuildError, match=r"test\.hip:3: error: .*64-bit"):
        run_hip(source % "0xffffffff")
    assert run_hip(source % "0xffffffffull", 32).abnormal_end() is None
    assert "is not the set of active lanes" in run_hip(source % "0xffffffffull", 64).abnormal_end()
    assert run_hip(source % "0xffffffffull << (threadIdx.x & 32)", 64).abnormal_end() is None
    assert "is not the set of active lanes" in run_hip(source % "0xffffull << (threadIdx.x & 32)", 64).abnormal_end()


@pytest.mark.parametrize("leftover", ["cudaDeviceSynchronize()", "cudaError_t e", "(void)cudaLaunchKernel"])
def test_a_leftover_cuda_name_does_not_build_as_hip(leftover):
    with pytest.raises(pk.BuildError, match=r"test\.hip:3: error"):
        run_hip(f"int main() {{ {leftover}; }}")


@pytest.mark.parametrize(
    ("fault", "code"),
    [("assert(!x)", 710), ("x[1l << 34] = 1", 700), ("__trap()", 719)],
    ids=["assertion", "illegal-address", "trap"],
)
def test_a_kernels_fault_is_a_sticky_error(fault, code, run):
    """The codes are the runtime manual's. The other blocks wait for the one that fails, and must not hang."""
    program = pk.loads(f"""#include <cassert>
    __global__ void k(int *x) {{
        if (blockIdx.x == 0 && threadIdx.x == 3) {{ {fault}; atomicExch(x, 1); }}
        while (!atomicCAS(x, 1, 1)) {{}}
    }}
    int main() {{
        int *x, kept = 5, count;
        cudaMalloc(&x, 4), cudaMemset(x, 0, 4);
        k<<<8, 64>>>(x);
        printf("%d", cudaDeviceSynchronize());
        printf(" %d", cudaGetLastError());
        printf(" %d", cudaGetLastError());
        printf(" %d", cudaMemcpy(&kept, x, 4, cudaMemcpyDeviceToHost));
        printf(" %d %d", kept, cudaGetDeviceCount(&count));
    }}""")
    result = run(program)
    assert (result.stdout, result.outcome.status) == (f"{code} {code} {code} {code} 5 0", 0)
    assert len(result.faults) == 1


def test_pinned_memory_leaves_the_devices_free(run):
    program = pk.loads("""int main() {
        size_t before, after, total;
        void *pinned, *device;
        cudaMemGetInfo(&before, &total), cudaMallocHost(&pinned, 1 << 24), cudaMemGetInfo(&after, &total);
        printf("%zu %d", before - after, cudaMalloc(&device, before));
    }""")
    assert run(program).stdout == "0 0"
