#include <cstdio>
#include <cuda_runtime.h>
#include <cusparse.h>
int main() {
    int hr[] = {0,2,5,7}, hc[] = {0,1,0,1,2,1,2}, *r, *c; double hv[] = {4,1,2,5,1,3,6}, hx[] = {1,2,3}, *v, *x, *y, *z, one = 1;
    cudaMalloc(&r, sizeof hr); cudaMalloc(&c, sizeof hc); cudaMalloc(&v, sizeof hv); cudaMalloc(&x, 24); cudaMalloc(&y, 24); cudaMalloc(&z, 24);
    cudaMemcpy(r, hr, sizeof hr, cudaMemcpyHostToDevice); cudaMemcpy(c, hc, sizeof hc, cudaMemcpyHostToDevice);
    cudaMemcpy(v, hv, sizeof hv, cudaMemcpyHostToDevice); cudaMemcpy(x, hx, 24, cudaMemcpyHostToDevice);
    cusparseHandle_t h; cusparseCreate(&h);
    cusparseSpMatDescr_t L; cusparseDnVecDescr_t X, Y;
    cusparseCreateCsr(&L, 3, 3, 7, r, c, v, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    cusparseFillMode_t lo = CUSPARSE_FILL_MODE_LOWER;
    cusparseSpMatSetAttribute(L, CUSPARSE_SPMAT_FILL_MODE, &lo, sizeof lo);
    cusparseCreateDnVec(&X, 3, x, CUDA_R_64F); cusparseCreateDnVec(&Y, 3, y, CUDA_R_64F);
    cusparseSpSVDescr_t d; cusparseSpSV_createDescr(&d);
    size_t bytes; void *work;
    cusparseSpSV_bufferSize(h, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, L, X, Y, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, d, &bytes);
    cudaMalloc(&work, bytes);
    cusparseSpSV_analysis(h, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, L, X, Y, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, d, work);
    cusparseSpSV_solve(h, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, L, X, Y, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, d);
    cudaMemcpy(hx, y, 24, cudaMemcpyDeviceToHost);
    printf("%g %g %g\n", hx[0], hx[1], hx[2]);
    cudaFree(work);
}
