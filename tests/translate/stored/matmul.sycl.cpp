#include <sycl/sycl.hpp>

enum sycl_status : int {
    sycl_success = 0, sycl_invalid_value = 1, sycl_out_of_memory = 2, sycl_invalid_launch = 9, sycl_invalid_device = 101,
    sycl_not_ready = 600, sycl_failure = 999
};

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
    sycl::nd_range<2> range_2d() const {
        if ((grid.z | block.z) > 1) throw sycl::exception(sycl::errc::nd_range, "this kernel has no z");
        return {{size_t(grid.y) * block.y, size_t(grid.x) * block.x}, {block.y, block.x}};
    }
};

inline void wait_and_free(const void *memory) {
    q.wait_and_throw();
    // CUDA only refuses a pointer that is not its own, where SYCL may crash.
    if (sycl::get_pointer_type(memory, q.get_context()) != sycl::usm::alloc::unknown) sycl::free(const_cast<void *>(memory), q);
}

inline const char *error_string(sycl_status status) {
    return status == sycl_success ? "no error" : status == sycl_out_of_memory ? "out of memory"
         : status == sycl_invalid_value ? "invalid argument" : status == sycl_invalid_device ? "invalid device ordinal"
         : status == sycl_not_ready ? "device not ready" : "SYCL exception";
}

#include "common.h"

#define TILE 16

void matmul(launch config, const float *a, const float *b, float *c, int n) {
    config.queue().submit([&](sycl::handler &cgh) {
        sycl::local_accessor<float, 2> a_tile(sycl::range<2>(TILE, TILE), cgh);
        sycl::local_accessor<float, 2> b_tile(sycl::range<2>(TILE, TILE), cgh);
        cgh.parallel_for(config.range_2d(), [=](sycl::nd_item<2> item) {
            int row = item.get_group(0) * TILE + item.get_local_id(0), column = item.get_group(1) * TILE + item.get_local_id(1);
            float sum = 0.0f;
            for (int start = 0; start < n; start += TILE) {
                int ka = start + item.get_local_id(1), kb = start + item.get_local_id(0);
                a_tile[item.get_local_id(0)][item.get_local_id(1)] = row < n && ka < n ? a[row * n + ka] : 0.0f;
                b_tile[item.get_local_id(0)][item.get_local_id(1)] = kb < n && column < n ? b[kb * n + column] : 0.0f;
                sycl::group_barrier(item.get_group());
#pragma unroll
                for (int k = 0; k < TILE; ++k) sum += a_tile[item.get_local_id(0)][k] * b_tile[k][item.get_local_id(1)];
                sycl::group_barrier(item.get_group());
            }
            if (row < n && column < n) c[row * n + column] = sum;
        });
    });
}

int main(int argc, char **argv) {
    const int n = 100;
    const size_t bytes = n * n * sizeof(float);
    std::vector<float> a = samples<float>(n * n, 1), b = samples<float>(n * n, 77777), c(n * n);
    float *d_a, *d_b, *d_c;
    d_a = (float *)sycl::malloc_device(bytes, q); d_b = (float *)sycl::malloc_device(bytes, q); d_c = (float *)sycl::malloc_device(bytes, q);
    q.memcpy(d_a, a.data(), bytes).wait_and_throw();
    q.memcpy(d_b, b.data(), bytes).wait_and_throw();
    dim3 block(TILE, TILE), grid((n + TILE - 1) / TILE, (n + TILE - 1) / TILE);
    matmul(launch(grid, block), d_a, d_b, d_c, n);
    q.memcpy(c.data(), d_c, bytes).wait_and_throw();
    wait_and_free(d_a); wait_and_free(d_b); wait_and_free(d_c);
    return finish(argc, argv, c.data(), c.size());
}
