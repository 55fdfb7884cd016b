#include <sycl/sycl.hpp>

int main() {
    sycl::queue q;
    int *cube = sycl::malloc_device<int>(32 * 12 * 4, q);
    sycl::range<3> all(4, 12, 32), group(2, 4, 8);
    q.parallel_for(sycl::nd_range<3>(all, group), [=](sycl::nd_item<3> item) {
        cube[item.get_global_linear_id()] = 100 * item.get_local_id(0) + 10 * item.get_local_id(1) + item.get_local_id(2);
    });
    q.wait();
}
