import porting_kit as pk

SOURCE = """#include <cstdio>
#include <cooperative_groups.h>
struct Odd { short a, b, c; };
__global__ void k(int *out) {
    auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
    const int t = threadIdx.x;
    const uint4 wide = tile.shfl_xor(make_uint4(t, 2 * t, 3 * t, 5 * t), 3);
    const Odd odd = tile.shfl(Odd{1, 2, short(t)}, 6);
    out[t] = wide.x + wide.w + 1000 * odd.c + tile.shfl_down(0, 1);
}
int main() {
    int *out;
    cudaMallocManaged(&out, 64 * sizeof(int));
    k<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    for (int t = 0; t < 64; ++t) printf("%d ", out[t]);
}"""


def test_a_tile_shuffles_structs_in_hip(run):
    program = pk.loads(SOURCE)
    assert "+ tile.shfl_down(0, 1);" in program.translate("hip").code
    assert run(program, "hip", 64).stdout.split() == [str(6 * (t ^ 3) + 1000 * (t // 8 * 8 + 6)) for t in range(64)]
