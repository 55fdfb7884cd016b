// The order of child launches, and the rest of the runtime in kernels. Each step appends its digit to a number, so
// the digits show the order that CUDA's programming guide promises.
#include <cstdio>
#include <cuda_runtime.h>

#define CHECK(call)                                                                  \
    do {                                                                             \
        const cudaError_t status = call;                                             \
        if (status != cudaSuccess) printf("failed: %s\n", cudaGetErrorString(status)); \
    } while (0)
#define ONE_THREAD(kernel, stream, ...) kernel<<<1, 1, 0, stream>>>(__VA_ARGS__)

__global__ void append(long long *digits, int digit) { *digits = *digits * 10 + digit; }

// Its own tail launch comes before the next one of its parent's.
__global__ void append_twice(long long *digits, int first, int second = 9) {
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(digits, second);
    append<<<1, 1>>>(digits, first);
}

__global__ void tails(long long *digits) {
    ONE_THREAD(append_twice, cudaStreamTailLaunch, digits, 5, 6);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(digits, 7);
    *digits = 1;
    append_twice<<<1, 1>>>(digits, 2, 3);
    append<<<1, 1>>>(digits, 4);
    append_twice<<<1, 1, 0, cudaStreamTailLaunch>>>(digits, 8);
}

__device__ void through_an_event(long long *digits) {
    cudaStream_t one, other;
    cudaEvent_t done;
    CHECK(cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking));
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    append_twice<<<1, 1, 0, one>>>(digits, 3, 1);
    cudaEventRecord(done, one);
    cudaStreamWaitEvent(other, done, 0);
    append<<<1, 1, 0, other>>>(digits, 4);
    cudaEventDestroy(done);
    CHECK(cudaStreamDestroy(one));
    cudaStreamDestroy(other);
}
__global__ void events(long long *digits) { through_an_event(digits); }

// Halves its range down to single elements, each half by itself.
template <class T, int step> __global__ void halve(T *values, int count, const T *offsets) {
    if (count == 1) {
        *values += step + (offsets ? *offsets : 0);
        return;
    }
    halve<T, step><<<1, 1, 0, cudaStreamFireAndForget>>>(values, count / 2, NULL);
    halve<T, step>
        <<<1, 1, 0, cudaStreamFireAndForget>>>(values + count / 2, count - count / 2, offsets);
}

struct Scaling { float by; char plus; };
template <class T> __global__ void scale(T *values, Scaling how) {
    extern __shared__ float mirror[];
    const int rank = threadIdx.y * blockDim.x + threadIdx.x;
    mirror[rank] = values[rank];
    __syncthreads();
    values[rank] = mirror[5 - rank] * how.by + how.plus;
}

__global__ void sum_and_free(int *made, int *sum) {
    for (int i = 0; i < 6; ++i) *sum += (i + 1) * made[i];
    cudaFree(made);
}

__global__ void memory(const int *from, int *sum) {
    int *made;
    CHECK(cudaMalloc((void **)&made, 6 * sizeof(int)));
    cudaMemsetAsync(made, 0, 6 * sizeof(int));
    cudaMemcpyAsync(made + 1, from, 4 * sizeof(int), cudaMemcpyDeviceToDevice);
    scale<<<1, dim3(3, 2), 6 * sizeof(float)>>>(made, Scaling{2, 1});
    sum_and_free<<<1, 1>>>(made, sum);
}

// An empty grid is refused, and only the thread that asked for it has the error.
__global__ void nothing() {}
__global__ void errors(int *seen) {
    nothing<<<threadIdx.x, 1>>>();
    __syncthreads();
    int *own = seen + 4 * threadIdx.x;
    own[0] = cudaPeekAtLastError() == cudaErrorInvalidConfiguration;
    own[1] = cudaGetLastError() == cudaErrorInvalidConfiguration;
    own[2] = cudaGetLastError() == cudaSuccess;
    cudaGetDevice(&own[3]);
}

__device__ int countdowns;
__global__ void count_down(int left) {
    ++countdowns;
    if (left > 1) count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(left - 1);
}

int main() {
    CHECK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
    long long *digits, orders[2];
    cudaMalloc(&digits, sizeof orders);
    cudaMemset(digits, 0, sizeof orders);
    tails<<<1, 1>>>(digits);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    events<<<1, 1, 0, stream>>>(digits + 1);
    CHECK(cudaGetLastError());
    cudaMemcpy(orders, digits, sizeof orders, cudaMemcpyDeviceToHost);
    printf("tails %lld\nevents %lld\n", orders[0], orders[1]);

    int *values, host[8] = {10, 20, 30, 40, 50, 60, 70, 0};
    cudaMalloc(&values, sizeof host);
    cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
    halve<int, 1><<<1, 1>>>(values, 5, values + 6);
    halve<int, 100><<<1, 1>>>(values, 2, 0);
    memory<<<1, 1>>>(values, values + 7);
    cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
    printf("halved %d %d %d %d %d\nsum %d\n", host[0], host[1], host[2], host[3], host[4], host[7]);

    errors<<<1, 2>>>(values);
    cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
    printf("errors %d %d %d %d, %d %d %d %d\n", host[0], host[1], host[2], host[3], host[4], host[5], host[6], host[7]);

    count_down<<<1, 1>>>(100);
    cudaMemcpyFromSymbol(host, countdowns, sizeof(int));
    printf("countdowns %d\n", host[0]);
    cudaDeviceReset();
}
