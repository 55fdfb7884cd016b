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

template <int depth> __device__ int digits() {
    __shared__ int digit[32];
    digit[threadIdx.x] = depth;
    int higher = 0;
    if constexpr (depth > 1) higher = digits<depth - 1>();
    return 10 * higher + digit[threadIdx.x];
}

struct Pair { int first, second; };
__device__ Pair min(Pair a, Pair b) { return a.first < b.first ? a : b; }
template <class Type> __device__ Type least(Type a, Type b) { return min(a, b); }
template <class Type> __device__ Type least_again(Type a, Type b) { return min(a, b); }

__device__ unsigned hashed(unsigned thread = threadIdx.x) {
    const auto block = blockIdx.x + 3;
    return thread + (block * 2654435761u >> 24);
}

__global__ void others(int *out) {
    const int five = least(least(Pair{5, 0}, Pair{7, 0}).first, 9), two = least_again(Pair{least_again(2, 3)}, Pair{4}).first;
    out[threadIdx.x] += digits<3>() + five + two + hashed();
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
    others<<<1, 32>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    for (int own : host) printf("%d ", own);
}
