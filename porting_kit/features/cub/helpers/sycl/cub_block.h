// CUB's classes for a block or a warp, on SYCL's group algorithms.

//: key_value arg_max
// CUB's pair, and the operation that keeps the one with the larger value.
template <class Key, class Value> struct key_value {
    Key key;
    Value value;
    key_value() = default;
    key_value(const Key &key, const Value &value) : key(key), value(value) {}
};
struct arg_max {
    template <class Pair> Pair operator()(const Pair &a, const Pair &b) const {
        return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
    }
};

//: arg_min
// Keeps the pair with the smaller value.
struct arg_min {
    template <class Pair> Pair operator()(const Pair &a, const Pair &b) const {
        return b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a;
    }
};

//: key_traits
#include <limits>
// As cub::Traits. Twiddled bits are in the order of their values.
template <class Type> struct key_traits {
    using UnsignedBits = std::conditional_t<sizeof(Type) == 1, unsigned char, std::conditional_t<sizeof(Type) == 2, unsigned short,
                         std::conditional_t<sizeof(Type) == 4, unsigned, unsigned long long>>>;
    static constexpr UnsignedBits HIGH_BIT = UnsignedBits(1) << (8 * sizeof(Type) - 1);
    static constexpr UnsignedBits of_positive = std::is_unsigned_v<Type> ? 0 : HIGH_BIT, of_negative = std::is_integral_v<Type> ? of_positive : ~0ull;
    static UnsignedBits TwiddleIn(UnsignedBits bits) { return bits ^ (bits & HIGH_BIT ? of_negative : of_positive); }
    static UnsignedBits TwiddleOut(UnsignedBits bits) { return bits ^ (bits & HIGH_BIT ? of_positive : of_negative); }
    static Type Max() { return std::numeric_limits<Type>::max(); }
    static Type Lowest() { return std::numeric_limits<Type>::lowest(); }
};

//: radix_order
// The order of a radix sort over some of a key's bits.
template <class Key> struct radix_order {
    bool descending;
    int begin, end;
    std::uint64_t digits(Key key) const {
        const std::uint64_t ordered = key_traits<Key>::TwiddleIn(key == Key() ? 0 : sycl::bit_cast<typename key_traits<Key>::UnsignedBits>(key));
        return end > begin ? ordered << (64 - end) >> (64 - end + begin) : 0;
    }
    bool operator()(Key a, Key b) const { return descending ? digits(b) < digits(a) : digits(a) < digits(b); }
};

//: raw_cells
// Room in local memory for values of any type.
template <class Type, int count> struct raw_cells {
    alignas(Type) char bytes[count * sizeof(Type)];
    Type &operator[](int index) { return reinterpret_cast<Type *>(bytes)[index]; }
};

//: collective block_collective warp_collective
// CUB's sums and scans. A whole group's, with one of SYCL's own operations, is a group algorithm. Any other goes
// through local memory.
template <class Type, int size, bool of_warp> class collective {
    raw_cells<Type, size> &cells;
    const int own = this_item().get_local_linear_id() % size;

    static auto group() {
        if constexpr (of_warp) return this_item().get_sub_group();
        else return this_item().get_group();
    }
    static bool is_whole() { return !of_warp || this_item().get_sub_group().get_max_local_range()[0] == size; }
    template <class Op> static constexpr bool is_built_in = std::is_arithmetic_v<Type> && sycl::has_known_identity_v<Op, Type>;

    // Gives what precedes this work-item, and the total.
    template <class Op> std::pair<Type, Type> scan(Type value, Op op, int valid) {
        if constexpr (is_built_in<Op>) if (is_whole()) {
            value = own < valid ? value : sycl::known_identity_v<Op, Type>;
            return {sycl::exclusive_scan_over_group(group(), value, op), sycl::reduce_over_group(group(), value, op)};
        }
        cells[own] = value;
        for (int step = 1; step < size; step *= 2) {
            sycl::group_barrier(group());
            if (own & step && own < valid) cells[own] = op(cells[(own & -step) - 1], cells[own]);
        }
        sycl::group_barrier(group());
        const std::pair<Type, Type> result{cells[own ? own - 1 : 0], cells[sycl::min(valid, size) - 1]};
        sycl::group_barrier(group());
        return result;
    }

    // A variable takes the total. A function is given it in the first warp, and says what comes ahead of this group.  //? cub-scans
    template <class Taker> bool told(Taker &taker, Type total, Type &ahead) {  //? cub-scans
        if constexpr (std::is_same_v<Taker, Type>) return taker = total, false;  //? cub-scans
        else return ahead = sycl::group_broadcast(group(), own < 32 ? Type(taker(total)) : total), true;  //? cub-scans
    }  //? cub-scans
//? cub-scans
    template <class Items, class Op, class... Total> void prefixes(const Items &from, Items &to, const Type *first, Op op, Total &...total) {  //? cub-scans
        constexpr int count = sizeof(Items) / sizeof(Type);  //? cub-scans
        const Type *in = (const Type *)&from;  //? cub-scans
        Type sum = in[0];  //? cub-scans
        for (int i = 1; i < count; ++i) sum = op(sum, in[i]);  //? cub-scans
        const auto [before, all] = scan(sum, op, size);  //? cub-scans
        const bool exclusive = first;  //? cub-scans
        Type ahead;  //? cub-scans
        ((first = told(total, all, ahead) ? &ahead : first), ...);  //? cub-scans
        Type running = !first ? before : own ? op(*first, before) : *first;  //? cub-scans
        for (int i = 0; i < count; ++i) {  //? cub-scans
            const Type next = first || own || i ? op(running, in[i]) : in[i];  //? cub-scans
            ((Type *)&to)[i] = exclusive ? running : next, running = next;  //? cub-scans
        }  //? cub-scans
    }  //? cub-scans
//? cub-scans
public:
    using TempStorage = raw_cells<Type, size>;
    collective(TempStorage &cells) : cells(cells) {}

    template <class Op> Type Reduce(Type value, Op op, int valid = size) {
        if constexpr (is_built_in<Op>) if (is_whole()) return sycl::reduce_over_group(group(), own < valid ? value : sycl::known_identity_v<Op, Type>, op);
        return scan(value, op, valid).second;
    }
    template <int count, class Op> Type Reduce(Type (&items)[count], Op op) {
        Type sum = items[0];
        for (int i = 1; i < count; ++i) sum = op(sum, items[i]);
        return Reduce(sum, op);
    }
    Type Sum(Type value, int valid = size) { return Reduce(value, sycl::plus<>(), valid); }
    template <int count> Type Sum(Type (&items)[count]) { return Reduce(items, sycl::plus<>()); }
    template <class Items, class Op, class... Total> void InclusiveScan(const Items &in, Items &out, Op op, Total &...total) {  //? cub-scans
        prefixes(in, out, nullptr, op, total...);  //? cub-scans
    }  //? cub-scans
    template <class Items, class Op, class... Total> void ExclusiveScan(const Items &in, Items &out, Type first, Op op, Total &...total) {  //? cub-scans
        prefixes(in, out, &first, op, total...);  //? cub-scans
    }  //? cub-scans
    template <class In, class Out, class... Total> void InclusiveSum(const In &in, Out &out, Total &...total) {  //? cub-scans
        InclusiveScan<Out>(in, out, sycl::plus<>(), total...);  //? cub-scans
    }  //? cub-scans
    template <class In, class Out, class... Total> void ExclusiveSum(const In &in, Out &out, Total &...total) {  //? cub-scans
        ExclusiveScan<Out>(in, out, Type(), sycl::plus<>(), total...);  //? cub-scans
    }  //? cub-scans
};
template <class Type, int x, int algorithm = 0, int y = 1, int z = 1> using block_collective = collective<Type, x * y * z, false>;
template <class Type, int lanes = 32> using warp_collective = collective<Type, lanes, true>;

//: tile_place
// Where a work-item's item lies in its group's tile: among its own, or one in each stripe.
template <int threads, int count> int tile_place(bool striped, int item) {
    const int own = this_item().get_local_linear_id();
    return striped ? item * threads + own : own * count + item;
}

//: block_items
// Each work-item's items, as CUB loads and stores them. The algorithm 1 is the striped one.
template <class Type, int threads, int count, int algorithm = 0> struct block_items {
    using TempStorage = char;
    block_items() {}
    block_items(TempStorage &) {}
    template <class In> void Load(In in, Type (&items)[count], int valid = threads * count) {
        for (int i = 0; i < count; ++i)
            if (const int at = tile_place<threads, count>(algorithm == 1, i); at < valid) items[i] = in[at];
    }
    template <class In, class Other> void Load(In in, Type (&items)[count], int valid, Other otherwise) {
        for (Type &each : items) each = otherwise;
        Load(in, items, valid);
    }
    template <class Out> void Store(Out out, Type (&items)[count], int valid = threads * count) {
        for (int i = 0; i < count; ++i)
            if (const int at = tile_place<threads, count>(algorithm == 1, i); at < valid) out[at] = items[i];
    }
};

//: load_striped store_striped
// A work-item has one item in each stripe.
template <int threads, class In, class Type, int count> void load_striped(int own, In in, Type (&items)[count], int valid = threads * count) {
    for (int i = 0; i < count && i * threads + own < valid; ++i) items[i] = in[i * threads + own];
}
template <int threads, class Out, class Type, int count> void store_striped(int own, Out out, Type (&items)[count], int valid = threads * count) {
    for (int i = 0; i < count && i * threads + own < valid; ++i) out[i * threads + own] = items[i];
}

//: block_exchange
// Deals a tile's items out anew, through local memory.
template <class Type, int threads, int count, bool = false> struct block_exchange {
    using TempStorage = raw_cells<Type, threads * count>;
    TempStorage &cells;
    block_exchange(TempStorage &cells) : cells(cells) {}
    void BlockedToStriped(Type *in, Type *out = nullptr) { deal(in, out ? out : in, false); }
    void StripedToBlocked(Type *in, Type *out = nullptr) { deal(in, out ? out : in, true); }
    void deal(const Type *in, Type *out, bool striped) {
        for (int i = 0; i < count; ++i) cells[tile_place<threads, count>(striped, i)] = in[i];
        sycl::group_barrier(this_item().get_group());
        for (int i = 0; i < count; ++i) out[i] = cells[tile_place<threads, count>(!striped, i)];
    }
};

//: block_neighbours
// Sets each item of a tile against the one beside it. The output may be the input.
template <class Type, int threads> class block_neighbours {
public:
    using TempStorage = raw_cells<Type, threads>;
    block_neighbours(TempStorage &cells) : cells(cells) {}
    template <int count, class Out, class Op, class... Edge> void SubtractLeft(Type (&in)[count], Out (&out)[count], Op op, Edge... edge) {
        beside(in, -1, [&](int i, Type *other) { out[i] = other ? op(in[i], *other) : in[i]; }, Type(edge)...);
    }
    template <int count, class Out, class Op, class... Edge> void SubtractRight(Type (&in)[count], Out (&out)[count], Op op, Edge... edge) {
        beside(in, 1, [&](int i, Type *other) { out[i] = other ? op(in[i], *other) : in[i]; }, Type(edge)...);
    }
    template <int count, class Flag, class Op, class... Edge> void FlagHeads(Flag (&flags)[count], Type (&in)[count], Op op, Edge... edge) {
        beside(in, -1, [&](int i, Type *other) { flags[i] = other ? op(*other, in[i]) : 1; }, Type(edge)...);
    }
    template <int count, class Flag, class Op, class... Edge> void FlagTails(Flag (&flags)[count], Type (&in)[count], Op op, Edge... edge) {
        beside(in, 1, [&](int i, Type *other) { flags[i] = other ? op(in[i], *other) : 1; }, Type(edge)...);
    }

private:
    TempStorage &cells;
    template <int count, class Visit, class... Edge> void beside(Type (&in)[count], int side, Visit visit, Edge... edge) {
        const int own = this_item().get_local_linear_id(), start = side < 0 ? count - 1 : 0;
        Type *outside = nullptr;
        ((outside = &edge), ...);
        cells[own] = in[start];
        sycl::group_barrier(this_item().get_group());
        for (int step = 0, i = start; step < count; ++step, i += side)
            visit(i, step + 1 < count ? &in[i + side] : own + side >= 0 && own + side < threads ? &cells[own + side] : outside);
    }
};

//: block_sort
// A stable sort within a work-group, which SYCL 2020 lacks. An item's place is the number of those before it.
template <class Key, int threads, int count, class Value = char, int = 4> class block_sort {
public:
    struct TempStorage {
        raw_cells<Key, threads * count> keys;
        raw_cells<Value, threads * count> values;
    };
    block_sort(TempStorage &cells) : cells(cells) {}
    template <class... Given> void Sort(Given &&...given) { sort(false, false, given...); }
    template <class... Given> void SortDescending(Given &&...given) { sort(true, false, given...); }
    template <class... Given> void SortBlockedToStriped(Given &&...given) { sort(false, true, given...); }
    template <class... Given> void SortDescendingBlockedToStriped(Given &&...given) { sort(true, true, given...); }

private:
    TempStorage &cells;
    void sort(bool down, bool striped, Key (&keys)[count], int begin = 0, int end = 8 * sizeof(Key)) { by({down, begin, end}, striped, keys); }
    void sort(bool down, bool striped, Key (&keys)[count], Value (&values)[count], int begin = 0, int end = 8 * sizeof(Key)) {
        by({down, begin, end}, striped, keys, values);
    }
    template <class... Values> void by(radix_order<Key> precedes, bool striped, Key (&keys)[count], Values (&...values)[count]) {
        const auto group = this_item().get_group();
        const int first = group.get_local_linear_id() * count;
        int places[count] = {};
        for (int i = 0; i < count; ++i) cells.keys[first + i] = keys[i];
        sycl::group_barrier(group);
        for (int i = 0; i < count; ++i)
            for (int other = 0; other < threads * count; ++other)
                places[i] += other < first + i ? !precedes(keys[i], cells.keys[other]) : precedes(cells.keys[other], keys[i]);
        sycl::group_barrier(group);
        for (int i = 0; i < count; ++i) cells.keys[places[i]] = keys[i], ((cells.values[places[i]] = values[i]), ...);
        sycl::group_barrier(group);
        for (int i = 0; i < count; ++i) {
            const int at = tile_place<threads, count>(striped, i);
            keys[i] = cells.keys[at], ((values[i] = cells.values[at]), ...);
        }
        sycl::group_barrier(group);
    }
};
