#include <cstdio>
// Only the first half of the lock: of each two blocks, at least one sees that the other has come.
__global__ void announce(volatile int *wants, volatile int *turn, int *seen) {
    const int me = blockIdx.x;
    wants[me] = 1;
    turn[me] = 1;
    __threadfence();
    if (wants[me ^ 1]) atomicOr(seen + me / 2, 1);
}
int main() {
    int *wants, *turn, *seen, host[2];
    cudaMalloc(&wants, 16); cudaMalloc(&turn, 16); cudaMalloc(&seen, 8);
    cudaMemset(wants, 0, 16); cudaMemset(seen, 0, 8);
    announce<<<4, 1>>>(wants, turn, seen);
    cudaMemcpy(host, seen, 8, cudaMemcpyDeviceToHost);
    printf("%d %d\n", host[0], host[1]);
}
