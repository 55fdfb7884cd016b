#include <hip/hip_runtime.h>
#include <hipfft/hipfft.h>

const int N = 48;

__global__ void rescale(hipfftComplex *x) { x[threadIdx.x].x /= N, x[threadIdx.x].y /= N; }

int main() {
    hipfftComplex *x;
    hipMallocManaged(&x, N * sizeof *x);
    for (int i = 0; i < N; ++i) x[i] = {1.0f + i % 5, 2.0f + i % 3};
    hipfftHandle plan;
    hipfftPlan1d(&plan, N, HIPFFT_C2C, 1);
    hipfftExecC2C(plan, x, x, HIPFFT_FORWARD);
    hipfftExecC2C(plan, x, x, HIPFFT_BACKWARD);
    rescale<<<1, N>>>(x);
    hipDeviceSynchronize();
}
