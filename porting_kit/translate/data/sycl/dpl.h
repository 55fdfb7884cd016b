// Thrust and CUB on oneDPL and SYCL's group algorithms.

//: dpl_policy
#include <oneapi/dpl/execution>
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/iterator>
#include <oneapi/dpl/numeric>
// Runs an algorithm of oneDPL's in a stream's queue.
inline auto dpl_policy(stream_t stream = nullptr) { return oneapi::dpl::execution::make_device_policy(queue_of(stream)); }

//: device_ptr
#include <iterator>
// A pointer into shared memory. As with Thrust's, the host may use it without waiting for the device first.
template <class Type> struct device_ptr {
    using value_type = std::remove_const_t<Type>;
    using difference_type = std::ptrdiff_t;
    using pointer = Type *;
    using reference = Type &;
    using iterator_category = std::random_access_iterator_tag;
    using is_passed_directly = std::true_type;
    Type *raw = nullptr;

    device_ptr() = default;
    explicit device_ptr(Type *raw) : raw(raw) {}
    template <class Other> device_ptr(device_ptr<Other> other) : raw(other.raw) {}
    Type *get() const { return raw; }
    Type &operator[](difference_type index) const {
#ifndef __SYCL_DEVICE_ONLY__
        queue_of().wait();
#endif
        return raw[index];
    }
    Type &operator*() const { return (*this)[0]; }
    device_ptr &operator+=(difference_type step) { return raw += step, *this; }
    device_ptr &operator-=(difference_type step) { return raw -= step, *this; }
    device_ptr &operator++() { return *this += 1; }
    device_ptr &operator--() { return *this -= 1; }
    device_ptr operator++(int) { return device_ptr(raw++); }
    device_ptr operator--(int) { return device_ptr(raw--); }
    device_ptr operator+(difference_type step) const { return device_ptr(raw + step); }
    device_ptr operator-(difference_type step) const { return device_ptr(raw - step); }
    friend device_ptr operator+(difference_type step, device_ptr start) { return start + step; }
    difference_type operator-(device_ptr other) const { return raw - other.raw; }
    bool operator==(device_ptr other) const { return raw == other.raw; }
    bool operator!=(device_ptr other) const { return raw != other.raw; }
    bool operator<(device_ptr other) const { return raw < other.raw; }
    bool operator>(device_ptr other) const { return raw > other.raw; }
    bool operator<=(device_ptr other) const { return raw <= other.raw; }
    bool operator>=(device_ptr other) const { return raw >= other.raw; }
};

//: device_pointer_cast
// Marks a pointer as the device's.
template <class Type> device_ptr<Type> device_pointer_cast(Type *raw) { return device_ptr<Type>(raw); }

//: raw_pointer_cast
// Gives the plain pointer, as for a kernel.
template <class Iterator> Iterator raw_pointer_cast(Iterator plain) { return plain; }
template <class Type> Type *raw_pointer_cast(device_ptr<Type> pointer) { return pointer.raw; }

//: device_malloc device_free
// In shared memory, since the host may use a device_ptr.
template <class Type> device_ptr<Type> device_malloc(size_t count) { return device_ptr<Type>(sycl::malloc_shared<Type>(count, q)); }
template <class Type> void device_free(device_ptr<Type> pointer) { queue_of().wait(), sycl::free(pointer.raw, q); }

//: make_discard_iterator
// oneDPL has the iterator, and no function to make it.
inline auto make_discard_iterator() { return oneapi::dpl::discard_iterator(); }

//: copy_across
#include <algorithm>
// A copy between the host and the device. Both see shared memory, so the host makes it.
template <class In, class Out> Out copy_across(In first, In last, Out out) {
    queue_of().wait();
    if constexpr (std::is_same_v<decltype(raw_pointer_cast(out)), Out>) return std::copy(raw_pointer_cast(first), raw_pointer_cast(last), out);
    else return Out(std::copy(raw_pointer_cast(first), raw_pointer_cast(last), out.raw));
}

//: device_vector
#include <vector>
// A vector in shared memory. Whatever the host does with its elements waits for the device.
template <class Type> class device_vector {
    using allocator = sycl::usm_allocator<Type, sycl::usm::alloc::shared>;
    using stored = std::conditional_t<std::is_same_v<Type, bool>, char, Type>;
    std::vector<stored, sycl::usm_allocator<stored, sycl::usm::alloc::shared>> items{allocator(q)};
    auto &idle() { return queue_of().wait(), items; }

public:
    using value_type = Type;
    using size_type = size_t;
    using iterator = device_ptr<Type>;
    using const_iterator = device_ptr<const Type>;

    device_vector() = default;
    explicit device_vector(size_t count, const Type &value = Type()) { items.assign(count, value); }
    device_vector(std::initializer_list<Type> values) { assign(values.begin(), values.end()); }
    template <class In, class = typename std::iterator_traits<In>::value_type> device_vector(In first, In last) { assign(first, last); }
    template <class Other, class = typename Other::value_type> device_vector(const Other &other) { *this = other; }
    device_vector(const device_vector &other) { *this = other; }
    device_vector(device_vector &&) = default;
    ~device_vector() { idle(); }
    device_vector &operator=(const device_vector &other) { return assign(other.begin(), other.end()), *this; }
    template <class Other> device_vector &operator=(const Other &other) { return assign(other.begin(), other.end()), *this; }
    template <class In> void assign(In first, In last) { idle().assign(raw_pointer_cast(first), raw_pointer_cast(last)); }

    iterator data() { return iterator((Type *)items.data()); }
    const_iterator data() const { return const_iterator((const Type *)items.data()); }
    iterator begin() { return data(); }
    iterator end() { return data() + size(); }
    const_iterator begin() const { return data(); }
    const_iterator end() const { return data() + size(); }
    const_iterator cbegin() const { return begin(); }
    const_iterator cend() const { return end(); }
    Type &operator[](size_t index) { return data()[index]; }
    const Type &operator[](size_t index) const { return data()[index]; }
    Type &front() { return data()[0]; }
    Type &back() { return end()[-1]; }
    size_t size() const { return items.size(); }
    bool empty() const { return items.empty(); }
    void resize(size_t count, const Type &value = Type()) { idle().resize(count, value); }
    void reserve(size_t count) { idle().reserve(count); }
    void push_back(const Type &value) { idle().push_back(value); }
    void erase(iterator first, iterator last) { idle().erase(items.begin() + (first - begin()), items.begin() + (last - begin())); }
    void clear() { idle().clear(); }
    void swap(device_vector &other) { items.swap(other.items); }
};

//: host_vector
#include <vector>
// A std::vector that can also be made from a vector on the device.
template <class Type> struct host_vector : std::vector<Type> {
    using std::vector<Type>::vector;
    host_vector() = default;
    template <class Other, class = typename Other::value_type> host_vector(const Other &other) { *this = other; }
    template <class Other, class = typename Other::value_type> host_vector &operator=(const Other &other) {
        this->resize(other.size());
        return copy_across(other.begin(), other.end(), this->begin()), *this;
    }
};

//: make_constant_iterator always
// The same value at every place.
template <class Type> struct always {
    Type value;
    Type operator()(std::ptrdiff_t) const { return value; }
};
template <class Type> auto make_constant_iterator(Type value) {
    return oneapi::dpl::make_transform_iterator(oneapi::dpl::counting_iterator<std::ptrdiff_t>(0), always<Type>{value});
}

//: make_counting_iterator
// oneDPL has the iterator, and no function to make it.
template <class Type> auto make_counting_iterator(Type first) { return oneapi::dpl::counting_iterator<Type>(first); }

//: value_of
// The type of an iterator's elements.
template <class Iterator> using value_of = typename std::iterator_traits<Iterator>::value_type;

//: sequence
// Fills with first, first + step, and so on.
template <class Policy, class Out, class Type = value_of<Out>> void sequence(Policy policy, Out out, Out last, Type first = 0, Type step = 1) {
    const oneapi::dpl::counting_iterator<std::ptrdiff_t> places(0);
    oneapi::dpl::transform(policy, places, places + (last - out), out, [=](std::ptrdiff_t place) { return first + step * Type(place); });
}

//: scan_before
// oneDPL's exclusive scan must be given its first value.
template <class Policy, class In, class Out, class Type = value_of<In>, class Op = std::plus<>>
Out scan_before(Policy policy, In first, In last, Out out, Type start = Type(), Op op = Op()) {
    return oneapi::dpl::exclusive_scan(policy, first, last, out, start, op);
}

//: gather scatter
// Through a permutation iterator.
template <class Policy, class Map, class In, class Out> Out gather(Policy policy, Map first, Map last, In in, Out out) {
    const auto chosen = oneapi::dpl::make_permutation_iterator(in, first);
    return oneapi::dpl::copy(policy, chosen, chosen + (last - first), out);
}
template <class Policy, class In, class Map, class Out> void scatter(Policy policy, In first, In last, Map map, Out out) {
    oneapi::dpl::copy(policy, first, last, oneapi::dpl::make_permutation_iterator(out, map));
}

//: unique_by_key
// Keeps the first pair of each run of equal keys.
template <class Policy, class Keys, class Values> std::pair<Keys, Values> unique_by_key(Policy policy, Keys first, Keys last, Values values) {
    const auto pairs = oneapi::dpl::make_zip_iterator(first, values);
    const auto same = [](auto a, auto b) { return std::get<0>(a) == std::get<0>(b); };
    const auto kept = oneapi::dpl::unique(policy, pairs, pairs + (last - first), same) - pairs;
    return {first + kept, values + kept};
}

//: unique_by_key_copy
// Copies the first pair of each run of equal keys.
template <class Policy, class Keys, class Values, class ToKeys, class ToValues>
std::pair<ToKeys, ToValues> unique_by_key_copy(Policy policy, Keys first, Keys last, Values values, ToKeys to_keys, ToValues to_values) {
    const auto pairs = oneapi::dpl::make_zip_iterator(first, values);
    const auto out = oneapi::dpl::make_zip_iterator(to_keys, to_values);
    const auto same = [](auto a, auto b) { return std::get<0>(a) == std::get<0>(b); };
    const auto kept = oneapi::dpl::unique_copy(policy, pairs, pairs + (last - first), out, same) - out;
    return {to_keys + kept, to_values + kept};
}

//: uniform_reals uniform_integers
// Thrust's distributions. The standard library's give other numbers from the same engine.
template <class Real = double> struct uniform_reals {
    Real low, high;
    uniform_reals(Real low = 0, Real high = 1) : low(low), high(high) {}
    template <class Engine> Real operator()(Engine &engine) const {
        const Real share = Real(engine() - Engine::min()) / (Real(1) + Real(Engine::max() - Engine::min()));
        return share * (high - low) + low;
    }
};
template <class Type = int> struct uniform_integers {
    Type low, high;
    uniform_integers(Type low = 0, Type high = std::numeric_limits<Type>::max()) : low(low), high(high) {}
    template <class Engine> Type operator()(Engine &engine) const { return Type(uniform_reals<>(low, high + 1.0)(engine)); }
};

//: key_value arg_max
// CUB's pair, and the operation that keeps the one with the larger value.
template <class Key, class Value> struct key_value {
    Key key;
    Value value;
};
struct arg_max {
    template <class Pair> Pair operator()(const Pair &a, const Pair &b) const {
        return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
    }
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
    template <class Op> static constexpr bool is_built_in =
        std::is_arithmetic_v<Type> && sycl::has_known_identity_v<Op, Type> && (!of_warp || size == 32);

    // Gives what precedes this work-item, and the total.
    template <class Op> std::pair<Type, Type> scan(Type value, Op op, int valid) {
        if constexpr (is_built_in<Op>) {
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

    template <class Items, class Op, class... Total> void prefixes(const Items &from, Items &to, const Type *first, Op op, Total &...total) {
        constexpr int count = sizeof(Items) / sizeof(Type);
        const Type *in = (const Type *)&from;
        Type sum = in[0];
        for (int i = 1; i < count; ++i) sum = op(sum, in[i]);
        const auto [before, all] = scan(sum, op, size);
        ((total = all), ...);
        Type running = !first ? before : own ? op(*first, before) : *first;
        for (int i = 0; i < count; ++i) {
            const Type next = first || own || i ? op(running, in[i]) : in[i];
            ((Type *)&to)[i] = first ? running : next, running = next;
        }
    }

public:
    using TempStorage = raw_cells<Type, size>;
    collective(TempStorage &cells) : cells(cells) {}

    template <class Op> Type Reduce(Type value, Op op, int valid = size) {
        if constexpr (is_built_in<Op>) return sycl::reduce_over_group(group(), own < valid ? value : sycl::known_identity_v<Op, Type>, op);
        else return scan(value, op, valid).second;
    }
    template <int count, class Op> Type Reduce(Type (&items)[count], Op op) {
        Type sum = items[0];
        for (int i = 1; i < count; ++i) sum = op(sum, items[i]);
        return Reduce(sum, op);
    }
    Type Sum(Type value, int valid = size) { return Reduce(value, sycl::plus<>(), valid); }
    template <int count> Type Sum(Type (&items)[count]) { return Reduce(items, sycl::plus<>()); }
    template <class Items, class Op, class... Total> void InclusiveScan(const Items &in, Items &out, Op op, Total &...total) {
        prefixes(in, out, nullptr, op, total...);
    }
    template <class Items, class Op, class... Total> void ExclusiveScan(const Items &in, Items &out, Type first, Op op, Total &...total) {
        prefixes(in, out, &first, op, total...);
    }
    template <class In, class Out, class... Total> void InclusiveSum(const In &in, Out &out, Total &...total) {
        InclusiveScan<Out>(in, out, sycl::plus<>(), total...);
    }
    template <class In, class Out, class... Total> void ExclusiveSum(const In &in, Out &out, Total &...total) {
        ExclusiveScan<Out>(in, out, Type(), sycl::plus<>(), total...);
    }
};
template <class Type, int x, int algorithm = 0, int y = 1, int z = 1> using block_collective = collective<Type, x * y * z, false>;
template <class Type, int lanes = 32> using warp_collective = collective<Type, lanes, true>;

//: block_items
// Each work-item's neighbouring items, as CUB loads and stores them.
template <class Type, int threads, int count, int algorithm = 0> struct block_items {
    using TempStorage = char;
    const int first = this_item().get_local_linear_id() * count;
    block_items(TempStorage &) {}
    template <class In> void Load(In in, Type (&items)[count], int valid = threads * count) {
        for (int i = 0; i < count && first + i < valid; ++i) items[i] = in[first + i];
    }
    template <class In, class Other> void Load(In in, Type (&items)[count], int valid, Other otherwise) {
        for (Type &each : items) each = otherwise;
        Load(in, items, valid);
    }
    template <class Out> void Store(Out out, Type (&items)[count], int valid = threads * count) {
        for (int i = 0; i < count && first + i < valid; ++i) out[first + i] = items[i];
    }
};

//: block_sort
// A stable sort within a work-group, which SYCL 2020 lacks. An item's place is the number of those before it.
template <class Key, int threads, int count, class Value = char> class block_sort {
public:
    struct TempStorage {
        raw_cells<Key, threads * count> keys;
        raw_cells<Value, threads * count> values;
    };
    block_sort(TempStorage &cells) : cells(cells) {}
    template <class... Values> void Sort(Key (&keys)[count], Values (&...values)[count]) { by(std::less<>(), keys, values...); }
    template <class... Values> void SortDescending(Key (&keys)[count], Values (&...values)[count]) { by(std::greater<>(), keys, values...); }

private:
    TempStorage &cells;
    template <class Order, class... Values> void by(Order precedes, Key (&keys)[count], Values (&...values)[count]) {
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
        for (int i = 0; i < count; ++i) keys[i] = cells.keys[first + i], ((values[i] = cells.values[first + i]), ...);
        sycl::group_barrier(group);
    }
};

//: unless_asked
// CUB is called twice, first to learn the size of its workspace. oneDPL finds its own.
template <class Work> sycl_status unless_asked(void *workspace, size_t &bytes, Work work) {
    return workspace ? work() : void(bytes = 256), sycl_success;
}

//: device_reduce
// As cub::DeviceReduce, which leaves its result on the device.
struct device_reduce {
    template <class In, class Out, class Op, class Type>
    static sycl_status Reduce(void *room, size_t &bytes, In in, Out out, size_t count, Op op, Type first, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] {
            oneapi::dpl::fill_n(dpl_policy(stream), out, 1, oneapi::dpl::reduce(dpl_policy(stream), in, in + count, first, op));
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
};

//: device_scan
// As cub::DeviceScan.
struct device_scan {
    template <class In, class Out, class Op>
    static sycl_status InclusiveScan(void *room, size_t &bytes, In in, Out out, Op op, size_t count, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] { oneapi::dpl::inclusive_scan(dpl_policy(stream), in, in + count, out, op); });
    }
    template <class In, class Out, class Op, class Type>
    static sycl_status ExclusiveScan(void *room, size_t &bytes, In in, Out out, Op op, Type first, size_t count, stream_t stream = nullptr) {
        return unless_asked(room, bytes, [&] { oneapi::dpl::exclusive_scan(dpl_policy(stream), in, in + count, out, first, op); });
    }
    template <class In, class Out> static sycl_status InclusiveSum(void *room, size_t &bytes, In in, Out out, size_t count, stream_t stream = nullptr) {
        return InclusiveScan(room, bytes, in, out, std::plus<>(), count, stream);
    }
    template <class In, class Out> static sycl_status ExclusiveSum(void *room, size_t &bytes, In in, Out out, size_t count, stream_t stream = nullptr) {
        return ExclusiveScan(room, bytes, in, out, std::plus<>(), value_of<In>(), count, stream);
    }
};

//: device_sort
// As cub::DeviceRadixSort, which leaves its input as it is.
struct device_sort {
    template <class Key, class Order = std::less<Key>>
    static sycl_status SortKeys(void *room, size_t &bytes, const Key *in, Key *out, size_t count, Order order = {}) {
        return unless_asked(room, bytes, [&] { q.copy(in, out, count), oneapi::dpl::stable_sort(dpl_policy(), out, out + count, order); });
    }
    template <class Key, class Value, class Order = std::less<Key>>
    static sycl_status SortPairs(void *room, size_t &bytes, const Key *in, Key *out, const Value *values_in, Value *values, size_t count, Order order = {}) {
        return unless_asked(room, bytes, [&] {
            q.copy(in, out, count), q.copy(values_in, values, count);
            oneapi::dpl::stable_sort_by_key(dpl_policy(), out, out + count, values, order);
        });
    }
    template <class... Given> static sycl_status SortKeysDescending(Given &&...given) { return SortKeys(given..., std::greater<>()); }
    template <class... Given> static sycl_status SortPairsDescending(Given &&...given) { return SortPairs(given..., std::greater<>()); }
};
