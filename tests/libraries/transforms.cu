// cuFFT's kinds of plan. test_libraries.py has what NumPy makes of each.
#include <cufftXt.h>

template <class Real> Real *ramp(Real *values, int count) {
    for (int i = 0; i < count; ++i) values[i] = (i * 37 % 17 - 8) / 4.0;
    return values;
}

#define MADE(name, Real, count) Real *name; cudaMallocManaged(&name, (count) * sizeof(Real)); ramp(name, count)

int main() {
    MADE(rows, float, 3 * 2 * 15);
    MADE(back, double, 2 * 3 * 5 * 7);
    MADE(image, float, 6 * 9);
    MADE(spectrum, float, 2 * 6 * 5);
    MADE(again, float, 6 * 9);
    MADE(padded, double, 2 * 12);
    MADE(spread, float, 2 * 200);
    MADE(gathered, float, 2 * 200);
    MADE(rows_apart, double, 2 * 12);
    MADE(wide, double, 2 * 2 * 6);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cufftHandle plans[8];
    size_t bytes;
    int failed = 0, lengths[] = {3, 5}, from[] = {3, 6}, to[] = {4, 7};

    failed |= cufftPlan1d(&plans[0], 15, CUFFT_C2C, 3);
    failed |= cufftSetStream(plans[0], stream);
    failed |= cufftExecC2C(plans[0], (cufftComplex *)rows, (cufftComplex *)rows, CUFFT_FORWARD);
    failed |= cufftPlan3d(&plans[1], 3, 5, 7, CUFFT_Z2Z);
    failed |= cufftExecZ2Z(plans[1], (cufftDoubleComplex *)back, (cufftDoubleComplex *)back, CUFFT_INVERSE);
    failed |= cufftPlan2d(&plans[2], 6, 9, CUFFT_R2C);
    failed |= cufftExecR2C(plans[2], image, (cufftComplex *)spectrum);
    failed |= cufftCreate(&plans[3]);
    failed |= cufftMakePlan2d(plans[3], 6, 9, CUFFT_C2R, &bytes);
    failed |= cufftExecC2R(plans[3], (cufftComplex *)spectrum, again);
    failed |= cufftExecR2C(plans[2], image, (cufftComplex *)spectrum);  // the inverse may have overwritten it
    failed |= cufftPlan1d(&plans[4], 10, CUFFT_D2Z, 2);
    failed |= cufftPlan1d(&plans[5], 10, CUFFT_Z2D, 2);
    failed |= cufftExecD2Z(plans[4], padded, (cufftDoubleComplex *)padded);
    failed |= cufftExecZ2D(plans[5], (cufftDoubleComplex *)padded, padded);
    failed |= cufftPlanMany(&plans[6], 2, lengths, from, 2, 40, to, 3, 90, CUFFT_C2C, 2);
    failed |= cufftExecC2C(plans[6], (cufftComplex *)spread, (cufftComplex *)gathered, CUFFT_INVERSE);
    long long length = 11, whole = 12, half = 6;
    failed |= cufftCreate(&plans[7]);
    failed |= cufftXtMakePlanMany(plans[7], 1, &length, &whole, 1, 12, CUDA_R_64F, &half, 1, 6, CUDA_C_64F, 2, &bytes, CUDA_C_64F);
    failed |= cufftGetSize(plans[7], &bytes);
    failed |= cufftExecD2Z(plans[7], rows_apart, (cufftDoubleComplex *)wide);
    cudaDeviceSynchronize();
    for (cufftHandle plan : plans) failed |= cufftDestroy(plan);
    return failed || cufftPlan1d(&plans[0], 0, CUFFT_C2C, 1) != CUFFT_INVALID_SIZE;
}
