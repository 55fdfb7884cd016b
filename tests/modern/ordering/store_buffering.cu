#include <cstdio>
#include <cuda/atomic>
__global__ void pair_up(int *flag, int *done) {
    int me = blockIdx.x;
    cuda::atomic_ref<int, cuda::thread_scope_device> mine(flag[me]), other(flag[me ^ 1]), d(done[me / 2]);
    mine.store(1, cuda::memory_order_seq_cst);
    if (other.load(cuda::memory_order_seq_cst)) d.store(1, cuda::memory_order_relaxed);
}
int main() {
    int h[8], *flag, *done;
    cudaMalloc(&flag, 64); cudaMalloc(&done, 32); cudaMemset(flag, 0, 64); cudaMemset(done, 0, 32);
    pair_up<<<16, 1>>>(flag, done);
    cudaMemcpy(h, done, 32, cudaMemcpyDeviceToHost);
    for (int x : h) printf("%d\n", x);
}
