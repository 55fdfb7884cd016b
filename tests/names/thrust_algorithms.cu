// Thrust's rarer names. thrust_algorithms.out follows its manual, and the C++ standard's figures for the engines.
#include <thrust/advance.h>
#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/generate.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/logical.h>
#include <thrust/merge.h>
#include <thrust/mismatch.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/swap.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>
#include <thrust/transform_scan.h>
#include <thrust/uninitialized_copy.h>
#include <thrust/uninitialized_fill.h>
#include <thrust/unique.h>
#include <thrust/zip_function.h>

#include <cstdio>
#include <vector>

using Vector = thrust::device_vector<int>;
using Iterator = Vector::iterator;

struct IsOdd : thrust::unary_function<int, bool> {
    __host__ __device__ bool operator()(int value) const { return value % 2; }
};
struct Before : thrust::binary_function<int, int, bool> {
    __host__ __device__ bool operator()(int a, int b) const { return a < b; }
};
struct Triple {
    __host__ __device__ void operator()(int &value) const { value *= 3; }
};
struct Seven {
    __host__ __device__ int operator()() const { return 7; }
};

static Vector of(std::vector<int> values) { return Vector(values.begin(), values.end()); }

static void show(const char *name, Iterator first, Iterator last) {
    printf("%s", name);
    for (const int value : thrust::host_vector<int>(first, last)) printf(" %d", value);
    printf("\n");
}
static void show(const char *name, std::vector<long> values) {
    printf("%s", name);
    for (const long value : values) printf(" %ld", value);
    printf("\n");
}

static void searches() {
    Vector x = of({3, 1, 4, 1, 5, 9, 2, 6}), sorted = of({1, 1, 2, 3, 4, 5, 6, 9});
    const Iterator a = x.begin(), b = x.end(), s = sorted.begin(), t = sorted.end();
    show("logical", {thrust::all_of(a, b, IsOdd()), thrust::any_of(a, b, IsOdd()), thrust::none_of(a, b, IsOdd()), thrust::count_if(a, b, IsOdd())});
    show("find", {thrust::find_if(a + 2, b, IsOdd()) - a, thrust::find_if_not(a, b, IsOdd()) - a, thrust::min_element(a, b) - a});
    const auto ends = thrust::minmax_element(a, b);
    const auto ones = thrust::equal_range(s, t, 1);
    show("ranges", {ends.first - a, ends.second - a, thrust::distance(ones.first, ones.second), thrust::upper_bound(s, t, 4) - s});
    show("order", {thrust::is_sorted(s, t), thrust::is_sorted_until(a, b) - a, thrust::is_partitioned(a, a + 3, IsOdd())});
    show("same", {thrust::equal(a, b, s), thrust::mismatch(a + 1, b, s).first - a, *thrust::prev(b)});
    thrust::stable_sort(a, b, Before());
    show("sorted", a, b);
}

static void copies() {
    Vector x = of({3, 1, 1, 4}), places = of({2, 0, 3, 1}), out(8);
    const Iterator a = x.begin(), b = x.end(), o = out.begin();
    show("remove_copy", o, thrust::remove_copy(a, b, o, 1));
    show("replace_copy", o, thrust::replace_copy(a, b, o, 1, 0));
    show("reverse_copy", o, thrust::reverse_copy(a, b, o));
    show("unique_copy", o, thrust::unique_copy(a, b, o));
    thrust::scatter(a, b, places.begin(), o), show("scatter", o, o + 4);
    thrust::fill_n(o, 4, 8), thrust::scatter_if(a, b, places.begin(), places.begin(), o), show("scatter_if", o, o + 4);
    thrust::generate_n(o, 2, Seven()), thrust::for_each_n(o, 3, Triple()), show("generate", o, o + 4);
    thrust::uninitialized_fill(o, o + 8, 5), thrust::uninitialized_fill_n(o, 2, 6);
    thrust::uninitialized_copy(a, a + 2, o + 3), thrust::uninitialized_copy_n(a + 3, 1, o + 6), show("uninitialized", o, o + 8);
    thrust::swap_ranges(a, b, o), show("swapped", a, b);
    const thrust::reverse_iterator<Iterator> backward = thrust::make_reverse_iterator(b);
    const thrust::permutation_iterator<Iterator, Iterator> chosen = thrust::make_permutation_iterator(a, places.begin());
    const thrust::transform_iterator<thrust::negate<int>, Iterator> negated = thrust::make_transform_iterator(a, thrust::negate<int>());
    thrust::copy_n(backward, 2, o), thrust::copy_n(chosen, 2, o + 2), thrust::copy_n(negated, 2, o + 4), show("iterators", o, o + 6);
    const auto pairs = thrust::make_zip_iterator(thrust::make_tuple(a, places.begin()));
    show("zipped", o, thrust::transform(pairs, pairs + 4, o, thrust::make_zip_function(thrust::minus<int>())));
    const thrust::device_reference<int> first = *thrust::device_pointer_cast(thrust::raw_pointer_cast(x.data()));
    const thrust::iterator_value<Iterator>::type value = first;
    const thrust::iterator_difference<Iterator>::type length = b - a;
    thrust::iterator_traits<Iterator>::value_type plain = 2;
    show("reference", {value, length, thrust::raw_reference_cast(plain)});
}

static void in_place() {
    Vector x = of({3, 1, 1, 4, 2}), y = of({0, 2, 9}), out(8);
    const Iterator a = x.begin(), o = out.begin();
    Iterator b = thrust::unique(a, x.end()), at = a;
    show("unique", a, b);
    thrust::replace(a, b, 4, 5), thrust::reverse(a, b), show("reversed", a, b);
    thrust::advance(at, 2);
    show("places", {thrust::find(a, b, 5) - a, *at, *thrust::next(at), thrust::binary_search(y.begin(), y.end(), 2)});
    const thrust::pair<Iterator, Iterator> ends = thrust::partition_copy(a, b, o, o + 4, IsOdd());
    show("odd", o, ends.first), show("even", o + 4, ends.second);
    b = thrust::remove(a, thrust::remove(a, b, 5), 2);
    show("merged", o, thrust::merge(a, b, y.begin(), y.end(), o));
    thrust::fill(o, o + 8, 2);
    const thrust::transform_output_iterator<thrust::negate<int>, Iterator> negating(o, thrust::negate<int>());
    const thrust::zip_iterator<thrust::tuple<Iterator, Iterator>> both(thrust::make_tuple(o, a));
    thrust::copy_n(thrust::constant_iterator<int>(4), 2, negating), thrust::copy_n(a, 2, thrust::discard_iterator<>());
    show("folded", {thrust::reduce(o, o + 3, 1, thrust::multiplies<int>()), thrust::reduce(o, o + 3, 0, thrust::minimum<int>()), (both + 2) - both});
    int one = 1, two = 2;
    thrust::swap(one, two);
    show("two", {one, thrust::min(one, two), thrust::max(one, two)});
}

static void scans_and_sets() {
    Vector keys = of({1, 1, 2, 2, 2}), x = of({1, 2, 3, 4, 5}), y = of({2, 4, 6}), out(8);
    const Iterator k = keys.begin(), a = x.begin(), b = x.end(), o = out.begin();
    show("inclusive_by_key", o, thrust::inclusive_scan_by_key(k, k + 5, a, o));
    show("exclusive_by_key", o, thrust::exclusive_scan_by_key(k, k + 5, a, o));
    show("inclusive", o, thrust::transform_inclusive_scan(a, b, o, thrust::negate<int>(), thrust::plus<int>()));
    show("exclusive", o, thrust::transform_exclusive_scan(a, b, o, thrust::negate<int>(), 10, thrust::plus<int>()));
    show("union", o, thrust::set_union(a, b, y.begin(), y.end(), o));
    show("intersection", o, thrust::set_intersection(a, b, y.begin(), y.end(), o));
    show("difference", o, thrust::set_difference(a, b, y.begin(), y.end(), o));
    show("either", o, thrust::set_symmetric_difference(a, b, y.begin(), y.end(), o));
    show("unique_by_key", a, thrust::unique_by_key(k, k + 5, a).second);
}

template <class Engine> unsigned long long ten_thousandth() {
    Engine engine;
    engine.discard(9999);
    return engine();
}

static void on_the_host() {
    show("arithmetic", {thrust::divides<int>()(14, 4), thrust::modulus<int>()(14, 4), thrust::bit_and<int>()(12, 10),
                        thrust::bit_or<int>()(12, 10), thrust::bit_xor<int>()(12, 10), thrust::project1st<int, int>()(12, 10)});
    show("comparisons", {thrust::equal_to<int>()(1, 1), thrust::not_equal_to<int>()(1, 1), thrust::less<int>()(1, 1),
                         thrust::less_equal<int>()(1, 1), thrust::greater_equal<int>()(0, 1)});
    show("truth", {thrust::logical_and<int>()(2, 0), thrust::logical_or<int>()(2, 0), thrust::logical_not<int>()(2),
                   thrust::not1(IsOdd())(2), thrust::not2(Before())(1, 2)});
    int one, two;
    thrust::tie(one, two) = thrust::make_tuple(4, 5);
    const auto joined = thrust::make_tuple(1, 2.5, 3);
    using Joined = std::remove_const_t<decltype(joined)>;
    show("tuples", {one, two, thrust::make_pair(6, 7).second, thrust::get<2>(joined), thrust::tuple_size<Joined>::value,
                    sizeof(thrust::tuple_element<1, Joined>::type)});
    printf("engines %llu %llu %llu\n", ten_thousandth<thrust::minstd_rand0>(), ten_thousandth<thrust::ranlux24_base>(),
           ten_thousandth<thrust::ranlux24>());
    thrust::default_random_engine engine;
    thrust::uniform_int_distribution<int> die(1, 6);
    thrust::uniform_real_distribution<double> real(2, 4);
    double dice = 0, reals = 0;
    for (int i = 0; i < 100000; ++i) dice += die(engine), reals += real(engine);
    printf("means %.1f %.1f\n", dice / 100000, reals / 100000);
    try {
        throw thrust::system_error(cudaErrorMemoryAllocation, thrust::cuda_category());
    } catch (const thrust::system_error &error) {
        show("caught", {error.code().value() == cudaErrorMemoryAllocation});
    }
}

int main() { searches(), copies(), in_place(), scans_and_sets(), on_the_host(); }
