"""Device code under `#if __CUDA_ARCH__ >= 700`, as NVIDIA's samples have it."""

import pytest

import porting_kit as pk
from porting_kit.source import architecture_guards
from porting_kit.source.tokens import tokenize

IF = "\n#if __CUDA_ARCH__ >= 700\n{}\n#endif\n".format
KERNEL = f"__global__ void k(int *x) {{ {IF('*x = 1;')} }}"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (KERNEL, 1),
        (IF("#include <cuda/barrier>") + IF("template <int N> __device__ int f() { return N; }") + KERNEL, 3),
        (f"__host__ __device__ int f() {{ {IF('return 1;')} return 2; }}" + KERNEL, 1),
        (IF("#define TILE 32") + KERNEL, 0),
        (IF("constexpr int tile = 32;") + KERNEL, 0),
        (IF("__host__ __device__ int f() { return 1; }") + KERNEL, 0),
    ],
)
def test_only_guards_that_the_host_cannot_depend_on_count(text, count):
    assert len(architecture_guards.find(tokenize("a.cu", text))) == count


@pytest.mark.slow
def test_a_guarded_kernel_runs_in_sycl(run):
    kernel = IF("__shared__ int tile[4]; tile[threadIdx.x] = threadIdx.x; __syncthreads(); x[threadIdx.x] = tile[3];")
    program = pk.loads(f"""__global__ void k(int *x) {{ {kernel} }}
        int main() {{ int *x; cudaMallocManaged(&x, 16);
            k<<<1, 4>>>(x); cudaDeviceSynchronize(); printf("%d", *x); }}""")
    assert run(program, "sycl").stdout == "3"
