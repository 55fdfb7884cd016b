// What a group must do alike, and what orders less than it seems to. Each marked line has that finding, and no other
// line has any.
#include <sycl/sycl.hpp>

using sycl::memory_order;
using sycl::memory_scope;
using Atomic = sycl::atomic_ref<int, memory_order::relaxed, memory_scope::device>;

sycl::queue q{sycl::property::queue::in_order{}};
int *const x = sycl::malloc_device<int>(256, q);

// One work-group of two sub-groups. `body` gets a tile and x, which are both set.
template <class Body> void with_tile(Body body) {
    q.fill(x, 0, 256);
    q.submit([&](sycl::handler &h) {
        sycl::local_accessor<int> tile(128, h);
        h.parallel_for(sycl::nd_range<1>(64, 64), [=, x = x](sycl::nd_item<1> item) {
            using namespace sycl::access;
            const int t = item.get_local_id(0);
            tile[t] = tile[64 + t] = -t;
            sycl::group_barrier(item.get_group());
            body(item, t, tile.get_multi_ptr<decorated::yes>(),
                 sycl::address_space_cast<address_space::global_space, decorated::yes>(x));
        });
    });
}

// Work-item 0 writes, and work-item `reader` reads once it sees the flag.
template <class Read> void hand_over(int reader, memory_scope releasing, memory_scope acquiring, Read read) {
    with_tile([=](auto, int t, auto, auto own) {
        int *const data = own.get_raw();
        if (t == 0) data[1] = 5, sycl::atomic_fence(memory_order::release, releasing), Atomic(data[0]).store(1);
        if (t != reader) return;
        while (!Atomic(data[0]).load()) {}
        sycl::atomic_fence(memory_order::acquire, acquiring);
        data[2] = read(data + 1);
    });
}

void fences() {
    constexpr auto item = memory_scope::work_item, lanes = memory_scope::sub_group, group = memory_scope::work_group;
    hand_over(1, lanes, lanes, [](int *p) { return *p; });  // acquired
    hand_over(1, group, lanes, [](int *p) { return *p; });  // acquired
    hand_over(1, lanes, group, [](int *p) { return *p; });  // acquired
    hand_over(40, group, group, [](int *p) { return *p; });  // acquired
    hand_over(40, lanes, group, [](int *p) { return *p; });  // race
    hand_over(1, item, lanes, [](int *p) { return *p; });  // race
    hand_over(40, group, lanes, [](int *p) { return *p; });  // unacquired
    hand_over(1, lanes, item, [](int *p) { return *p; });  // unacquired
    // From one work-item to its neighbour, which hands it on to another sub-group.
    with_tile([](auto, int t, auto, auto own) {
        int *const data = own.get_raw();
        if (t == 0) data[2] = 5, sycl::atomic_fence(memory_order::release, lanes), Atomic(data[0]).store(1);
        if (t != 1 && t != 40) return;
        while (!Atomic(data[t == 40]).load()) {}
        sycl::atomic_fence(memory_order::acq_rel, group);
        if (t == 1) Atomic(data[1]).store(1);
        if (t == 40) data[3] = data[2];  // acquired
    });
    with_tile([](auto own_item, int t, auto tile, auto own) {
        tile[t] = t;
        sycl::group_barrier(own_item.get_sub_group(), item);
        own[t] = tile[t ^ 1];  // race
    });
    with_tile([](auto own_item, int t, auto tile, auto own) {
        tile[t] = t;
        sycl::group_barrier(own_item.get_sub_group(), group);
        if (t == 0) Atomic(own.get_raw()[0]).store(1, memory_order::relaxed);
        if (t != 40) return;
        while (!Atomic(own.get_raw()[0]).load(memory_order::acquire)) {}
        own[1] = tile[1];  // acquired
    });
}

void asynchronous_copies() {
    with_tile([](auto item, int t, auto tile, auto own) {
        tile[64 + t] = t + 1;
        item.wait_for(item.async_work_group_copy(tile, own, 64));
        own[t] = tile[63 - t] + 1;
        own[64 + t] = tile[127 - t];  // race
    });
    with_tile([](auto item, int t, auto tile, auto own) {
        for (int turn = 0; turn < 2; ++turn) {
            item.wait_for(item.async_work_group_copy(tile, own, 64));
            item.wait_for(item.async_work_group_copy(own + 64, tile, 64));
            own[t] = own[127 - t] + 1 + tile[63 - t];
            sycl::group_barrier(item.get_group());
        }
    });
    with_tile([](auto item, int t, auto tile, auto own) {
        item.wait_for(item.async_work_group_copy(tile, own, t + 1));  // invalid-argument
        item.wait_for(item.async_work_group_copy(tile + t, own + t, 1));  // invalid-argument
        item.wait_for(item.async_work_group_copy(tile, own, 8, 1 + t % 2));  // invalid-argument
    });
    with_tile([](auto item, int t, auto tile, auto own) {
        if (t == 0) item.async_work_group_copy(tile, own, 64);  // barrier-divergence
        sycl::group_barrier(item.get_group());
    });
}

void joint_algorithms() {
    with_tile([](auto item, int t, auto tile, auto own) {
        const auto group = item.get_group();
        const sycl::plus<> plus;
        int *const data = own.get_raw(), *const to = tile.get_raw();
        int sum = sycl::joint_reduce(group, own, own + 64, 3, plus);
        sum += sycl::joint_reduce(group, own, own + 64 + t % 2, plus);  // invalid-argument
        sum += sycl::joint_reduce(group, data, data + 64, t, plus);  // invalid-argument
        sycl::joint_inclusive_scan(group, own, own + 64, tile, plus, 1);
        sycl::joint_exclusive_scan(group, data, data + 64, to, 1, plus);
        sycl::joint_exclusive_scan(group, data, data + 64, to, t, plus);  // invalid-argument
        sycl::joint_inclusive_scan(group, data, data + 64, to + t / 32, plus);  // invalid-argument
        float *const real = reinterpret_cast<float *>(data);
        sum += sycl::joint_reduce(item.get_sub_group(), real, real + 64, float(t / 32), plus);
        sum += sycl::joint_reduce(item.get_sub_group(), real, real + 64, float(t), plus);  // invalid-argument
        data[128 + t] = sum;
    });
}

void loops() {
    with_tile([](auto item, int t, auto, auto) {
        for (int turn = 0; turn < 2; ++turn)
            if (turn == t % 2) sycl::group_barrier(item.get_group());  // barrier-divergence
    });
    with_tile([](auto item, int t, auto, auto own) {
        for (int turn = 0; turn < 2; ++turn)
            if (turn == t % 2) own[t] = sycl::reduce_over_group(item.get_sub_group(), t, sycl::plus<>());  // barrier-divergence
    });
    with_tile([](auto item, int t, auto, auto own) {
        for (int turn = 0; turn < 3; ++turn) {
            for (int step = 0; step < t % 5; ++step)
                if (own[t] == 99) sycl::group_barrier(item.get_group());
            for (int step = 0; step <= t / 32; ++step) sycl::group_barrier(item.get_sub_group());
            for (int i = t; i < 128; i += 64) sycl::group_barrier(item.get_group());
        }
    });
}

void compare_and_swap() {
    q.fill(x, 0, 256);
    q.single_task([x = x] {
        const Atomic word(x[0]);
        int expected = 0;
        word.compare_exchange_strong(expected, 0, memory_order::acq_rel);
        word.compare_exchange_weak(expected, 0, memory_order::release);
        word.compare_exchange_strong(expected, 0, memory_order::acq_rel, memory_order::acquire);
        word.compare_exchange_weak(expected, 0, memory_order::seq_cst, memory_order::seq_cst);
        word.compare_exchange_strong(expected, 0, memory_order::acq_rel, memory_order::acq_rel);  // invalid-argument
        word.compare_exchange_weak(expected, 0, memory_order::release, memory_order::release);  // invalid-argument
    }).wait();
}

int main() { fences(), asynchronous_copies(), joint_algorithms(), loops(), compare_and_swap(); }
