#include <cstdio>
#include <cuda_runtime.h>
__global__ void k(cudaSurfaceObject_t s, cudaTextureObject_t t, const float *in, float *out) {
    int x = threadIdx.x;
    out[x] = tex2D<float>(t, x + 0.5f, 0.5f);
}
__global__ void w(cudaSurfaceObject_t s, const float *in) { int x = threadIdx.x; surf2Dwrite(2 * in[x], s, x * 4, 0); }
int main() {
    float h[64], *in, *out; for (int i = 0; i < 64; ++i) h[i] = i * 7 % 31;
    cudaMalloc(&in, 256); cudaMalloc(&out, 256); cudaMemcpy(in, h, 256, cudaMemcpyHostToDevice);
    cudaChannelFormatDesc f = cudaCreateChannelDesc<float>(); cudaArray_t a;
    cudaMallocArray(&a, &f, 64, 1, cudaArraySurfaceLoadStore);
    cudaResourceDesc r = {}; r.resType = cudaResourceTypeArray; r.res.array.array = a;
    cudaTextureDesc d = {}; d.addressMode[0] = d.addressMode[1] = cudaAddressModeClamp;
    cudaTextureObject_t t; cudaCreateTextureObject(&t, &r, &d, nullptr);
    cudaSurfaceObject_t s; cudaCreateSurfaceObject(&s, &r);
    w<<<1, 64>>>(s, in);
    k<<<1, 64>>>(s, t, in, out);
    cudaMemcpy(h, out, 256, cudaMemcpyDeviceToHost); printf("%g\n", h[3]);
}
