#include <hip/hip_runtime.h>

__global__ void add(int n, const int *a, int *b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) b[i] += a[i];
}

int main() {
    const int n = 500;
    int host[n], *a, *b;
    for (int i = 0; i < n; ++i) host[i] = i * i;
    hipMalloc(&a, sizeof host);
    hipMalloc(&b, sizeof host);
    hipMemcpy(a, host, sizeof host, hipMemcpyHostToDevice);
    hipMemcpy(b, a, sizeof host, hipMemcpyDeviceToDevice);
    add<<<4, 128>>>(n, a, b);
    hipDeviceSynchronize();
}
