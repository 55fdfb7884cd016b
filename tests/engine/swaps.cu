// Kernels whose names begin with `retries` never wait for another thread. Those with `waits` may.
constexpr int THREADS = 256, BLOCKS = 40, N = THREADS * BLOCKS;
typedef unsigned long long u64;

__device__ double add(double *address, double value) {
    u64 *word = (u64 *)address, old = *word, assumed;
    do {
        assumed = old;
        old = atomicCAS(word, assumed, __double_as_longlong(value + __longlong_as_double(assumed)));
    } while (assumed != old);
    return __longlong_as_double(old);
}

__device__ void raise(float *address, float value) {
    int old = __float_as_int(*address);
    while (value > __int_as_float(old)) {
        const int assumed = old;
        if ((old = atomicCAS((int *)address, assumed, __float_as_int(value))) == assumed) break;
    }
}

__global__ void retries_for_tickets(double *next, int *taken) { taken[int(add(next, 1))] = 1; }

__global__ void retries_in_a_loop(float *highest) {
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < 3 * N; i += gridDim.x * THREADS)
        if (i % 3) raise(&highest[i % 5], i * 7919 % 1009);
}

__global__ void retries_in_shared_memory(unsigned *products) {
    __shared__ unsigned product;
    if (threadIdx.x == 0) product = 1;
    __syncthreads();
    unsigned seen;
    do seen = *(volatile unsigned *)&product;
    while (atomicCAS(&product, seen, seen * (2 * (threadIdx.x + blockIdx.x) + 1)) != seen);
    __syncthreads();
    if (threadIdx.x == 0) products[blockIdx.x] = product;
}

__global__ void retries_never(int *claims, int *winners) {
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (atomicCAS(&claims[i % 100], 0, 1) == 0) atomicAdd(&winners[0], 1);
    if (atomicExch(&claims[100 + i % 7], 1) == 0) atomicAdd(&winners[1], 1);
}

// In each of these the first warp waits for the last.
__global__ void waits_for_a_lock(int *locks, int *passed) {
    if (threadIdx.x == 0) {
        while (atomicCAS(&locks[blockIdx.x], 1, 0) != 1) {}
        atomicAdd(&passed[0], 1);
    }
    if (threadIdx.x == THREADS - 1) atomicExch(&locks[blockIdx.x], 1);
}

__global__ void waits_for_a_count(int *counts, int *passed) {
    if (threadIdx.x == 0) {
        int old = 0, assumed;
        do {
            assumed = old;
            old = atomicCAS(&counts[blockIdx.x], assumed, max(assumed - 1, 0));
        } while (old != assumed || old == 0);
        atomicAdd(&passed[1], 1);
    }
    if (threadIdx.x == THREADS - 1) atomicAdd(&counts[blockIdx.x], 1);
}

__global__ void waits_by_way_of_memory(int *flags, int *passed, int *spare) {
    __shared__ int seen[2];
    if (threadIdx.x == 0) {
        do seen[spare[0]] = atomicExch(&flags[blockIdx.x], 0);
        while (!seen[spare[1]]);
        atomicAdd(&passed[2], 1);
    }
    if (threadIdx.x == THREADS - 1) atomicAdd(&flags[blockIdx.x], 1);
}

__global__ void waits_by_adding_nothing(int *flags, int *passed) {
    if (threadIdx.x == 0) {
        while (atomicAdd(&flags[blockIdx.x], 0) == 0) {}
        atomicAdd(&passed[3], 1);
    }
    if (threadIdx.x == THREADS - 1) atomicAdd(&flags[blockIdx.x], 1);
}

template <class T> void zeros(T *&address, int count) { cudaMalloc(&address, count * sizeof(T)), cudaMemset(address, 0, count * sizeof(T)); }

int main() {
    double *next;
    float *highest;
    unsigned *products;
    int *taken, *claims, *winners, *locks, *passed, *spare;
    zeros(next, 1);
    zeros(highest, 5);
    zeros(products, BLOCKS);
    zeros(taken, N);
    zeros(claims, 107);
    zeros(winners, 2);
    zeros(locks, BLOCKS);
    zeros(passed, 4);
    zeros(spare, 2);
    retries_for_tickets<<<BLOCKS, THREADS>>>(next, taken);
    retries_in_a_loop<<<BLOCKS, THREADS>>>(highest);
    retries_in_shared_memory<<<BLOCKS, THREADS>>>(products);
    retries_never<<<BLOCKS, THREADS>>>(claims, winners);
    waits_for_a_lock<<<BLOCKS, THREADS>>>(locks, passed);
    waits_for_a_count<<<BLOCKS, THREADS>>>(locks, passed);
    waits_by_way_of_memory<<<BLOCKS, THREADS>>>(locks, passed, spare);
    waits_by_adding_nothing<<<BLOCKS, THREADS>>>(locks, passed);
    return cudaDeviceSynchronize();
}
