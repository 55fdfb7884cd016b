// What the threads of a block or a warp do together. Part of cub.h.
#pragma once

namespace PK_CUB {

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockLoadAlgorithm {
    BLOCK_LOAD_DIRECT,
    BLOCK_LOAD_STRIPED,
    BLOCK_LOAD_VECTORIZE,
    BLOCK_LOAD_TRANSPOSE,
    BLOCK_LOAD_WARP_TRANSPOSE
};
enum BlockStoreAlgorithm {
    BLOCK_STORE_DIRECT,
    BLOCK_STORE_STRIPED,
    BLOCK_STORE_VECTORIZE,
    BLOCK_STORE_TRANSPOSE,
    BLOCK_STORE_WARP_TRANSPOSE
};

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

    template <class Op> __device__ T Reduce(T value, Op op, int valid = count()) {
        return scan(value, op, valid).total;
    }
    template <int n, class Op> __device__ T Reduce(T (&items)[n], Op op) { return Reduce(fold(items, op), op); }
    __device__ T Sum(T value, int valid = count()) { return Reduce(value, plus, valid); }
    template <int n> __device__ T Sum(T (&items)[n]) { return Reduce(items, plus); }

    template <class Value, class Op, class... Total>
    __device__ void InclusiveScan(const Value &in, Value &out, Op op, Total &...total) {
        prefixes(items(in), items(out), sizeof(Value) / sizeof(T), nullptr, op, total...);
    }
    template <class Value, class Op, class... Total>
    __device__ void ExclusiveScan(const Value &in, Value &out, T first, Op op, Total &...total) {
        prefixes(items(in), items(out), sizeof(Value) / sizeof(T), &first, op, total...);
    }
    template <class In, class Out, class... Total>
    __device__ void InclusiveSum(const In &in, Out &out, Total &...total) {
        InclusiveScan<Out>(in, out, plus, total...);
    }
    template <class In, class Out, class... Total>
    __device__ void ExclusiveSum(const In &in, Out &out, Total &...total) {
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
        if constexpr (of_warp)
            pk_meet_active(0, pk::as_barrier);
        else
            __syncthreads();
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

    template <class Op, class... Total>
    __device__ void prefixes(const T *in, T *out, int n, const T *first, Op op, Total &...total) {
        T sum = in[0];
        for (int i = 1; i < n; ++i) sum = op(sum, in[i]);
        const Scanned scanned = scan(sum, op, count());
        const bool exclusive = first;
        T ahead;
        ((first = told(total, scanned.total, ahead) ? &ahead : first), ...);
        T running = !first ? scanned.before : own() ? op(*first, scanned.before) : *first;
        for (int i = 0; i < n; ++i) {
            const T next = first || own() || i ? op(running, in[i]) : in[i];
            out[i] = exclusive ? running : next, running = next;
        }
    }

    // A variable takes the total. A function is given it in the first warp, and says what comes ahead of this block.
    template <class Taker> __device__ bool told(Taker &taker, T total, T &ahead) {
        if constexpr (std::is_same_v<Taker, T>)
            return taker = total, false;
        else {
            if (own() < warpSize) ahead = taker(total);
            if (own() == 0) cells_[0] = ahead;
            return wait(), ahead = cells_[0], wait(), true;
        }
    }
};

}  // namespace detail

template <class T, int x, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int y = 1, int z = 1>
using BlockReduce = detail::Collective<T, x * y * z, false>;
template <class T, int x, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int y = 1, int z = 1>
using BlockScan = detail::Collective<T, x * y * z, false>;
template <class T, int lanes = PK_CUB_LANES> using WarpReduce = detail::Collective<T, lanes, true>;
template <class T, int lanes = PK_CUB_LANES> using WarpScan = detail::Collective<T, lanes, true>;

namespace detail {

// Where a thread's item lies in its block's tile.
template <int threads, int n> __device__ int place(bool striped, int item) {
    return striped ? item * threads + rank() : rank() * n + item;
}

}  // namespace detail

template <class T, int threads, int n, int algorithm = 0> struct BlockLoad {
    using TempStorage = char;
    __device__ BlockLoad() {}
    __device__ BlockLoad(TempStorage &) {}
    template <class In> __device__ void Load(In in, T (&items)[n], int valid = threads * n) {
        for (int i = 0; i < n; ++i)
            if (const int at = detail::place<threads, n>(algorithm == BLOCK_LOAD_STRIPED, i); at < valid)
                items[i] = in[at];
    }
    template <class In, class Other> __device__ void Load(In in, T (&items)[n], int valid, Other otherwise) {
        for (T &item : items) item = otherwise;
        Load(in, items, valid);
    }
};
template <class T, int threads, int n, int algorithm = 0> struct BlockStore {
    using TempStorage = char;
    __device__ BlockStore() {}
    __device__ BlockStore(TempStorage &) {}
    template <class Out> __device__ void Store(Out out, T (&items)[n], int valid = threads * n) {
        for (int i = 0; i < n; ++i)
            if (const int at = detail::place<threads, n>(algorithm == BLOCK_STORE_STRIPED, i); at < valid)
                out[at] = items[i];
    }
};

template <int threads, class In, class T, int n>
__device__ void LoadDirectStriped(int thread, In in, T (&items)[n], int valid = threads * n) {
    for (int i = 0; i < n && i * threads + thread < valid; ++i) items[i] = in[i * threads + thread];
}
template <int threads, class Out, class T, int n>
__device__ void StoreDirectStriped(int thread, Out out, T (&items)[n], int valid = threads * n) {
    for (int i = 0; i < n && i * threads + thread < valid; ++i) out[i * threads + thread] = items[i];
}

template <class T, int threads, int n, bool = false> class BlockExchange {
public:
    using TempStorage = detail::Cells<T, threads * n>;
    __device__ BlockExchange(TempStorage &cells) : cells_(cells) {}
    __device__ void BlockedToStriped(const T *in, T *out = nullptr) { move(in, out, false); }
    __device__ void StripedToBlocked(const T *in, T *out = nullptr) { move(in, out, true); }

private:
    TempStorage &cells_;
    __device__ void move(const T *in, T *out, bool striped) {
        for (int i = 0; i < n; ++i) cells_[detail::place<threads, n>(striped, i)] = in[i];
        __syncthreads();
        for (int i = 0; i < n; ++i)
            (out ? out : const_cast<T *>(in))[i] = cells_[detail::place<threads, n>(!striped, i)];
    }
};

// It is also BlockDiscontinuity.
template <class T, int threads> class BlockAdjacentDifference {
public:
    using TempStorage = detail::Cells<T, threads>;
    __device__ BlockAdjacentDifference(TempStorage &cells) : cells_(cells) {}

    template <int n, class Out, class Op, class... Edge>
    __device__ void SubtractLeft(T (&in)[n], Out (&out)[n], Op op, Edge... edge) {
        beside(in, -1, [&](int i, T *other) { out[i] = other ? op(in[i], *other) : in[i]; }, T(edge)...);
    }
    template <int n, class Out, class Op, class... Edge>
    __device__ void SubtractRight(T (&in)[n], Out (&out)[n], Op op, Edge... edge) {
        beside(in, 1, [&](int i, T *other) { out[i] = other ? op(in[i], *other) : in[i]; }, T(edge)...);
    }
    template <int n, class Flag, class Op, class... Edge>
    __device__ void FlagHeads(Flag (&flags)[n], T (&in)[n], Op op, Edge... edge) {
        beside(in, -1, [&](int i, T *other) { flags[i] = other ? op(*other, in[i]) : 1; }, T(edge)...);
    }
    template <int n, class Flag, class Op, class... Edge>
    __device__ void FlagTails(Flag (&flags)[n], T (&in)[n], Op op, Edge... edge) {
        beside(in, 1, [&](int i, T *other) { flags[i] = other ? op(in[i], *other) : 1; }, T(edge)...);
    }

private:
    TempStorage &cells_;

    // An item is visited ahead of its neighbour, so `in` may be the output too.
    template <int n, class Visit, class... Edge>
    __device__ void beside(T (&in)[n], int side, Visit visit, Edge... edge) {
        const int neighbour = detail::rank() + side, start = side < 0 ? n - 1 : 0;
        T *outside = nullptr;
        ((outside = &edge), ...);
        cells_[detail::rank()] = in[start];
        __syncthreads();
        for (int step = 0, i = start; step < n; ++step, i += side)
            visit(i, step + 1 < n                            ? &in[i + side]
                     : neighbour >= 0 && neighbour < threads ? &cells_[neighbour]
                                                             : outside);
    }
};
template <class T, int threads> using BlockDiscontinuity = BlockAdjacentDifference<T, threads>;

template <class Key, int threads, int n, class Value = NullType, int = 4> class BlockRadixSort {
public:
    struct TempStorage {
        detail::Cells<Key, threads * n> keys;
        detail::Cells<Value, threads * n> values;
    };
    __device__ BlockRadixSort(TempStorage &cells) : cells_(cells) {}
#define PK_BLOCK_SORT(name, descending, striped)                                                       \
    __device__ void name(Key(&keys)[n], int begin = 0, int end = 8 * sizeof(Key)) {                    \
        sort({descending, begin, end}, striped, keys);                                                 \
    }                                                                                                  \
    __device__ void name(Key(&keys)[n], Value(&values)[n], int begin = 0, int end = 8 * sizeof(Key)) { \
        sort({descending, begin, end}, striped, keys, values);                                         \
    }
    PK_BLOCK_SORT(Sort, false, false)
    PK_BLOCK_SORT(SortDescending, true, false)
    PK_BLOCK_SORT(SortBlockedToStriped, false, true)
    PK_BLOCK_SORT(SortDescendingBlockedToStriped, true, true)

private:
    TempStorage &cells_;

    // An item's place is the number of those that come before it.
    template <class... Values>
    __device__ void sort(detail::ByBits<Key> precedes, bool striped, Key (&keys)[n], Values (&...values)[n]) {
        const int first = detail::rank() * n;
        int places[n] = {};
        for (int i = 0; i < n; ++i) cells_.keys[first + i] = keys[i];
        __syncthreads();
        for (int i = 0; i < n; ++i)
            for (int other = 0; other < threads * n; ++other)
                places[i] +=
                    other < first + i ? !precedes(keys[i], cells_.keys[other]) : precedes(cells_.keys[other], keys[i]);
        __syncthreads();
        for (int i = 0; i < n; ++i) cells_.keys[places[i]] = keys[i], ((cells_.values[places[i]] = values[i]), ...);
        __syncthreads();
        for (int i = 0; i < n; ++i) {
            const int at = detail::place<threads, n>(striped, i);
            keys[i] = cells_.keys[at], ((values[i] = cells_.values[at]), ...);
        }
        __syncthreads();
    }
};

}  // namespace PK_CUB
