"""cuBLAS's gemm on the engine, beside the OpenBLAS beneath it: python -m benchmarks.gemm"""

import ctypes
import statistics
import timeit

import numpy as np

import porting_kit as pk
from porting_kit import settings
from porting_kit.monitor import Monitor
from porting_kit.source.libraries import BLAS
from porting_kit.toolchains import catalog, store

N = 1024
PROGRAM = f"""#include <cublas_v2.h>
int main() {{
    const int n = {N};
    float *a, *c, one = 1, zero = 0;
    cudaMallocManaged(&a, n * n * sizeof *a);
    cudaMallocManaged(&c, n * n * sizeof *c);
    for (int i = 0; i < n * n; ++i) a[i] = i % 7;
    cublasHandle_t handle;
    cublasCreate(&handle);
    for (int i = 0; i < 30; ++i) cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, a, n, &zero, c, n);
    cublasDestroy(handle);
}}"""
COLUMN_MAJOR, PLAIN = 102, 111


def main() -> None:
    report = pk.loads(PROGRAM).verify(to="hip", device="cpu")
    a = (np.arange(N * N) % 7).astype(np.float32)
    c = np.empty_like(a)
    blas = ctypes.CDLL(str(store.ensure(catalog.stand_in(BLAS), Monitor()) / "lib/libopenblas.so.0"))
    blas.openblas_set_num_threads(settings.cores())
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    given = COLUMN_MAJOR, PLAIN, PLAIN, N, N, N, one, a.ctypes, N, a.ctypes, N, zero, c.ctypes, N
    bare = 1000 * statistics.median(timeit.repeat(lambda: blas.cblas_sgemm(*given), number=1, repeat=30))
    np.testing.assert_array_equal(report.arrays["cuda"]["c"], c)
    row = report.timings.query("dialect == 'cuda'").iloc[0]
    print(f"On {row.device}: {row.median_ms:.1f} ms, which is {row.median_ms / bare:.2f} times OpenBLAS's {bare:.1f}")


if __name__ == "__main__":
    main()
