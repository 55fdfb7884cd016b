#include <sycl/sycl.hpp>
#include <cstdio>
int main() {
    static int in[5][7], out[5][9];
    for (int i = 0; i < 35; ++i) in[i / 7][i % 7] = i * i;
    sycl::queue q{sycl::property::queue::in_order{}};
    int *a = sycl::malloc_device<int>(80, q), *b = sycl::malloc_device<int>(80, q);
    q.ext_oneapi_memcpy2d(a, 64, in, 28, 28, 5);
    q.ext_oneapi_memset2d(b, 64, 1, 28, 5);
    q.ext_oneapi_fill2d(b + 6, 16, 0x02020202, 1, 4);
    q.ext_oneapi_memcpy2d(b + 16, 64, a, 64, 12, 3);
    q.parallel_for(sycl::range(5, 7), [=](sycl::id<2> at) { a[at[0] * 16 + at[1]] += b[at[0] * 16 + at[1]]; });
    q.ext_oneapi_memcpy2d(out, 36, a, 64, 28, 5).wait();
    for (int i = 0; i < 36; ++i) printf("%d\n", out[i / 9][i % 9]);
}
