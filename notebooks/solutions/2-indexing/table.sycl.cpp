#include <sycl/sycl.hpp>

int main() {
    sycl::queue q;
    int *table = sycl::malloc_device<int>(24 * 64, q);
    q.parallel_for(sycl::nd_range<2>({24, 64}, {8, 16}), [=](sycl::nd_item<2> item) {
        int column = item.get_global_id(1);
        int row = item.get_global_id(0);
        if (row < 24 && column < 64) table[row * 64 + column] = 100 * row + column;
    });
    q.wait();
}
