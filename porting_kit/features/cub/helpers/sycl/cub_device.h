// CUB's algorithms over the whole device, on oneDPL.

//: unless_asked
// CUB is called twice, first to learn the size of its workspace. oneDPL finds its own.
template <class Work> sycl_status unless_asked(void *workspace, size_t &bytes, Work work) {
    return workspace ? work() : void(bytes = 256), sycl_success;
}

//: leave
// oneDPL returns a result to the host, where CUB leaves it on the device.
template <class Out, class Type> void leave(Out out, Type result, stream_t stream) {
    library_launch(queue_of(stream), 1, [=](size_t) { *out = result; });
}

//: converted converting_iterator
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
// As cub::TransformInputIterator, which also converts what the operation gives.
template <class Type, class Op> struct converted {
    Op op;
    converted(Op op) : op(op) {}
    template <class Given> Type operator()(const Given &given) const { return Op(op)(given); }
};
template <class Type, class Op, class In, class = void> using converting_iterator = oneapi::dpl::transform_iterator<In, converted<Type, Op>>;

//: total_of as_total
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
// CUB accumulates in the type that the operation gives, which may be wider than the input's and the first value's.
template <class In, class Op, class Type = value_of<In>> using total_of = std::decay_t<std::invoke_result_t<Op, Type, value_of<In>>>;
template <class Total> struct as_total {
    template <class Given> Total operator()(const Given &given) const { return given; }
};

//: device_reduce
// As cub::DeviceReduce, which leaves its result on the device.
struct device_reduce {
    template <class In, class Out, class Op, class Type>
    static sycl_status Reduce(void *room, size_t &bytes, In in, Out out, size_t count, Op op, Type first, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] {
            using Total = total_of<In, Op, Type>;
            leave(out, oneapi::dpl::transform_reduce(dpl_policy(stream), in, in + count, Total(first), op, as_total<Total>()), stream);
        });
    }
    template <class In, class Out> static sycl_status Sum(void *room, size_t &bytes, In in, Out out, size_t count, stream_t stream = nullptr) {
        return Reduce(room, bytes, in, out, count, sycl::plus<>(), value_of<Out>(), stream);
    }
    template <class In, class Out> static sycl_status Min(void *room, size_t &bytes, In in, Out out, size_t count, stream_t stream = nullptr) {
        return Reduce(room, bytes, in, out, count, sycl::minimum<>(), std::numeric_limits<value_of<In>>::max(), stream);
    }
    template <class In, class Out> static sycl_status Max(void *room, size_t &bytes, In in, Out out, size_t count, stream_t stream = nullptr) {
        return Reduce(room, bytes, in, out, count, sycl::maximum<>(), std::numeric_limits<value_of<In>>::lowest(), stream);
    }
    template <class In, class Out> static sycl_status ArgMin(void *room, size_t &bytes, In in, Out out, size_t count, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] { pair_at(in, oneapi::dpl::min_element(dpl_policy(stream), in, in + count) - in, out, stream); });
    }
    template <class In, class Out> static sycl_status ArgMax(void *room, size_t &bytes, In in, Out out, size_t count, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] { pair_at(in, oneapi::dpl::max_element(dpl_policy(stream), in, in + count) - in, out, stream); });
    }
    template <class In, class Out> static void pair_at(In in, size_t at, Out out, stream_t stream) {
        library_launch(queue_of(stream), 1, [=](size_t) { out->key = at, out->value = in[at]; });
    }
    template <class Keys, class Firsts, class In, class Out, class Runs, class Op>
    static sycl_status ReduceByKey(void *room, size_t &bytes, Keys keys, Firsts firsts, In in, Out out, Runs runs, Op op, size_t count, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] {
            const auto ends = oneapi::dpl::reduce_by_segment(dpl_policy(stream), keys, keys + count, in, firsts, out, std::equal_to<>(), op);
            leave(runs, ends.first - firsts, stream);
        });
    }
};

//: device_scan
// As cub::DeviceScan.
struct device_scan {
    template <class In, class Out, class Op>
    static sycl_status InclusiveScan(void *room, size_t &bytes, In in, Out out, Op op, size_t count, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] {
            const auto wide = oneapi::dpl::make_transform_iterator(in, as_total<total_of<In, Op>>());
            oneapi::dpl::inclusive_scan(dpl_policy(stream), wide, wide + count, out, op);
        });
    }
    template <class In, class Out, class Op, class Type>
    static sycl_status ExclusiveScan(void *room, size_t &bytes, In in, Out out, Op op, Type first, size_t count, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] {
            using Total = total_of<In, Op, Type>;
            oneapi::dpl::transform_exclusive_scan(dpl_policy(stream), in, in + count, out, Total(first), op, as_total<Total>());
        });
    }
    template <class In, class Out> static sycl_status InclusiveSum(void *room, size_t &bytes, In in, Out out, size_t count, stream_t stream = nullptr) {
        return InclusiveScan(room, bytes, in, out, std::plus<>(), count, stream);
    }
    template <class In, class Out> static sycl_status ExclusiveSum(void *room, size_t &bytes, In in, Out out, size_t count, stream_t stream = nullptr) {
        return ExclusiveScan(room, bytes, in, out, std::plus<>(), value_of<In>(), count, stream);
    }
};

//: device_runs
// As cub::DeviceRunLengthEncode.
struct device_runs {
    template <class In, class Firsts, class Lengths, class Runs>
    static sycl_status Encode(void *room, size_t &bytes, In in, Firsts firsts, Lengths lengths, Runs runs, size_t count, stream_t stream = nullptr) {
        return device_reduce::ReduceByKey(room, bytes, in, firsts, constant_iterator<value_of<Lengths>>(1), lengths, runs, std::plus<>(), count, stream);
    }
};

//: library_launch_groups
// A kernel of so many work-groups, with a value in local memory for each work-item.
template <class Type, class Work> void library_launch_groups(sycl::queue &queue, size_t count, size_t width, Work work) {
    queue.submit([&](sycl::handler &cgh) {
        const sycl::local_accessor<Type> values(width, cgh);
        cgh.parallel_for(sycl::nd_range<1>(count * width, width), [=](sycl::nd_item<1> item) { work(item, values); });
    });
}

//: device_segments
// As cub::DeviceSegmentedReduce. Each work-group has one segment. SYCL's joint_reduce takes only SYCL's own operations.
struct device_segments {
    template <class In, class Out, class Begins, class Ends, class Op, class Type>
    static sycl_status Reduce(void *room, size_t &bytes, In in, Out out, size_t count, Begins begins, Ends ends, Op op, Type first, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] {
            using Total = total_of<In, Op, Type>;
            constexpr std::ptrdiff_t width = 128;
            library_launch_groups<Total>(queue_of(stream), count, width, [=](sycl::nd_item<1> item, auto parts) {
                const std::ptrdiff_t segment = item.get_group(0), own = item.get_local_id(0), begin = begins[segment], size = ends[segment] - begin;
                for (auto at = own; at < size; at += width) parts[own] = at == own ? Total(in[begin + at]) : Total(op(parts[own], in[begin + at]));
                for (auto step = width / 2; step; step /= 2) {
                    sycl::group_barrier(item.get_group());
                    if (own < step && own + step < size) parts[own] = op(parts[own], parts[own + step]);
                }
                if (own == 0) out[segment] = size > 0 ? Total(op(first, parts[0])) : Total(first);
            });
        });
    }
    template <class In, class Out, class Begins, class Ends>
    static sycl_status Sum(void *room, size_t &bytes, In in, Out out, size_t count, Begins begins, Ends ends, stream_t stream = nullptr) {
        return Reduce(room, bytes, in, out, count, begins, ends, sycl::plus<>(), value_of<Out>(), stream);
    }
    template <class In, class Out, class Begins, class Ends>
    static sycl_status Min(void *room, size_t &bytes, In in, Out out, size_t count, Begins begins, Ends ends, stream_t stream = nullptr) {
        return Reduce(room, bytes, in, out, count, begins, ends, sycl::minimum<>(), std::numeric_limits<value_of<In>>::max(), stream);
    }
    template <class In, class Out, class Begins, class Ends>
    static sycl_status Max(void *room, size_t &bytes, In in, Out out, size_t count, Begins begins, Ends ends, stream_t stream = nullptr) {
        return Reduce(room, bytes, in, out, count, begins, ends, sycl::maximum<>(), std::numeric_limits<value_of<In>>::lowest(), stream);
    }
};

//: device_select
// As cub::DeviceSelect.
struct device_select {
    template <class In, class Flags, class Out, class Kept>
    static sycl_status Flagged(void *room, size_t &bytes, In in, Flags flags, Out out, Kept kept, size_t count, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] {
            leave(kept, copy_where(dpl_policy(stream), in, in + count, flags, out, [](bool flag) { return flag; }) - out, stream);
        });
    }
    template <class In, class Out, class Kept, class Test>
    static sycl_status If(void *room, size_t &bytes, In in, Out out, Kept kept, size_t count, Test test, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] { leave(kept, oneapi::dpl::copy_if(dpl_policy(stream), in, in + count, out, test) - out, stream); });
    }
    template <class In, class Out, class Kept> static sycl_status Unique(void *room, size_t &bytes, In in, Out out, Kept kept, size_t count, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] { leave(kept, oneapi::dpl::unique_copy(dpl_policy(stream), in, in + count, out) - out, stream); });
    }
};

//: device_histogram
// As cub::DeviceHistogram, which is given one more level than it has bins.
struct device_histogram {
    template <class In, class Count, class Level>
    static sycl_status HistogramEven(void *room, size_t &bytes, In in, Count *bins, int levels, Level low, Level high, size_t count, stream_t stream = nullptr) {
        using Common = std::common_type_t<Level, value_of<In>>;
        return unless_asked(room, bytes, [&] {
            queue_of(stream).memset(bins, 0, (levels - 1) * sizeof(Count));
            library_launch(queue_of(stream), count, [=](size_t i) {
                const Common value = in[i];
                if (!(value >= low && value < high)) return;
                const size_t bin = std::is_integral_v<Common> ? std::uint64_t(value - low) * (levels - 1) / std::uint64_t(high - low)
                                                              : sycl::min(int((value - low) * (Common(levels - 1) / (high - low))), levels - 2);
                device_atomic<Count>(bins[bin]) += 1;
            });
        });
    }
};

//: double_buffer
// As cub::DoubleBuffer. A sort ends in the other half, which is then the current one.
template <class Type> struct double_buffer {
    Type *d_buffers[2];
    int selector = 0;
    double_buffer(Type *current = nullptr, Type *alternate = nullptr) : d_buffers{current, alternate} {}
    Type *Current() { return d_buffers[selector]; }
    Type *Alternate() { return d_buffers[selector ^ 1]; }
};

//: device_merge_sort
// As cub::DeviceMergeSort.
struct device_merge_sort {
    template <class Keys, class Order> static sycl_status SortKeys(void *room, size_t &bytes, Keys keys, size_t count, Order order, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] { oneapi::dpl::stable_sort(dpl_policy(stream), keys, keys + count, order); });
    }
    template <class Keys, class Values, class Order>
    static sycl_status SortPairs(void *room, size_t &bytes, Keys keys, Values values, size_t count, Order order, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] { oneapi::dpl::stable_sort_by_key(dpl_policy(stream), keys, keys + count, values, order); });
    }
};

//: device_sort
// As cub::DeviceRadixSort, which leaves its input as it is. `bits` is nothing, or a range of bits and perhaps a stream.
class device_sort {
    template <class Key, bool down> static auto order() { return std::conditional_t<down, std::greater<Key>, std::less<Key>>(); }
    template <class Key, bool down> static radix_order<Key> order(int begin, int end = 8 * sizeof(Key), stream_t = nullptr) { return {down, begin, end}; }
    static stream_t stream_in(int = 0, int = 0, stream_t stream = nullptr) { return stream; }
    template <class Type> static Type *copied(void *room, const Type *in, Type *out, size_t count, stream_t stream) {
        return room && in != out ? queue_of(stream).copy(in, out, count), out : out;
    }

public:
    template <bool down = false, class Key, class... Bits>
    static sycl_status SortKeys(void *room, size_t &bytes, const Key *in, Key *out, size_t count, Bits... bits) {
        const stream_t stream = stream_in(bits...);
        return device_merge_sort::SortKeys(room, bytes, copied(room, in, out, count, stream), count, order<Key, down>(bits...), stream);
    }
    template <bool down = false, class Key, class Value, class... Bits>
    static sycl_status SortPairs(void *room, size_t &bytes, const Key *in, Key *out, const Value *values_in, Value *values, size_t count, Bits... bits) {
        const stream_t stream = stream_in(bits...);
        return device_merge_sort::SortPairs(room, bytes, copied(room, in, out, count, stream), copied(room, values_in, values, count, stream),
                                            count, order<Key, down>(bits...), stream);
    }
    template <bool down = false, class Key, class... Rest> static sycl_status SortKeys(void *room, size_t &bytes, double_buffer<Key> &keys, Rest... rest) {
        keys.selector ^= bool(room);
        return SortKeys<down>(room, bytes, keys.Alternate(), keys.Current(), rest...);
    }
    template <bool down = false, class Key, class Value, class... Rest>
    static sycl_status SortPairs(void *room, size_t &bytes, double_buffer<Key> &keys, double_buffer<Value> &values, Rest... rest) {
        keys.selector ^= bool(room), values.selector ^= bool(room);
        return SortPairs<down>(room, bytes, keys.Alternate(), keys.Current(), values.Alternate(), values.Current(), rest...);
    }
    template <class... Given> static sycl_status SortKeysDescending(void *room, Given &&...given) { return SortKeys<true>(room, given...); }
    template <class... Given> static sycl_status SortPairsDescending(void *room, Given &&...given) { return SortPairs<true>(room, given...); }
};

//: device_allocator
// As cub::CachingDeviceAllocator, with no cache.
struct device_allocator {
    device_allocator(bool = false) {}
    sycl_status DeviceAllocate(void **memory, size_t bytes, stream_t = nullptr) { return SYCL_TRY(*memory = checked_malloc_device(bytes, q)); }  //? !host-reads
    sycl_status DeviceAllocate(void **memory, size_t bytes, stream_t = nullptr) { return SYCL_TRY(*memory = checked_malloc_shared(bytes, q)); }  //? host-reads
    sycl_status DeviceFree(void *memory) { return SYCL_TRY(wait_and_free(memory)); }
};
