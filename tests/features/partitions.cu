// Tiles of several warps, and partitions of tiles and of coalesced groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__device__ int value_of(int rank) { return rank * rank % 17; }

template <unsigned size> __global__ void wide(int *out) {
    __shared__ cg::block_tile_memory<256> scratch;
    __shared__ int mirror[256];
    cg::thread_block block = cg::this_thread_block(scratch);
    cg::thread_block_tile<size> tile = cg::tiled_partition<size>(block);
    const int rank = block.thread_rank(), value = value_of(rank);
    int *row = out + rank * 8;
    row[0] = cg::reduce(tile, value, cg::plus<int>());
    row[1] = cg::inclusive_scan(tile, value);
    row[2] = cg::exclusive_scan(tile, value);
    row[3] = tile.shfl(value, 45);
    row[4] = tile.any(rank == 200) + 2 * tile.all(rank != 3);
    row[5] = tile.meta_group_rank() + 10 * tile.meta_group_size() + 100 * tile.thread_rank();
    mirror[rank] = value;
    tile.sync();
    row[6] = mirror[rank ^ (size - 1)];
    const auto sixteen = cg::tiled_partition<16>(tile);
    row[7] = cg::reduce(sixteen, value, cg::greater<int>()) + 100 * sixteen.meta_group_rank();
}

// The last warp has nothing to do, and the two halves of each other warp take different branches.
__global__ void parts(int *out, int count) {
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        const int value = value_of(i);
        int *row = out + i * 5;
        cg::coalesced_group side = cg::binary_partition(warp, value & 1);
        if (value & 1) {
            const int sum = cg::reduce(side, value, cg::plus<int>());
            row[0] = sum;
        } else {
            const int most = cg::reduce(side, i, cg::greater<int>());
            row[0] = -most;
        }
        auto alike = cg::labeled_partition(side, value % 3);
        row[1] = alike.size() * 100 + alike.thread_rank();
        row[2] = cg::exclusive_scan(alike, i);
        row[3] = alike.shfl(i, 1);
        auto few = cg::labeled_partition(cg::tiled_partition<8>(warp), value % 3);
        row[4] = few.size();
    }
}

int main() {
    int *of_64, *of_128, *of_parts;
    cudaMalloc(&of_64, 256 * 8 * sizeof(int));
    cudaMalloc(&of_128, 256 * 8 * sizeof(int));
    cudaMalloc(&of_parts, 96 * 5 * sizeof(int));
    wide<64><<<1, 256>>>(of_64);
    wide<128><<<1, dim3(64, 4)>>>(of_128);
    parts<<<1, 128>>>(of_parts, 96);
    return cudaDeviceSynchronize();
}
