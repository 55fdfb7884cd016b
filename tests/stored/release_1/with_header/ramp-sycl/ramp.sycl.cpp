#include <sycl/sycl.hpp>
#include <cstdio>
#include <cstdlib>

inline sycl::queue q{sycl::property::queue::in_order{}};

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

// A kernel's grid and block. SYCL lists the dimensions the other way round: x is the last.
struct launch {
    dim3 grid, block;
    size_t local_bytes;
    launch(dim3 grid, dim3 block, size_t local_bytes = 0) : grid(grid), block(block), local_bytes(local_bytes) {}
    sycl::queue &queue() const { return q; }
    sycl::nd_range<3> range() const {
        const sycl::range<3> local(block.z, block.y, block.x);
        return {sycl::range<3>(grid.z, grid.y, grid.x) * local, local};
    }
};

inline void wait_and_free(const void *memory) {
    q.wait();
    // CUDA only refuses a pointer that is not its own, where SYCL may crash.
    if (sycl::get_pointer_type(memory, q.get_context()) != sycl::usm::alloc::unknown) sycl::free(const_cast<void *>(memory), q);
}

#include "allocate.cuh"
#define N 8

void ramp(launch config, int *x, int step) {
    config.queue().parallel_for(config.range(), [=](sycl::nd_item<3> item) {
        int i = item.get_local_id(2);
        x[i] = step * i;
    });
}

int main(int argc, char **argv) {
    int host[N], *x = allocate(N);
    ramp(launch(1, N), x, argc > 1 ? atoi(argv[1]) : 1);
    q.memcpy(host, x, sizeof host).wait();
    printf("last %d\n", host[N - 1]);
    wait_and_free(x);
}
