// Each marked line has that fault, and no other line has any.
#include <sycl/sycl.hpp>

sycl::queue q{sycl::property::queue::in_order{}};
const sycl::nd_range<1> two_groups(128, 64);

template <class Body> void with_tiles(Body body) {
    q.submit([&](sycl::handler &h) {
        sycl::local_accessor<int> first(64, h), second(64, h);
        h.parallel_for(two_groups, [=](sycl::nd_item<1> item) { body(item, item.get_local_id(0), first, second); });
    });
}

template <sycl::memory_scope scope> using Atomic = sycl::atomic_ref<int, sycl::memory_order::relaxed, scope>;

int staged(sycl::nd_item<1> item, int value) {
    sycl::group_barrier(item.get_group());  // barrier-divergence
    return value;
}

int main() {
    static int on_host[128];
    int *x = sycl::malloc_device<int>(128, q), *unset = sycl::malloc_device<int>(128, q), *plain = on_host;
    q.fill(x, 1, 128);
    with_tiles([=](auto item, int t, auto first, auto) {
        first[t] = 0;
        sycl::group_barrier(item.get_group());
        first[t] = t + 1;
        x[item.get_global_id(0)] = first[63 - t];  // race
    });
    with_tiles([=](auto, int t, auto first, auto second) {
        second[t] = 0;
        first[t + 1] = 0;  // out-of-bounds
    });
    with_tiles([=](auto item, int t, auto, auto second) { x[item.get_global_id(0)] = second[t]; });  // uninitialized
    q.parallel_for(two_groups, [=](sycl::nd_item<1> item) {
        const int i = item.get_global_id(0);
        if (i >= 100) return;
        x[i] = staged(item, i);
    });
    q.parallel_for(two_groups, [=](sycl::nd_item<1> item) {
        const int i = item.get_global_id(0);
        if (i % 2) x[i] = sycl::permute_group_by_xor(item.get_sub_group(), i, 2);  // barrier-divergence
    });
    q.parallel_for(two_groups, [=](sycl::nd_item<1> item) {
        for (int turn = 0; turn <= item.get_local_id(0) % 2; ++turn)
            x[item.get_global_id(0)] = sycl::any_of_group(item.get_sub_group(), turn);  // barrier-divergence
    });
    q.parallel_for(128, [=](size_t i) { x[i] = unset[i]; });  // uninitialized
    q.parallel_for(128, [=](size_t i) { x[i] = plain[i]; });  // host-pointer
    q.parallel_for(129, [=](size_t i) { x[i] = 0; });         // out-of-bounds
    q.parallel_for(128, [=](size_t i) { x[0] += i; });        // race
    sycl::buffer<int> buffer(100);
    q.submit([&](sycl::handler &h) {
        sycl::accessor all(buffer, h, sycl::write_only);
        h.parallel_for(128, [=](size_t i) { all[i] = 0; });  // out-of-bounds
    });
    for (int ranged : {0, 1}) {
        q.submit([&](sycl::handler &h) { h.fill(sycl::accessor(buffer, h, sycl::write_only), 1); });
        q.submit([&](sycl::handler &h) {
            sycl::accessor part(buffer, h, ranged ? 10 : 100, ranged ? 20 : 0, sycl::read_write, sycl::no_init);
            if (!ranged) h.single_task([=] { part[0] += 1; });  // uninitialized
            if (ranged) h.parallel_for(9, [=](size_t i) { part[i] = 2; });
        });
    }
    q.submit([&](sycl::handler &h) {
        sycl::accessor all(buffer, h, sycl::read_only);
        sycl::accessor to(buffer, h, sycl::write_only, sycl::no_init);
        h.single_task([=] {
            to[0] = all[19] + all[20] + all[28] + all[30];
            to[1] = all[29];  // uninitialized
        });
    });
    using sycl::memory_scope;
    q.fill(x, 0, 128);
    with_tiles([=](auto item, int t, auto first, auto) {
        if (t < 4) first[t] = 0;
        item.barrier(sycl::access::fence_space::local_space);
        Atomic<memory_scope::device>(x[0]) += 1;
        Atomic<memory_scope::work_group>(x[1]) += 1;  // race
        Atomic<memory_scope::work_group>(x[2 + item.get_group(0)]) += 1;
        Atomic<memory_scope::sub_group>(first[0]) += 1;  // race
        Atomic<memory_scope::sub_group>(first[1 + item.get_sub_group().get_group_id()]) += 1;
        if (t < 2) Atomic<memory_scope::work_group>(first[3]).fetch_add(1, sycl::memory_order::relaxed, memory_scope::work_item);  // race
    });
    with_tiles([=](auto item, int t, auto first, auto second) {
        const int i = item.get_global_id(0);
        x[i] = i + 7;
        item.barrier(sycl::access::fence_space::local_space);
        first[t] = 1 + x[i ^ 32];  // race
        item.barrier(sycl::access::fence_space::global_space);
        second[t] = first[t ^ 32];  // race
        second[t] += x[i ^ 33];
    });
    q.copy(x, on_host, 64);
    volatile int early = on_host[3];  // missing-wait
    q.copy(on_host + 64, x, 64);
    *(volatile int *)&on_host[70] = 1;  // missing-wait
    q.wait();
    sycl::free(unset, q);
    q.single_task([=] { unset[0] = 1; }).wait();  // use-after-free
    try {
        q.submit([&](sycl::handler &h) {  // launch-config
            sycl::local_accessor<char> large(100'000, h);
            h.parallel_for(two_groups, [=](sycl::nd_item<1> item) { large[item.get_local_id(0)] = 0; });
        });
    } catch (const sycl::exception &) {
    }
    return x[0];  // device-pointer
}
