// Warp functions on blocks of any shape. Each thread writes one row of results; test_features.py has NumPy's.
constexpr int COLUMNS = 12;

__global__ void exchange(const int *in, unsigned *out) {
    const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const int threads = blockDim.x * blockDim.y * blockDim.z, lane = rank % warpSize;
    const int lanes = min(warpSize, threads - (rank - lane));
    const int at = blockIdx.x * threads + rank, value = in[at];
    unsigned *row = out + at * COLUMNS;

    row[0] = __shfl_sync(0xffffffff, value, 3);
    row[1] = __shfl_up_sync(0xffffffff, value, 2);
    const int below = __shfl_down_sync(0xffffffff, value, 5);
    row[2] = lane + 5 < lanes || lane + 5 >= 32 ? below : 0;  // a partial warp has nothing to read past its end
    row[3] = __shfl_xor_sync(0xffffffff, value, 1);
    row[4] = __shfl_sync(0xffffffff, value, 5, 4);
    row[5] = __shfl_down_sync(0xffffffff, double(value) + 0.5, 1, 2) * 2;
    row[6] = __ballot_sync(0xffffffff, value % 3 == 0);
    row[7] = __any_sync(0xffffffff, value == 7) * 2 + __all_sync(0xffffffff, value > 0);
    row[8] = __activemask();
    __syncwarp();
    row[9] = __shfl_xor_sync(0xffffffff, value, 4, 4);  // may read an earlier group, and not a later one
    row[10] = __syncthreads_count(value % 2);
    row[11] = threadIdx.x + 100 * threadIdx.y + 10000 * threadIdx.z;
}
