// cufftHandle is an int. hipfftHandle on AMD is a pointer.
#include <hip/hip_runtime.h>
#include <hipfft/hipfft.h>
#include <cstdio>
int main() {
    hipfftHandle plan = -1;
    hipfftComplex *x;
    hipMallocManaged(&x, 4 * sizeof *x);
    for (int i = 0; i < 4; ++i) x[i].x = 1, x[i].y = 0;
    if (plan == -1) hipfftPlan1d(&plan, 4, HIPFFT_C2C, 1);
    hipfftExecC2C(plan, x, x, HIPFFT_FORWARD);
    hipDeviceSynchronize();
    printf("%g\n", x[0].x);
}
