// Code that a GPU forgives and SYCL does not. Each kernel runs on 2 blocks of 64 threads, with n = 100.
#define TILE 16

__device__ int warp_sum(int value) {
    for (int offset = 16; offset > 0; offset /= 2) value += __shfl_xor_sync(0xffffffff, value, offset);
    return value;
}

__global__ void early_return(const int *in, int n, int *out) {
    __shared__ int tile[64];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int sum = in[i], *slot = &tile[threadIdx.x];
    if (sum < 0) {
        out[i] = -1;
        return;
    }
    int pass;
    for (pass = 0; pass < 1; ++pass) __syncthreads();
#pragma unroll
    for (int round = 0; round < 3; ++round) {
        *slot = sum;
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 2; ++k) sum += tile[k];
        __syncthreads();
    }
    const int voters = __syncthreads_count(sum % 2);
    out[i] = sum * 100 + voters;
}

__global__ void guarded_barrier(const int *in, int n, int *out) {
    __shared__ int tile[64];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        tile[threadIdx.x] = in[i];
        __syncthreads();
        out[i] = tile[threadIdx.x / 2];
    } else
        out[i] = 7;
}

__global__ void ragged_loop(const int *in, int n, int *out) {
    int total = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        const bool odd = in[i] % 2;
        total += __popc(__ballot_sync(i < 96 ? 0xffffffff : 0xf, odd));
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

__global__ void half_a_warp(const int *in, int n, int *out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    int value = in[i];
    if (threadIdx.x % 32 < TILE) {
        value += __shfl_xor_sync(0xffff, in[i], 8);
    }
    out[i] = warp_sum(value);
}

__device__ void last_warp(volatile int *sums, int t) {
    sums[t] += sums[t + 32];
    sums[t] += sums[t + 16];
    if (blockDim.x >= 16) sums[t] = sums[t] + sums[t + 8];
    for (int step = 4; step > 0; step /= 2) sums[t] += sums[t + step];
}

__global__ void in_step(const int *in, int n, int *out) {
    __shared__ int sums[64];
    __shared__ volatile int scan[64];
    const int t = threadIdx.x, lane = t % 32, value = in[blockIdx.x * 64 + t];
    sums[t] = value;
    scan[t] = value;
    for (int step = 1; step < 32; step *= 2) {
        if (lane >= step) scan[t] = scan[t] + scan[t - step];
    }
    __syncthreads();
    if (t < 32) last_warp(sums, t);
    __syncthreads();
    out[blockIdx.x * 64 + t] = scan[t] + 1000 * sums[0];
}
