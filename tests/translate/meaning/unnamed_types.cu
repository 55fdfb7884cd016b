// Types that are defined where their variables are, in each of the device's memories.
#include <cstdio>

__constant__ struct { int scale, shift; } settings = {3, 4};
static __device__ union { int whole; float real; } total;
extern __shared__ struct Cell { short low, high; } cells[];

__global__ void k(int *out) {
    const int t = threadIdx.x;
    __shared__ __align__(16) volatile struct{ int a[4]; } aligned;
    __shared__ struct __align__(8) { int a[4]; } tens;
    __shared__ enum { even, odd } parity[4];
    aligned.a[t] = t, tens.a[t] = 10 * t, parity[t] = t % 2 ? odd : even, cells[t] = {short(100 * t), 1};
    __syncthreads();
    const int other = 3 - t;
    out[t] = aligned.a[other] + tens.a[other] + cells[other].low + 1000 * (parity[other] == odd);
    atomicAdd(&total.whole, settings.scale * t + settings.shift);
}

int main() {
    int *out, sum;
    cudaMallocManaged(&out, 4 * sizeof *out);
    k<<<1, 4, 4 * 2 * sizeof(short)>>>(out);
    cudaMemcpyFromSymbol(&sum, total, sizeof sum);
    printf("%d %d %d %d %d", out[0], out[1], out[2], out[3], sum);
}
