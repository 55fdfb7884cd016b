// What SYCL leaves undefined, and a CPU device lets pass. Each marked line has that finding, and no other line has any.
#include <sycl/sycl.hpp>
#include <cstdio>

using sycl::memory_order;
using sycl::memory_scope;
using Atomic = sycl::atomic_ref<int, memory_order::relaxed, memory_scope::device>;

sycl::queue q{sycl::property::queue::in_order{}};
const sycl::nd_range<1> two_groups(128, 64);
int *const x = sycl::malloc_device<int>(256, q);

void group_functions() {
    q.parallel_for(two_groups, [x = x](sycl::nd_item<1> item) {
        const auto lanes = item.get_sub_group();
        const int t = item.get_local_id(0), alike = lanes.get_group_id() + 1;
        int &own = x[item.get_global_id(0)];
        own = sycl::shift_group_left(lanes, t, t % 2);  // invalid-argument
        own = sycl::shift_group_right(lanes, t, t == 63);  // invalid-argument
        own = sycl::permute_group_by_xor(lanes, t, t % 4);  // invalid-argument
        own = sycl::group_broadcast(lanes, t, t % 2);  // invalid-argument
        own = sycl::group_broadcast(item.get_group(), t, alike);  // invalid-argument
        own = sycl::shift_group_left(lanes, t, alike) + sycl::shift_group_right(lanes, t, alike);
        own = sycl::permute_group_by_xor(lanes, t, alike) + sycl::select_from_group(lanes, t, t % 4);
        own = sycl::group_broadcast(lanes, t, alike) + sycl::group_broadcast(item.get_group(), t, item.get_group(0));
        const int *const set = x + 128;
        own = sycl::joint_reduce(item.get_group(), set, set + 64 + alike, sycl::plus<>());  // invalid-argument
        own = sycl::joint_any_of(lanes, set + t % 2, set + 64, [](int v) { return v > 1; });  // invalid-argument
        own = sycl::joint_reduce(item.get_group(), set, set + 64 + item.get_group(0), sycl::plus<>());
        own = sycl::joint_reduce(item.get_group(), set, set, 0, sycl::plus<>());
        if (alike == 1) own = sycl::joint_any_of(lanes, set + alike, set + 64, [](int v) { return v > 1; });
        sycl::group_barrier(item.get_group());
    });
}

// `body` gets a tile that is set, and its work-group's 128 elements of x.
template <class Body> void with_tile(Body body) {
    q.submit([&](sycl::handler &h) {
        sycl::local_accessor<int> tile(128, h);
        h.parallel_for(two_groups, [=, x = x](sycl::nd_item<1> item) {
            using namespace sycl::access;
            const int t = item.get_local_id(0);
            tile[t] = tile[64 + t] = t;
            sycl::group_barrier(item.get_group());
            body(item, t, tile.get_multi_ptr<decorated::yes>(),
                 sycl::address_space_cast<address_space::global_space, decorated::yes>(x + 128 * item.get_group(0)));
        });
    });
}

void asynchronous_copies() {
    with_tile([](auto item, int, auto tile, auto own) {
        item.async_work_group_copy(own, tile, 64);  // missing-wait
    });
    with_tile([](auto item, int t, auto tile, auto own) {
        const auto first = item.async_work_group_copy(tile, own, 64);
        const auto second = item.async_work_group_copy(tile + 64, own, 64);
        item.wait_for(first);
        own[64 + t] = tile[t] + own[t];
        own[64 + t] = tile[64 + t];  // missing-wait
        item.wait_for(second);
        own[t] = tile[64 + t];
    });
    with_tile([](auto item, int t, auto tile, auto own) {
        const auto copied = item.async_work_group_copy(own, tile, 64, 2);
        sycl::group_barrier(item.get_group());
        own[2 * t + 1] = tile[64 + t] = tile[t];
        tile[t] = 0;  // missing-wait
        item.wait_for(copied);
        tile[t] = own[2 * t];
    });
}

// The work-group that comes last reads what the other wrote.
template <class Count, class Read> void hand_over(Count count, Read read) {
    q.fill(x, 0, 256);
    q.parallel_for(two_groups, [=, x = x](sycl::nd_item<1> item) {
        if (item.get_local_id(0)) return;
        x[1 + item.get_group(0)] = 5;
        if (count(Atomic(x[0]))) x[3] = read(x + 2 - item.get_group(0));
    });
}

int fenced(Atomic counter, memory_order before, memory_order after, memory_scope scope = memory_scope::device) {
    sycl::atomic_fence(before, memory_scope::device);
    const int old = counter++;
    return sycl::atomic_fence(after, scope), old;
}

void fences() {
    constexpr auto acquire = memory_order::acquire, release = memory_order::release;
    hand_over([](Atomic n) { return n.fetch_add(1, memory_order::acq_rel); }, [](int *p) { return *p; });  // acquired
    hand_over([](Atomic n) { return fenced(n, release, acquire); }, [](int *p) { return *p; });  // acquired
    hand_over([](Atomic n) { return n.fetch_add(1, release); }, [](int *p) { return *p; });  // unacquired
    hand_over([](Atomic n) { return fenced(n, release, release); }, [](int *p) { return *p; });  // unacquired
    hand_over([](Atomic n) { return fenced(n, release, acquire, memory_scope::work_group); }, [](int *p) { return *p; });  // unacquired
    hand_over([](Atomic n) { return fenced(n, acquire, acquire); }, [](int *p) { return *p; });  // race
}

template <class T> void swap_in_loop(int *place, T desired) {
    const sycl::atomic_ref<T, memory_order::relaxed, memory_scope::device> word(*reinterpret_cast<T *>(place));
    for (T expected{}; !word.compare_exchange_weak(expected, desired);) {}
}

void atomics() {
    q.fill(x, 0, 256);
    q.single_task([x = x] {
        const Atomic word(x[0]);
        word.store(word.load(memory_order::acquire), memory_order::release);
        word.store(word.load(memory_order::seq_cst), memory_order::seq_cst);
        word.fetch_max(word.exchange(0, memory_order::acq_rel), memory_order::release);
        word.store(0, memory_order::acquire);  // invalid-argument
        word.load(memory_order::release);  // invalid-argument
        word.load(memory_order::acq_rel);  // invalid-argument
        int expected = 0;
        Atomic(x[1]).compare_exchange_weak(expected, 7);
        Atomic(x[2]).compare_exchange_strong(expected, 7);
        while (!Atomic(x[3]).compare_exchange_weak(expected, 7)) {}
        Atomic(x[3]).compare_exchange_weak(expected, 9);
        x[4] = expected;
        swap_in_loop(x + 6, 1.0f), swap_in_loop(x + 8, 1.0), swap_in_loop(x + 10, 1L), swap_in_loop(x + 12, x);
    });
    int got[4];
    q.copy(x + 1, got, 4).wait();
    std::printf("%d %d %d %d\n", got[0], got[1], got[2], got[3]);
}

void accessors() {
    sycl::buffer<int, 2> grid({8, 8});
    q.submit([&](sycl::handler &h) { h.fill(sycl::accessor(grid, h, sycl::write_only), 1); });
    q.submit([&](sycl::handler &h) {
        sycl::accessor all(grid, h, sycl::read_only);
        h.single_task([=, x = x] {
            x[0] = all[7][7];
            const_cast<int &>(all[1][1]) = 2;  // read-only
        });
    });
    q.submit([&](sycl::handler &h) {
        sycl::accessor part(grid, h, sycl::range(2, 3), sycl::id(1, 4)), corner(grid, h, sycl::range(1, 1), sycl::id(7, 7));
        h.single_task([=] {
            part[0][0] = part[1][2] + corner[0][0];
            part[0][3] = 0;  // out-of-bounds
            corner[0][0] = part[2][0];  // out-of-bounds
        });
    });
    q.submit([&](sycl::handler &h) {
        sycl::accessor all(grid, h, sycl::read_only);
        sycl::accessor row(grid, h, sycl::range(1, 8), sycl::id(3, 0), sycl::write_only);
        h.parallel_for(8, [=](size_t i) { row[0][i] = all[7][i]; });
    });
    sycl::buffer<int> line(256), half(line, 128, 128);
    q.submit([&](sycl::handler &h) {
        sycl::accessor part(half, h, sycl::range(8), sycl::id(4), sycl::write_only);
        sycl::stream out(256, 64, h);
        h.parallel_for(8, [=](size_t i) { part[i] = 1, out << (i ? "" : "streamed\n"); });
    });
}

void contexts() {
    q.wait();
    sycl::queue same(q.get_device()), other(sycl::context(q.get_device()), q.get_device());
    int *own = sycl::malloc_device<int>(1, other);
    same.single_task([x = x] { x[0] = 1; }).wait();
    other.single_task([own, unused = x] { *own = unused != nullptr; }).wait();
    other.single_task([x = x] { x[0] = 1; }).wait();  // other-context
    other.memset(own, 0, 4).wait();
    other.memset(x, 0, 4).wait();  // other-context
    other.memcpy(own, x, 4).wait();  // other-context
}

int main() {
    q.fill(x, 1, 256);
    group_functions(), asynchronous_copies(), fences(), atomics(), accessors(), contexts();
}
