// The commonest of CUB and hipCUB, in the namespace PK_CUB. CUB itself is written in PTX.
#pragma once

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <vector>

#include "pk/library.h"

namespace PK_CUB {

struct Sum {
    template <class A, class B> __host__ __device__ auto operator()(const A &a, const B &b) const { return a + b; }
};
struct Max {
    template <class T> __host__ __device__ T operator()(const T &a, const T &b) const { return a < b ? b : a; }
};
struct Min {
    template <class T> __host__ __device__ T operator()(const T &a, const T &b) const { return b < a ? b : a; }
};
template <class Key, class Value> struct KeyValuePair {
    Key key;
    Value value;
};
struct ArgMax {
    template <class Pair> __host__ __device__ Pair operator()(const Pair &a, const Pair &b) const {
        return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
    }
};
struct NullType {};
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockLoadAlgorithm { BLOCK_LOAD_DIRECT, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE };
enum BlockStoreAlgorithm { BLOCK_STORE_DIRECT, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE };

namespace detail {

__device__ inline int rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

// Raw, since a variable in shared memory may have no constructor.
template <class T, int count> struct Cells {
    alignas(T) char bytes[count * sizeof(T)];
    __device__ T &operator[](int index) { return reinterpret_cast<T *>(bytes)[index]; }
};

// Scans, and so also sums, over a block or over a part of a warp. A size of 0 is the warp's own.
template <class T, int size, bool of_warp> class Collective {
public:
    using TempStorage = Cells<T, size ? size : 64>;
    __device__ Collective(TempStorage &cells) : cells_(cells) {}

    template <class Op> __device__ T Reduce(T value, Op op, int valid = count()) { return scan(value, op, valid).total; }
    template <int n, class Op> __device__ T Reduce(T (&items)[n], Op op) { return Reduce(fold(items, op), op); }
    __device__ T Sum(T value, int valid = count()) { return Reduce(value, plus, valid); }
    template <int n> __device__ T Sum(T (&items)[n]) { return Reduce(items, plus); }

    template <class Value, class Op, class... Total> __device__ void InclusiveScan(const Value &in, Value &out, Op op, Total &...total) {
        prefixes(items(in), items(out), sizeof(Value) / sizeof(T), nullptr, op, total...);
    }
    template <class Value, class Op, class... Total>
    __device__ void ExclusiveScan(const Value &in, Value &out, T first, Op op, Total &...total) {
        prefixes(items(in), items(out), sizeof(Value) / sizeof(T), &first, op, total...);
    }
    template <class In, class Out, class... Total> __device__ void InclusiveSum(const In &in, Out &out, Total &...total) {
        InclusiveScan<Out>(in, out, plus, total...);
    }
    template <class In, class Out, class... Total> __device__ void ExclusiveSum(const In &in, Out &out, Total &...total) {
        ExclusiveScan<Out>(in, out, T(), plus, total...);
    }

private:
    struct Scanned {
        T before, total;
    };
    static constexpr PK_CUB::Sum plus{};
    TempStorage &cells_;

    __device__ static int count() { return size ? size : warpSize; }
    __device__ static int own() { return rank() % count(); }
    __device__ static void wait() {
        if constexpr (of_warp) pk_meet_active(0, pk::as_barrier);
        else __syncthreads();
    }
    template <class Value> __device__ static T *items(const Value &value) { return (T *)&value; }
    template <int n, class Op> __device__ static T fold(T (&items)[n], Op op) {
        T result = items[0];
        for (int i = 1; i < n; ++i) result = op(result, items[i]);
        return result;
    }

    // In a tree, as on a GPU, so that a sum of floats rounds about as little.
    template <class Op> __device__ Scanned scan(T value, Op op, int valid) {
        cells_[own()] = value;
        for (int step = 1; step < count(); step *= 2) {
            wait();
            if (own() & step && own() < valid) cells_[own()] = op(cells_[(own() & -step) - 1], cells_[own()]);
        }
        wait();
        const Scanned result{cells_[own() ? own() - 1 : 0], cells_[(valid < count() ? valid : count()) - 1]};
        wait();
        return result;
    }

    template <class Op, class... Total> __device__ void prefixes(const T *in, T *out, int n, const T *first, Op op, Total &...total) {
        T sum = in[0];
        for (int i = 1; i < n; ++i) sum = op(sum, in[i]);
        const Scanned scanned = scan(sum, op, count());
        ((total = scanned.total), ...);
        T running = !first ? scanned.before : own() ? op(*first, scanned.before) : *first;
        for (int i = 0; i < n; ++i) {
            const T next = first || own() || i ? op(running, in[i]) : in[i];
            out[i] = first ? running : next, running = next;
        }
    }
};

template <class Key> __host__ __device__ bool precedes(Key a, Key b, bool descending) { return descending ? b < a : a < b; }

// The first call of a pair only asks for the workspace's size.
template <class Work> PK_STATUS on_device(const char *name, void *workspace, size_t &bytes, pk::Stream *stream, Work work) {
    if (!workspace) return bytes = 256, PK_STATUS();
    const pk::LibraryCall call(name, stream, true);
    pk::note_type(workspace, "workspace");
    return work(), PK_STATUS();
}

}  // namespace detail

template <class T, int x, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int y = 1, int z = 1>
using BlockReduce = detail::Collective<T, x * y * z, false>;
template <class T, int x, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int y = 1, int z = 1>
using BlockScan = detail::Collective<T, x * y * z, false>;
template <class T, int lanes = PK_CUB_LANES> using WarpReduce = detail::Collective<T, lanes, true>;
template <class T, int lanes = PK_CUB_LANES> using WarpScan = detail::Collective<T, lanes, true>;

template <class T, int threads, int n, int = 0> struct BlockLoad {
    using TempStorage = char;
    __device__ BlockLoad(TempStorage &) {}
    template <class In> __device__ void Load(In in, T (&items)[n], int valid = threads * n) {
        for (int i = 0, at = detail::rank() * n; i < n && at < valid; ++i) items[i] = in[at++];
    }
    template <class In, class Other> __device__ void Load(In in, T (&items)[n], int valid, Other otherwise) {
        for (T &item : items) item = otherwise;
        Load(in, items, valid);
    }
};
template <class T, int threads, int n, int = 0> struct BlockStore {
    using TempStorage = char;
    __device__ BlockStore(TempStorage &) {}
    template <class Out> __device__ void Store(Out out, T (&items)[n], int valid = threads * n) {
        for (int i = 0, at = detail::rank() * n; i < n && at < valid; ++i) out[at++] = items[i];
    }
};

template <class Key, int threads, int n, class Value = NullType> class BlockRadixSort {
public:
    struct TempStorage {
        detail::Cells<Key, threads * n> keys;
        detail::Cells<Value, threads * n> values;
    };
    __device__ BlockRadixSort(TempStorage &cells) : cells_(cells) {}
    template <class... Values> __device__ void Sort(Key (&keys)[n], Values (&...values)[n]) { sort(false, keys, values...); }
    template <class... Values> __device__ void SortDescending(Key (&keys)[n], Values (&...values)[n]) { sort(true, keys, values...); }

private:
    TempStorage &cells_;

    // An item's place is the number of those that come before it.
    template <class... Values> __device__ void sort(bool descending, Key (&keys)[n], Values (&...values)[n]) {
        const int first = detail::rank() * n;
        int places[n] = {};
        for (int i = 0; i < n; ++i) cells_.keys[first + i] = keys[i];
        __syncthreads();
        for (int i = 0; i < n; ++i)
            for (int other = 0; other < threads * n; ++other)
                places[i] += other < first + i ? !detail::precedes(keys[i], cells_.keys[other], descending)
                                               : detail::precedes(cells_.keys[other], keys[i], descending);
        __syncthreads();
        for (int i = 0; i < n; ++i) cells_.keys[places[i]] = keys[i], ((cells_.values[places[i]] = values[i]), ...);
        __syncthreads();
        for (int i = 0; i < n; ++i) keys[i] = cells_.keys[first + i], ((values[i] = cells_.values[first + i]), ...);
        __syncthreads();
    }
};

#define PK_WORKSPACE void *workspace, size_t &bytes
#define PK_COUNT size_t count, pk::Stream *stream = nullptr
#define PK_VALUE(Iterator) typename std::iterator_traits<Iterator>::value_type

struct DeviceReduce {
    template <class In, class Out, class Op, class T>
    static PK_STATUS Reduce(PK_WORKSPACE, In in, Out out, size_t count, Op op, T first, pk::Stream *stream = nullptr) {
        return detail::on_device("cub::DeviceReduce", workspace, bytes, stream, [&] { *out = count ? op(first, tree<T>(in, count, op)) : first; });
    }
    template <class In, class Out> static PK_STATUS Sum(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        return Reduce(workspace, bytes, in, out, count, PK_CUB::Sum(), PK_VALUE(Out)(), stream);
    }
    template <class In, class Out> static PK_STATUS Min(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        return Reduce(workspace, bytes, in, out, count, PK_CUB::Min(), std::numeric_limits<PK_VALUE(In)>::max(), stream);
    }
    template <class In, class Out> static PK_STATUS Max(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        return Reduce(workspace, bytes, in, out, count, PK_CUB::Max(), std::numeric_limits<PK_VALUE(In)>::lowest(), stream);
    }

private:
    template <class T, class In, class Op> static T tree(In in, size_t count, Op op) {
        return count == 1 ? T(*in) : op(tree<T>(in, count / 2, op), tree<T>(in + count / 2, count - count / 2, op));
    }
};

struct DeviceScan {
    template <class In, class Out, class Op> static PK_STATUS InclusiveScan(PK_WORKSPACE, In in, Out out, Op op, PK_COUNT) {
        return detail::on_device("cub::DeviceScan", workspace, bytes, stream, [&] { std::inclusive_scan(in, in + count, out, op); });
    }
    template <class In, class Out, class Op, class T> static PK_STATUS ExclusiveScan(PK_WORKSPACE, In in, Out out, Op op, T first, PK_COUNT) {
        return detail::on_device("cub::DeviceScan", workspace, bytes, stream, [&] { std::exclusive_scan(in, in + count, out, first, op); });
    }
    template <class In, class Out> static PK_STATUS InclusiveSum(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        return InclusiveScan(workspace, bytes, in, out, Sum(), count, stream);
    }
    template <class In, class Out> static PK_STATUS ExclusiveSum(PK_WORKSPACE, In in, Out out, PK_COUNT) {
        return ExclusiveScan(workspace, bytes, in, out, Sum(), PK_VALUE(In)(), count, stream);
    }
};

// On whole keys only.
struct DeviceRadixSort {
#define PK_SORTS(Descending, descending)                                                                                    \
    template <class Key, class Value>                                                                                       \
    static PK_STATUS SortPairs##Descending(PK_WORKSPACE, const Key *in, Key *out, const Value *values_in, Value *values_out, size_t count) { \
        return detail::on_device("cub::DeviceRadixSort", workspace, bytes, nullptr, [&] { sort(in, out, values_in, values_out, count, descending); }); \
    }                                                                                                                       \
    template <class Key> static PK_STATUS SortKeys##Descending(PK_WORKSPACE, const Key *in, Key *out, size_t count) {       \
        return SortPairs##Descending(workspace, bytes, in, out, in, out, count);                                            \
    }
    PK_SORTS(, false)
    PK_SORTS(Descending, true)

private:
    template <class Key, class Value> static void sort(const Key *in, Key *out, const Value *values_in, Value *values_out, size_t count, bool descending) {
        std::vector<size_t> order(count);
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return detail::precedes(in[a], in[b], descending); });
        for (size_t i = 0; i < count; ++i) out[i] = in[order[i]], values_out[i] = values_in[order[i]];
    }
};

}  // namespace PK_CUB
