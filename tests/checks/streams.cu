// Each case is picked by its name. The marked ones race, by the rules for streams in the CUDA programming guide.
#include <cstring>
#define CASE(name) if (!std::strcmp(argv[1], #name))

__global__ void add(int *x) { x[threadIdx.x] += 1; }
__global__ void count(int *x) { atomicAdd(x + threadIdx.x, 1); }
__global__ void twice(const int *from, int *to) { to[threadIdx.x] = 2 * from[threadIdx.x]; }
__global__ void set_every_other(char *x) { x[2 * threadIdx.x] = 1; }

int main(int, char **argv) {
    int *x, *y, *z, *pinned;
    cudaStream_t a, b, c, apart;
    cudaEvent_t e, f;
    cudaMalloc(&x, 256); cudaMalloc(&y, 256); cudaMalloc(&z, 256); cudaMallocHost(&pinned, 256);
    cudaStreamCreate(&a); cudaStreamCreate(&b); cudaStreamCreate(&c);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&e); cudaEventCreate(&f);
    cudaMemset(x, 0, 256); cudaMemset(y, 0, 256);
    std::memset(pinned, 1, 256);
    add<<<1, 64>>>(x);
    cudaDeviceSynchronize();
    CASE(two_kernels) {
        add<<<1, 64, 0, a>>>(x);
        add<<<1, 64, 0, b>>>(x);  // FAULT two_kernels: race
    }
    CASE(copy_over_an_input) {
        twice<<<1, 64, 0, a>>>(x, y);
        cudaMemcpyAsync(x, pinned, 256, cudaMemcpyHostToDevice, b);  // FAULT copy_over_an_input: race
    }
    CASE(two_copies) {
        cudaMemcpyAsync(pinned, x, 256, cudaMemcpyDeviceToHost, a);
        cudaMemcpyAsync(y, pinned, 256, cudaMemcpyHostToDevice, b);  // FAULT two_copies: race
    }
    CASE(one_element) {
        add<<<1, 33, 0, a>>>(x);
        cudaMemsetAsync(x + 32, 0, 128, b);  // FAULT one_element: race
    }
    CASE(non_blocking) {
        add<<<1, 64>>>(x);
        add<<<1, 64, 0, apart>>>(x);  // FAULT non_blocking: race
    }
    CASE(event_too_early) {
        add<<<1, 64, 0, a>>>(y);
        cudaEventRecord(e, a);
        add<<<1, 64, 0, a>>>(x);
        cudaStreamWaitEvent(b, e, 0);
        add<<<1, 64, 0, b>>>(x);  // FAULT event_too_early: race
    }
    CASE(other_stream_awaited) {
        add<<<1, 64, 0, a>>>(x);
        add<<<1, 64, 0, c>>>(y);
        cudaStreamSynchronize(c);
        add<<<1, 64, 0, b>>>(x);  // FAULT other_stream_awaited: race
    }
    CASE(awaited_too_late) {
        add<<<1, 64, 0, a>>>(x);
        add<<<1, 64, 0, b>>>(x);  // FAULT awaited_too_late: race
        cudaStreamSynchronize(a);
        for (int turn = 0; turn < 3; ++turn) {
            add<<<1, 64, 0, a>>>(y);
            cudaStreamSynchronize(a);
        }
    }
    CASE(atomic_and_plain) {
        count<<<1, 64, 0, a>>>(x);
        twice<<<1, 64, 0, b>>>(x, y);  // FAULT atomic_and_plain: race
    }
    CASE(right) {
        // A chain of events, through a stream that does no work.
        add<<<1, 64, 0, a>>>(x);
        cudaEventRecord(e, a);
        cudaStreamWaitEvent(c, e, 0);
        cudaEventRecord(f, c);
        cudaStreamWaitEvent(b, f, 0);
        add<<<1, 64, 0, apart>>>(y);
        add<<<1, 64, 0, b>>>(x);
        // The default stream joins the blocking ones.
        add<<<1, 64>>>(x);
        add<<<1, 64, 0, c>>>(x);
        // The host waits.
        cudaStreamSynchronize(c);
        add<<<1, 64, 0, a>>>(x);
        cudaEventRecord(e, a);
        cudaEventSynchronize(e);
        add<<<1, 64, 0, apart>>>(x);
        cudaDeviceSynchronize();
        // Halves, alternate bytes, reads and atomics need no order.
        for (int turn = 0; turn < 200; ++turn) {
            add<<<1, 32, 0, a>>>(x);
            add<<<1, 32, 0, b>>>(x + 32);
        }
        set_every_other<<<1, 64, 0, a>>>((char *)y);
        set_every_other<<<1, 64, 0, b>>>((char *)y + 1);
        cudaDeviceSynchronize();
        twice<<<1, 64, 0, a>>>(x, y);
        twice<<<1, 64, 0, b>>>(x, z);
        cudaDeviceSynchronize();
        count<<<1, 64, 0, a>>>(x);
        count<<<1, 64, 0, b>>>(x);
    }
    cudaDeviceSynchronize();
}
