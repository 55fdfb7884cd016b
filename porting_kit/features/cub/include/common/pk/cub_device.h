// What CUB does over the whole device, which the host does here. Part of cub.h.
#pragma once

#include "pk/sums.h"

namespace PK_CUB {
namespace detail {

// The first call of a pair only asks for the workspace's size.
template <class Work>
PK_STATUS on_device(const char *name, void *workspace, size_t &bytes, pk::Stream *stream, Work work) {
    if (!workspace) return bytes = 256, PK_STATUS();
    pk::note_type(workspace, "workspace");
    return pk::enqueue_call(name, stream, true, work), PK_STATUS();
}

// CUB accumulates in the type that the operation gives, which may be wider than the input's and the first value's.
template <class In, class Op, class T>
using Total = std::decay_t<std::invoke_result_t<Op, T, typename std::iterator_traits<In>::value_type>>;
template <class In, class Op, class T> Total<In, Op, T> reduced(In in, size_t count, Op op, T first) {
    return count ? op(first, pk::tree<Total<In, Op, T>>(in, count, op)) : Total<In, Op, T>(first);
}

template <class Key, class Value, class Order>
void sort(const Key *in, Key *out, const Value *values_in, Value *values_out, size_t count, Order precedes) {
    std::vector<std::pair<Key, Value>> pairs;
    for (size_t i = 0; i < count; ++i) pairs.emplace_back(in[i], values_in[i]);
    std::stable_sort(pairs.begin(), pairs.end(),
                     [&](const auto &a, const auto &b) { return precedes(a.first, b.first); });
    for (size_t i = 0; i < count; ++i) out[i] = pairs[i].first, values_out[i] = pairs[i].second;
}

}  // namespace detail

#define PK_WORKSPACE void *workspace, size_t &bytes
#define PK_LAST pk::Stream *stream = nullptr
#define PK_COUNT size_t count, PK_LAST
#define PK_VALUE(Iterator) typename std::iterator_traits<Iterator>::value_type
#define PK_LIMITS(Iterator) std::numeric_limits<PK_VALUE(Iterator)>
#define PK_DO(name, ...) \
    return detail::on_device("cub::" #name, workspace, bytes, stream, [=]() mutable { __VA_ARGS__; });

struct DeviceReduce {
    template <class In, class Out, class Op, class T>
    static PK_STATUS Reduce(PK_WORKSPACE, In in, Out out, size_t count, Op op, T first, PK_LAST) {
        PK_DO(DeviceReduce, *out = detail::reduced(in, count, op, first))
    }
    template <class In, class Out> static PK_STATUS Sum(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        return Reduce(workspace, bytes, in, out, count, PK_CUB::Sum(), PK_VALUE(Out)(), stream);
    }
    template <class In, class Out> static PK_STATUS Min(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        return Reduce(workspace, bytes, in, out, count, PK_CUB::Min(), PK_LIMITS(In)::max(), stream);
    }
    template <class In, class Out> static PK_STATUS Max(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        return Reduce(workspace, bytes, in, out, count, PK_CUB::Max(), PK_LIMITS(In)::lowest(), stream);
    }
    template <class In, class Out> static PK_STATUS ArgMin(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        PK_DO(DeviceReduce, best(in, out, count, std::less<>()))
    }
    template <class In, class Out> static PK_STATUS ArgMax(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        PK_DO(DeviceReduce, best(in, out, count, std::greater<>()))
    }
    template <class Keys, class Firsts, class In, class Out, class Runs, class Op>
    static PK_STATUS ReduceByKey(PK_WORKSPACE, Keys keys, Firsts firsts, In in, Out out, Runs runs, Op op, PK_COUNT) {
        PK_DO(DeviceReduce, size_t run = 0;
              for (size_t start = 0, end = 0; start < count; start = end, ++run) {
                  while (++end < count && keys[end] == keys[start]) {}
                  firsts[run] = keys[start], out[run] = pk::tree<PK_VALUE(Out)>(in + start, end - start, op);
              }
              *runs = run)
    }

private:
    template <class In, class Out, class Order> static void best(In in, Out out, size_t count, Order better) {
        size_t at = 0;
        for (size_t i = 1; i < count; ++i) at = better(in[i], in[at]) ? i : at;
        if (count) (*out).key = at, (*out).value = in[at];
    }
};

struct DeviceRunLengthEncode {
    template <class In, class Firsts, class Lengths, class Runs>
    static PK_STATUS Encode(PK_WORKSPACE, In in, Firsts firsts, Lengths lengths, Runs runs, PK_COUNT) {
        return DeviceReduce::ReduceByKey(workspace, bytes, in, firsts, ConstantInputIterator<int>(1), lengths, runs,
                                         Sum(), count, stream);
    }
};

struct DeviceSegmentedReduce {
#define PK_SEGMENTS template <class In, class Out, class Begins, class Ends> static PK_STATUS
    template <class In, class Out, class Begins, class Ends, class Op, class T>
    static PK_STATUS Reduce(PK_WORKSPACE, In in, Out out, size_t count, Begins begins, Ends ends, Op op, T first,
                            PK_LAST) {
        PK_DO(DeviceSegmentedReduce, for (size_t i = 0; i < count; ++i) out[i] = detail::reduced(in + begins[i], std::max<long>(0, long(ends[i]) - begins[i]), op, first))
    }
    PK_SEGMENTS Sum(PK_WORKSPACE, In in, Out out, size_t count, Begins begins, Ends ends, PK_LAST) {
        return Reduce(workspace, bytes, in, out, count, begins, ends, PK_CUB::Sum(), PK_VALUE(Out)(), stream);
    }
    PK_SEGMENTS Min(PK_WORKSPACE, In in, Out out, size_t count, Begins begins, Ends ends, PK_LAST) {
        return Reduce(workspace, bytes, in, out, count, begins, ends, PK_CUB::Min(), PK_LIMITS(In)::max(), stream);
    }
    PK_SEGMENTS Max(PK_WORKSPACE, In in, Out out, size_t count, Begins begins, Ends ends, PK_LAST) {
        return Reduce(workspace, bytes, in, out, count, begins, ends, PK_CUB::Max(), PK_LIMITS(In)::lowest(), stream);
    }
};

struct DeviceScan {
    template <class In, class Out, class Op>
    static PK_STATUS InclusiveScan(PK_WORKSPACE, In in, Out out, Op op, PK_COUNT) {
        using Total = detail::Total<In, Op, PK_VALUE(In)>;
        PK_DO(DeviceScan, pk::scan<Total>(in, count, out, op, {}, true))
    }
    template <class In, class Out, class Op, class T>
    static PK_STATUS ExclusiveScan(PK_WORKSPACE, In in, Out out, Op op, T first, PK_COUNT) {
        using Total = detail::Total<In, Op, T>;
        PK_DO(DeviceScan, pk::scan<Total>(in, count, out, op, Total(first), false))
    }
    template <class In, class Out> static PK_STATUS InclusiveSum(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        return InclusiveScan(workspace, bytes, in, out, Sum(), count, stream);
    }
    template <class In, class Out> static PK_STATUS ExclusiveSum(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        return ExclusiveScan(workspace, bytes, in, out, Sum(), PK_VALUE(In)(), count, stream);
    }
};

struct DeviceSelect {
    template <class In, class Flags, class Out, class Kept>
    static PK_STATUS Flagged(PK_WORKSPACE, In in, Flags flags, Out out, Kept kept, PK_COUNT) {
        PK_DO(DeviceSelect, keep(in, out, kept, count, [&](size_t i) { return flags[i]; }))
    }
    template <class In, class Out, class Kept, class Test>
    static PK_STATUS If(PK_WORKSPACE, In in, Out out, Kept kept, size_t count, Test test, PK_LAST) {
        PK_DO(DeviceSelect, keep(in, out, kept, count, [&](size_t i) { return test(in[i]); }))
    }
    template <class In, class Out, class Kept>
    static PK_STATUS Unique(PK_WORKSPACE, In in, Out out, Kept kept, PK_COUNT) {
        PK_DO(DeviceSelect, keep(in, out, kept, count, [&](size_t i) { return !i || !(in[i] == in[i - 1]); }))
    }

private:
    template <class In, class Out, class Kept, class Test>
    static void keep(In in, Out out, Kept kept, size_t count, Test wanted) {
        size_t made = 0;
        for (size_t i = 0; i < count; ++i)
            if (wanted(i)) out[made++] = in[i];
        *kept = made;
    }
};

struct DeviceHistogram {
    template <class In, class Count, class Level>
    static PK_STATUS HistogramEven(PK_WORKSPACE, In in, Count *bins, int levels, Level low, Level high, PK_COUNT) {
        using Common = std::common_type_t<Level, PK_VALUE(In)>;
        const auto bin = [=](Common value) -> size_t {
            if constexpr (std::is_integral_v<Common>)
                return (unsigned long long)(value - low) * (levels - 1) / (high - low);
            else
                return std::min<int>((value - low) * (Common(levels - 1) / (high - low)), levels - 2);
        };
        PK_DO(DeviceHistogram, std::fill_n(bins, levels - 1, 0);
              for (size_t i = 0; i < count; ++i) if (in[i] >= low && in[i] < high) ++bins[bin(in[i])])
    }
};

template <class T> struct DoubleBuffer {
    T *d_buffers[2];
    int selector = 0;
    __host__ __device__ DoubleBuffer(T *current = nullptr, T *alternate = nullptr) : d_buffers{current, alternate} {}
    __host__ __device__ T *Current() { return d_buffers[selector]; }
    __host__ __device__ T *Alternate() { return d_buffers[selector ^ 1]; }
};

struct DeviceRadixSort {
#define PK_BITS size_t count, int begin = 0, int end = 8 * sizeof(Key), PK_LAST
#define PK_SORTS(Descending, descending)                                                                           \
    template <class Key, class Value>                                                                              \
    static PK_STATUS SortPairs##Descending(PK_WORKSPACE, const Key *in, Key *out, const Value *values_in,          \
                                           Value *values_out, PK_BITS) {                                           \
        PK_DO(DeviceRadixSort, detail::sort(in, out, values_in, values_out, count, detail::ByBits<Key>{descending, begin, end}))                                                                                                      \
    }                                                                                                              \
    template <class Key> static PK_STATUS SortKeys##Descending(PK_WORKSPACE, const Key *in, Key *out, PK_BITS) {   \
        return SortPairs##Descending(workspace, bytes, in, out, in, out, count, begin, end, stream);               \
    }                                                                                                              \
    template <class Key, class Value>                                                                              \
    static PK_STATUS SortPairs##Descending(PK_WORKSPACE, DoubleBuffer<Key> &keys, DoubleBuffer<Value> &values,     \
                                           PK_BITS) {                                                              \
        Key *const out = keys.Current();                                                                           \
        return SortPairs##Descending(workspace, bytes, out, out, values.Current(), values.Current(), count, begin, \
                                     end, stream);                                                                 \
    }                                                                                                              \
    template <class Key> static PK_STATUS SortKeys##Descending(PK_WORKSPACE, DoubleBuffer<Key> &keys, PK_BITS) {   \
        return SortPairs##Descending(workspace, bytes, keys, keys, count, begin, end, stream);                     \
    }
    PK_SORTS(, false)
    PK_SORTS(Descending, true)
};

struct DeviceMergeSort {
    template <class Key, class Value, class Order>
    static PK_STATUS SortPairs(PK_WORKSPACE, Key *keys, Value *values, size_t count, Order order, PK_LAST) {
        PK_DO(DeviceMergeSort, detail::sort(keys, keys, values, values, count, order))
    }
    template <class Key, class Order>
    static PK_STATUS SortKeys(PK_WORKSPACE, Key *keys, size_t count, Order order, PK_LAST) {
        return SortPairs(workspace, bytes, keys, keys, count, order, stream);
    }
};

struct CachingDeviceAllocator {
    CachingDeviceAllocator(bool = false) {}
    PK_STATUS DeviceAllocate(void **memory, size_t bytes, pk::Stream * = nullptr) {
        return PK_STATUS(pk::allocate(memory, bytes, pk::Space::device));
    }
    PK_STATUS DeviceFree(void *memory) { return PK_STATUS(pk::release(memory, false)); }
};

}  // namespace PK_CUB
