// The other ways to make a plan. The transform of 1 to 8 has the sum 36 first; as a cube, the differences -4, -8 and -16.
#include <cufft.h>

#include <cstdio>

#define OK(call) if (const cufftResult_t result = (call); result != CUFFT_SUCCESS) return printf("failed at line %d\n", __LINE__)

int main() {
    cufftReal *singles;
    cufftDoubleReal *doubles;
    cufftComplex *narrow;
    cufftDoubleComplex *wide;
    cudaMallocManaged(&singles, 8 * sizeof *singles), cudaMallocManaged(&doubles, 8 * sizeof *doubles);
    cudaMallocManaged(&narrow, 8 * sizeof *narrow), cudaMallocManaged(&wide, 8 * sizeof *wide);
    const auto fill = [&] { for (int i = 0; i < 8; ++i) doubles[i] = singles[i] = i + 1; };
    const cufftType single = CUFFT_R2C;
    const cufftType_t twice = CUFFT_D2Z;
    cufftHandle cube, rows, long_rows;
    size_t bytes;
    int four = 4;
    long long long_four = 4;
    OK(cufftEstimate1d(8, single, 1, &bytes));
    OK(cufftEstimate3d(2, 2, 2, single, &bytes));
    OK(cufftCreate(&cube));
    OK(cufftGetSize2d(cube, 2, 4, single, &bytes));
    OK(cufftGetSize3d(cube, 2, 2, 2, single, &bytes));
    OK(cufftMakePlan3d(cube, 2, 2, 2, single, &bytes));
    fill();
    OK(cufftExecR2C(cube, singles, narrow));
    cudaDeviceSynchronize();
    printf("cube %g %g %g %g\n", narrow[0].x, narrow[1].x, narrow[2].x, narrow[4].x);
    OK(cufftCreate(&rows));
    OK(cufftMakePlanMany(rows, 1, &four, nullptr, 1, 0, nullptr, 1, 0, single, 2, &bytes));
    OK(cufftCreate(&long_rows));
    OK(cufftMakePlanMany64(long_rows, 1, &long_four, nullptr, 1, 0, nullptr, 1, 0, twice, 2, &bytes));
    fill();
    OK(cufftExecR2C(rows, singles, narrow));
    const cufftResult last = cufftExecD2Z(long_rows, doubles, wide);
    cudaDeviceSynchronize();
    printf("rows %g %g %g %g\n", narrow[0].x, narrow[1].x, narrow[1].y, narrow[3].x);
    printf("long rows %g %g %g %g\n", wide[0].x, wide[1].x, wide[1].y, wide[3].x);
#ifdef _CUFFT_H_
    printf("guarded\n");
#endif
    return last;
}
