// Thrust's algorithms that test a stencil, and those on sets. Each line of output is a name and a list.
#include <thrust/device_vector.h>
#include <thrust/gather.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

using Ints = thrust::device_vector<int>;
const int N = 23;

struct Odd {
    __host__ __device__ bool operator()(int x) const { return x % 2; }
};

template <class Iterator> void show(const char *name, Iterator first, Iterator last) {
    std::cout << name << ' ';
    thrust::copy(first, last, std::ostream_iterator<int>(std::cout, " "));
    std::cout << '\n';
}

int main() {
    std::vector<int> given(N), marked(N);
    for (int i = 0; i < N; ++i) given[i] = i * 37 % 17 - 5, marked[i] = i % 3;
    const Ints x = given, marks = marked;
    Ints out(2 * N), other(2 * N);
    const auto to = out.begin(), also = other.begin();

    out = x, show("remove_if", to, thrust::remove_if(to, to + N, marks.begin(), Odd()));
    show("remove_copy_if", to, thrust::remove_copy_if(x.begin(), x.end(), marks.begin(), to, Odd()));
    out = x, thrust::replace_if(to, to + N, marks.begin(), Odd(), 99), show("replace_if", to, to + N);
    show("replace_copy_if", to, thrust::replace_copy_if(x.begin(), x.end(), marks.begin(), to, Odd(), 99));
    out = x;
    const auto rejected = thrust::partition(to, to + N, Odd());
    thrust::sort(to, rejected), thrust::sort(rejected, to + N);  // each part's order is the library's choice
    show("partition", rejected, to + N);
    std::cout << "partition_point " << thrust::partition_point(to, to + N, Odd()) - to << '\n';
    out = x, show("partition_by", thrust::stable_partition(to, to + N, marks.begin(), Odd()), to + N);
    show("partition_copy", also, thrust::stable_partition_copy(x.begin(), x.end(), marks.begin(), to, also, Odd()).second);
    out = x, show("transform_if", to, thrust::transform_if(to, to + N, to, thrust::negate<int>(), Odd()));
    out = x, show("transform_by", to, thrust::transform_if(x.begin(), x.end(), marks.begin(), to, thrust::square<int>(), Odd()));
    out = x, show("transform_two", to, thrust::transform_if(x.begin(), x.end(), marks.begin(), marks.begin(), to, thrust::plus<int>(), thrust::not_fn(Odd())));
    out = x, show("gather_if", to, thrust::gather_if(marks.begin(), marks.end(), marks.begin(), x.begin(), to));
    std::cout << "unique_count " << thrust::unique_count(x.begin(), x.end(), [] __device__(int a, int b) { return (a < 0) == (b < 0); }) << '\n';

    const Ints a{1, 3, 5, 7}, b{3, 4, 7, 9, 11};
    show("union", also, thrust::set_union_by_key(a.begin(), a.end(), b.begin(), b.end(), x.begin(), marks.begin(), to, also).second);
    show("difference", also, thrust::set_difference_by_key(a.begin(), a.end(), b.begin(), b.end(), x.begin(), marks.begin(), to, also).second);
    show("either", also, thrust::set_symmetric_difference_by_key(a.begin(), a.end(), b.begin(), b.end(), x.begin(), marks.begin(), to, also).second);
    show("both", also, thrust::set_intersection_by_key(a.begin(), a.end(), b.begin(), b.end(), x.begin(), to, also).second);
}
