"""Macros, names and templates of a program's that are in the way of what a port writes."""

import numpy as np
import pytest

import porting_kit as pk

pytestmark = pytest.mark.slow


def test_a_parameter_called_x_and_bounds_with_a_comma():
    program = pk.loads("""#include <cuda_fp16.h>
    template <class T, int n> struct Tile { static constexpr int threads = n; };
    #define BOUNDS(T, n) __launch_bounds__(Tile<T, n>::threads, 1024 / Tile<T, n>::threads)
    #define ROOT(x) (__low2float(__half2half2(hsqrt(x))))
    __global__ void BOUNDS(float, 32) roots(float *values) {
        const half given[] = {values[threadIdx.x]};
        values[threadIdx.x] = ROOT(given[0]);
    }""")
    report = program.kernels["roots"][1, 8].verify(np.arange(8, dtype=np.float32) ** 2, expected=np.sqrt, timed=False)
    assert report.ok, report


def test_a_barrier_in_a_recursion_of_templates_that_ends_in_a_plain_instance():
    program = pk.loads("""template <int offset> struct Sum {
        __device__ static void run(int *parts, int *out, int (*add)(int, int)) {
            __syncthreads();
            if (threadIdx.x < offset) {
                parts[threadIdx.x] = add(parts[threadIdx.x], parts[threadIdx.x + offset]);
                Sum<offset / 2>::run(parts, out, add);
            }
        }
    };
    template <> struct Sum<0> {
        __device__ static void run(int *parts, int *out, int (*)(int, int)) { *out = parts[0]; }
    };
    __global__ void total(int *parts, int *out) { Sum<32>::run(parts, out, [](auto a, auto b) { return a + b; }); }""")
    report = program.kernels["total"][1, 64].verify(
        np.arange(64, dtype=np.int32), np.zeros(1, np.int32), to="sycl", timed=False
    )
    assert report.arrays["sycl"]["out"] == [2016], report


def test_a_variable_with_the_name_of_a_complex_function():
    program = pk.loads("__device__ int ccos = 3;\n__global__ void k(int *x) { *x = ccos; }")
    assert program.kernels["k"][1, 1].verify(np.zeros(1, np.int32), expected=lambda _: [3], to="sycl", timed=False).ok


def test_shared_memory_in_a_lambda_that_the_host_writes():
    program = pk.loads("""template <class F> __global__ void run(F f) { f(threadIdx.x); }
    void reverse(int *x) {
        int *own;
        cudaMalloc(&own, 256), cudaMemcpy(own, x, 256, cudaMemcpyHostToDevice);
        run<<<1, 64>>>([=] __device__(int i) {
            __shared__ int tile[64];
            tile[i] = own[i];
            __syncthreads();
            own[i] = tile[63 - i];
        });
        cudaMemcpy(x, own, 256, cudaMemcpyDeviceToHost);
    }""")
    x = np.arange(64, dtype=np.int32)
    report = program.functions["reverse"].verify(x, expected=lambda x: {"x": x[::-1]}, to="sycl", timed=False)
    assert report.ok, report
