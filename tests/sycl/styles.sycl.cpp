// Right SYCL in each style that the textbooks teach. Each part prints a sum, which the comment beside it gives.
#include <sycl/sycl.hpp>
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int n = 2051;

template <class Values> void show(const Values &values, int count) {
    long sum = 0;
    for (int i = 0; i < count; ++i) sum += values[i];
    std::printf("%ld\n", sum);
}

int main() {
    sycl::queue q{sycl::gpu_selector_v, sycl::property::queue::enable_profiling{}};
    std::vector<int> host(n), result(n);
    std::iota(host.begin(), host.end(), 0);
    const sycl::buffer<int> unused(7);
    sycl::buffer in(host.data(), sycl::range(n));
    {
        sycl::buffer out(result);
        q.submit([&](sycl::handler &h) {
            sycl::accessor from(in, h, sycl::read_only);
            sycl::accessor to(out, h, sycl::write_only, sycl::no_init);
            h.parallel_for<class twice>(n, [=](sycl::id<1> i) { to[i] = 2 * from[i]; });
        });
        show(sycl::host_accessor(out, sycl::read_only), n);  // 4204550
        sycl::buffer<int> part(out, 64, 64);
        q.submit([&](sycl::handler &h) { h.fill(sycl::accessor(part, h, sycl::write_only), 0); });
    }
    show(result, n);  // 4192326

    sycl::buffer<int, 2> grid(sycl::range(8, 32));
    q.submit([&](sycl::handler &h) {
        sycl::accessor cells(grid, h, sycl::write_only, sycl::no_init);
        h.parallel_for(grid.get_range(), [=](sycl::item<2> item) { cells[item] = item[0] * 32 + 31 - item[1]; });
    });
    q.submit([&](sycl::handler &h) {
         h.copy(sycl::accessor(grid, h, sycl::range(2, 3), sycl::id(1, 4), sycl::read_only), result.data());
     }).wait();
    show(result, 6);  // 444

    int *x = sycl::malloc_device<int>(n, q), *y = sycl::malloc_device<int>(n, q), *totals = sycl::malloc_shared<int>(2, q);
    totals[0] = totals[1] = 0;
    const sycl::event copied = q.copy(host.data(), x, n), filled = q.fill(y, 3, n);
    const sycl::event added = q.parallel_for(n, {copied, filled}, [=](size_t i) { y[i] += x[i]; });
    sycl::event reduced = q.submit([&](sycl::handler &h) {
        h.depends_on(added);
        h.parallel_for(sycl::range(n), sycl::reduction(totals, sycl::plus<>()), sycl::reduction(totals + 1, sycl::maximum<>()),
                       [=](sycl::id<1> i, auto &sum, auto &most) { sum += y[i], most.combine(y[i]); });
    });
    q.submit([&](sycl::handler &h) {
         h.depends_on(reduced);
         h.host_task([=] { show(totals, 2); });  // 2110481
     }).wait();

    sycl::event scanned = q.submit([&](sycl::handler &h) {
        sycl::local_accessor<int, 2> tile(sycl::range(4, 16), h);
        sycl::local_accessor<int> total(1, h);
        h.parallel_for(sycl::nd_range<2>({8, 32}, {4, 16}), [=](sycl::nd_item<2> item) {
            const size_t row = item.get_local_id(0), column = item.get_local_id(1);
            tile[row][column] = x[item.get_global_linear_id()];
            if (item.get_group().leader()) total[0] = 0;
            sycl::group_barrier(item.get_group());
            sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::work_group>(total[0]) += tile[3 - row][column];
            item.barrier(sycl::access::fence_space::local_space);
            y[item.get_global_linear_id()] = total[0];
        });
    });
    q.ext_oneapi_submit_barrier();
    const sycl::event back = q.copy(y, result.data(), 256);
    while (back.get_info<sycl::info::event::command_execution_status>() != sycl::info::event_command_status::complete) {}
    show(result, 256);  // 2088960
    using namespace sycl::info::event_profiling;
    std::printf("%d\n", scanned.get_profiling_info<command_end>() >= scanned.get_profiling_info<command_start>());  // 1

    int sum = 0;
    {
        sycl::buffer total(&sum, sycl::range(1));
        q.submit([&](sycl::handler &h) {
            sycl::accessor from(in, h, sycl::read_only);
            h.parallel_for(sycl::nd_range<1>(2048, 128), sycl::reduction(total, h, sycl::plus<>()),
                           [=](sycl::nd_item<1> item, auto &all) { all += from[item.get_global_id()]; });
        });
    }
    show(&sum, 1);  // 2096128
    q.submit([&](sycl::handler &h) {
         sycl::stream out(1024, 64, h);
         h.single_task([=] { out << x[42] << sycl::endl; });  // 42
     }).wait();
    for (int *memory : {x, y, totals}) sycl::free(memory, q);
}
