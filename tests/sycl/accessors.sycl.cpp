// Each accessor has its own range and mode, on the device and on the host. Each marked line has that finding, and no
// other line has any.
#include <sycl/sycl.hpp>
#include <numeric>

sycl::queue q;
volatile int seen;

template <int axes> void fill(sycl::buffer<int, axes> &buffer) {
    q.submit([&](sycl::handler &h) { h.fill(sycl::accessor(buffer, h, sycl::write_only), 1); });
}

void in_kernels() {
    sycl::buffer<int> line(64);
    fill(line);
    q.submit([&](sycl::handler &h) {
        sycl::accessor low(line, h, sycl::range(32), sycl::read_only), all(line, h, sycl::read_only);
        sycl::accessor high(line, h, sycl::range(32), sycl::id(32));
        h.single_task([=] {
            high[0] = low[31] + all[63] + std::accumulate(&low[0], &low[32], 0);
            high[1] = low[32];  // out-of-bounds
            high[2] = (&high[0])[-1];  // out-of-bounds
            const_cast<int &>(all[40]) = 2;  // read-only
            high[3] = high.get_multi_ptr<sycl::access::decorated::no>()[63] + *high.begin();
        });
    });
    q.submit([&](sycl::handler &h) {
        sycl::accessor all(line, h, sycl::read_only);
        sycl::accessor first(line, h, sycl::range(1));
        h.parallel_for(8, [=](size_t i) {
            int &total = first[0];
            sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> sum(total);
            for (int guess = total; !sum.compare_exchange_strong(guess, guess + all[1 + i]);) {}
        });
    });
    sycl::buffer<int, 2> grid({8, 8});
    fill(grid);
    q.submit([&](sycl::handler &h) {
        sycl::accessor left(grid, h, sycl::range(8, 4)), right(grid, h, sycl::range(8, 4), sycl::id(0, 4));
        h.single_task([=] {
            left[7][3] = right[7][3] + right[{0, 0}];
            left[2][4] = 0;  // out-of-bounds
        });
    });
}

void on_the_host() {
    sycl::buffer<int> line(64);
    fill(line);
    {
        sycl::host_accessor part(line, sycl::range(8), sycl::id(16));
        part[7] = part[0];
        seen = part[8];  // out-of-bounds
        part[9] = 3;  // out-of-bounds
        static int copy[64];
        seen = 8, std::memcpy(copy, &part[0], 4 * seen), std::copy_n(copy, +seen, &part[0]);
        std::memcpy(copy, &part[1], 4 * seen);  // out-of-bounds
        std::copy_n(copy, +seen, &part[1]);  // out-of-bounds
        std::memset(&part[1], 0, 4 * seen);  // out-of-bounds
    }
    {
        sycl::host_accessor low(line, sycl::range(8), sycl::read_only), high(line, sycl::range(8), sycl::id(56), sycl::read_only);
        seen = std::accumulate(low.begin(), low.end(), 0) + high[7];
        const_cast<int &>(low[1]) = 4;  // read-only
    }
    sycl::host_accessor all(line);
    seen = all[30]++;
}

void in_host_tasks() {
    sycl::buffer<int> line(64);
    fill(line);
    q.submit([&](sycl::handler &h) {
        sycl::accessor part(line, h, sycl::range(8), sycl::id(8), sycl::read_write_host_task, sycl::no_init);
        h.host_task([=] {
            std::memset(&part[0], 0, 16), part[4] = 1;
            seen = part[3] + part[4];
            seen = part[5];  // uninitialized
            part[8] = 1;  // out-of-bounds
        });
    });
    fill(line);
    q.submit([&](sycl::handler &h) {
        sycl::accessor from(line, h, sycl::read_only_host_task);
        sycl::accessor to(line, h, sycl::range(8), sycl::write_only_host_task, sycl::no_init);
        h.host_task([=] { to[0] = from[1] + from[63]; });
    });
}

// A host task may prepare a copy that follows it, but must wait for one that it follows.
void beside_copies() {
    static int staged[4];
    int *const x = sycl::malloc_device<int>(4, q);
    const sycl::event set = q.submit([](sycl::handler &h) { h.host_task([] { staged[0] = 1; }); });
    q.copy(staged, x, 4, set).wait();
    q.copy(x, staged, 4);
    q.submit([](sycl::handler &h) { h.host_task([] { seen = staged[0]; }); });  // missing-wait
    q.wait();
}

int main() { in_kernels(), on_the_host(), in_host_tasks(), q.wait(), beside_copies(); }
