#include <sycl/sycl.hpp>

int main() {
    sycl::queue q;
    int n = 300, *x = sycl::malloc_device<int>(n, q);
    q.parallel_for(sycl::nd_range<1>(3 * 128, 128), [=](sycl::nd_item<1> item) {
        int i = item.get_global_id(0);
        if (i < n) x[i] = i * i;
    });
    q.wait();
}
