// Each part prints a sum, which the comment beside it gives.
#include <sycl/sycl.hpp>
#include <cstdio>
#include <numeric>

namespace intel = sycl::ext::oneapi::experimental;
intel::device_global<int[4]> table;
static intel::device_global<int, decltype(intel::properties(intel::device_image_scope))> factor;

int main() {
    sycl::queue q{sycl::property::queue::in_order{}};
    int *x = sycl::malloc_shared<int>(512, q);
    const auto show = [&] { q.wait(), std::printf("%d\n", std::accumulate(x, x + 512, 0)); };

    const int first[4] = {1, 2, 3, 4}, three = 3;
    q.memcpy(table, first, 3 * sizeof(int));
    q.copy(&three, factor);
    q.parallel_for(512, [=](size_t i) { x[i] = table[i % 4] * factor; });
    show();  // 2304

    std::iota(x, x + 512, 0);
    q.submit([&](sycl::handler &h) {
        sycl::local_accessor<int> tile(100, h);
        h.parallel_for(sycl::nd_range<1>(64, 32), [=](sycl::nd_item<1> item) {
            const auto own = sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::yes>(x + 256 * item.get_group(0));
            const auto local = tile.get_multi_ptr<sycl::access::decorated::yes>();
            item.wait_for(item.async_work_group_copy(local, own, 100, 2));
            for (int i = 31 - item.get_local_id(0); i < 100; i += 32) tile[i] += 1000;
            sycl::group_barrier(item.get_group());
            item.wait_for(item.async_work_group_copy(own + 1, local, 100, 2));
        });
    });
    show();  // 330616

    q.submit([&](sycl::handler &h) {
        h.parallel_for_work_group(sycl::range(8), sycl::range(32), [=](sycl::group<1> group) {
            int tile[64], base = 64 * group.get_group_id(0);
            sycl::private_memory<int> own(group);
            group.parallel_for_work_item([&](sycl::h_item<1> item) { own(item) = item.get_local_id(0); });
            group.parallel_for_work_item(sycl::range(64), [&](sycl::h_item<1> item) { tile[item.get_local_id(0)] = base + own(item); });
            tile[0] += 1;
            group.parallel_for_work_item(sycl::range(64), [&](sycl::h_item<1> item) { x[base + item.get_local_id(0)] = tile[63 - item.get_local_id(0)]; });
        });
    });
    show();  // 122632
}
