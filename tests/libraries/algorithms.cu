// Thrust's algorithms, iterators and vectors.
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/device_free.h>
#include <thrust/device_malloc.h>
#include <thrust/device_vector.h>
#include <thrust/gather.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

const int N = 301;

__device__ int cubed(int x) { return x * x * x; }
struct Cube : thrust::unary_function<int, int> {
    __device__ int operator()(int x) { return cubed(x); }
};
struct Product {
    template <class Pair> __host__ __device__ float operator()(const Pair &pair) const { return thrust::get<0>(pair) * thrust::get<1>(pair) / 3.0f; }
};

int next_value() {
    static int i = 0;
    return i++ * 37 % 17 - 5;
}

int main() {
    thrust::host_vector<int> given(N);
    thrust::generate(given.begin(), given.end(), next_value);
    thrust::device_vector<int> x = given, keys = x, order(N), gathered(N), before(N), cubes(N), kept;
    thrust::device_vector<float> products(N);
    thrust::sequence(order.begin(), order.end());
    thrust::sort_by_key(keys.begin(), keys.end(), order.begin(), thrust::greater<int>());
    thrust::gather(order.begin(), order.end(), x.begin(), gathered.begin());
    thrust::exclusive_scan(x.begin(), x.end(), before.begin());
    thrust::transform(x.begin(), x.end(), cubes.begin(), Cube());
    const auto pairs = thrust::make_zip_iterator(thrust::make_tuple(x.begin(), order.begin()));
    thrust::transform(pairs, pairs + N, products.begin(), Product());
    kept.resize(N);
    const int odd = thrust::copy_if(x.begin(), x.end(), kept.begin(), [] __device__(int v) { return v % 2 != 0; }) - kept.begin();

    using namespace thrust::placeholders;
    thrust::device_vector<int> scaled(N), where(N);
    thrust::transform(x.begin(), x.end(), order.begin(), scaled.begin(), 2 * _1 - _2 % 5);
    thrust::copy_if(thrust::counting_iterator<int>(0), thrust::counting_iterator<int>(N), x.begin(), where.begin(), _1 > 9);

    const thrust::device_ptr<int> firsts = thrust::device_malloc<int>(N);
    thrust::unique_by_key_copy(keys.begin(), keys.end(), order.begin(), thrust::make_discard_iterator(), firsts);
    thrust::device_free(firsts);

    int *raw;
    cudaMalloc(&raw, N * sizeof(int));
    const thrust::device_ptr<int> wrapped(raw);
    thrust::copy(given.begin(), given.end(), wrapped);
    thrust::sort(thrust::device, raw, raw + N);
    wrapped[0] = -9;
    thrust::default_random_engine engine(1);
    engine.discard(9999);
    const auto from_0 = thrust::make_counting_iterator(0);
    printf("%d %d %d", odd, thrust::reduce(wrapped, wrapped + N), int(thrust::max_element(x.begin(), x.end()) - x.begin()));
    printf(" %d", thrust::inner_product(x.begin(), x.end(), thrust::make_constant_iterator(2), 1));
    printf(" %d", thrust::transform_reduce(from_0, from_0 + 10, Cube(), 0, thrust::maximum<int>()));
    printf(" %d %d", int(thrust::count(x.begin(), x.end(), 3)), int(thrust::lower_bound(wrapped, wrapped + N, 0) - wrapped));
    printf(" %u %d\n", unsigned(engine()), int(x[7]));
}
