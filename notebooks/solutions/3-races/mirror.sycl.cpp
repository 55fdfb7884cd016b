#include <sycl/sycl.hpp>

int main() {
    sycl::queue q;
    int *x = sycl::malloc_shared<int>(512, q);
    for (int i = 0; i < 512; ++i) x[i] = i;
    q.submit([&](sycl::handler &group) {
        sycl::local_accessor<int> tile(128, group);
        group.parallel_for(sycl::nd_range<1>(512, 128), [=](sycl::nd_item<1> item) {
            int t = item.get_local_id(0), i = item.get_global_id(0);
            tile[t] = x[i];
            sycl::group_barrier(item.get_group());
            x[i] = tile[127 - t];
        });
    });
    q.wait();
}
