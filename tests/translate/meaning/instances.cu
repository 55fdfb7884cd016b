// Each instance of a template has its own shared variable, and functions of one name have their own needs.
#include <cstdio>

template <int scale> __device__ int *scaled() {
    __shared__ int values[32];
    values[threadIdx.x] = scale * threadIdx.x;
    return values;
}

template <int step> __device__ int neighbour(int value) {
    __shared__ int row[32];
    __syncthreads();
    row[threadIdx.x] = value;
    __syncthreads();
    return row[(threadIdx.x + step) % 32];
}

__device__ int next(int value) { return value + 1; }
__device__ int next(int *values) {
    __syncthreads();
    return values[(threadIdx.x + 1) % 32];
}

__global__ void both(int *out) {
    int *twice = scaled<2>(), *thrice = scaled<3>();
    const int sum = next(twice) + neighbour<1>(neighbour<1>(thrice[threadIdx.x]));
    out[threadIdx.x] = threadIdx.x % 2 ? next(sum) : sum;
}

int main() {
    int *out, host[32];
    cudaMalloc(&out, sizeof host);
    both<<<1, 32>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    for (int own : host) printf("%d ", own);
}
