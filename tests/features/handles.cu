// Handles in wrappers, the runtime's functions as values, a kernel given to a template, a symbol in a namespace.
#include <algorithm>
#include <cstdio>
#include <vector>

struct Event {
    cudaEvent_t event;
    Event() { cudaEventCreate(&event); }
    ~Event() { cudaEventDestroy(event); }
    operator cudaEvent_t &() { return event; }
};

__global__ void count(int *x, int step) { x[threadIdx.x] = step * threadIdx.x; }
namespace far::away {
__constant__ int factor = 2;
}
__device__ int doubled(int x) { return x * far::away::factor; }
__global__ void twice(int *x) { x[threadIdx.x] = doubled(x[threadIdx.x]); }

template <class... Given> void start(void (*kernel)(Given...), cudaStream_t stream, Given... given) {
    kernel<<<1, 8, 0, stream>>>(given...);
}

int main() {
    std::vector<cudaStream_t> streams(2);
    for (cudaStream_t &each : streams) cudaStreamCreate(&each);
    int *x;
    cudaMallocManaged(&x, 8 * sizeof *x);
    Event counted[1];
    start(count, streams[0], x, 3);
    cudaEventRecord(counted[0], streams[0]);
    cudaStreamWaitEvent(streams[1], counted[0]);
    start(twice, streams[1], x);
    std::for_each(streams.begin(), streams.end(), cudaStreamSynchronize);
    printf("%d\n", x[7]);
}
