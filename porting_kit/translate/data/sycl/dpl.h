// Thrust on oneDPL.

//: dpl_policy
#include <oneapi/dpl/execution>
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/iterator>
#include <oneapi/dpl/numeric>
// Runs an algorithm of oneDPL's in a stream's queue.
inline auto dpl_policy(stream_t stream = nullptr) { return oneapi::dpl::execution::make_device_policy(queue_of(stream)); }

//: by_steps
#include <iterator>
// The arithmetic of an iterator whose place is its member `raw`. oneDPL hands it to a kernel as it is.
template <class Self, class Type, class Reference> struct by_steps {
    using value_type = std::remove_const_t<Type>;
    using difference_type = std::ptrdiff_t;
    using pointer = Type *;
    using reference = Reference;
    using iterator_category = std::random_access_iterator_tag;
    using is_passed_directly = std::true_type;

    Reference operator*() const { return static_cast<const Self &>(*this)[0]; }
    friend Self &operator+=(Self &self, difference_type step) { return self.raw += step, self; }
    friend Self &operator-=(Self &self, difference_type step) { return self += -step; }
    friend Self &operator++(Self &self) { return self += 1; }
    friend Self &operator--(Self &self) { return self -= 1; }
    friend Self operator++(Self &self, int) { return ++self - 1; }
    friend Self operator--(Self &self, int) { return --self + 1; }
    friend Self operator+(Self start, difference_type step) { return start += step; }
    friend Self operator+(difference_type step, Self start) { return start += step; }
    friend Self operator-(Self start, difference_type step) { return start -= step; }
    friend difference_type operator-(Self a, Self b) { return a.raw - b.raw; }
    friend bool operator==(Self a, Self b) { return a.raw == b.raw; }
    friend bool operator!=(Self a, Self b) { return a.raw != b.raw; }
    friend bool operator<(Self a, Self b) { return a.raw < b.raw; }
    friend bool operator>(Self a, Self b) { return a.raw > b.raw; }
    friend bool operator<=(Self a, Self b) { return a.raw <= b.raw; }
    friend bool operator>=(Self a, Self b) { return a.raw >= b.raw; }
};

//: device_ptr
// A pointer into shared memory. As with Thrust's, the host may use it without waiting for the device first.
template <class Type> struct device_ptr : by_steps<device_ptr<Type>, Type, Type &> {
    Type *raw = nullptr;
    device_ptr() = default;
    device_ptr(Type *raw) : raw(raw) {}  // as from `&vector[i]`
    template <class Other, class = std::enable_if_t<std::is_convertible_v<Other *, Type *>>> device_ptr(device_ptr<Other> other) : raw(other.raw) {}
    Type *get() const { return raw; }
    Type &operator[](std::ptrdiff_t index) const {
#ifndef __SYCL_DEVICE_ONLY__
        queue_of().wait();
#endif
        return raw[index];
    }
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
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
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
    device_vector &operator=(device_vector &&other) { return idle().swap(other.items), other.clear(), *this; }
    template <class Other> device_vector &operator=(const Other &other) { return assign(other.begin(), other.end()), *this; }
    template <class A, class B> void assign(A first, B last) { idle().assign(raw_pointer_cast(first), raw_pointer_cast(last)); }
    template <class Other> bool operator==(const Other &other) const { return size() == other.size() && std::equal(begin(), end(), other.begin()); }
    template <class Other> bool operator!=(const Other &other) const { return !(*this == other); }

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
    const Type &front() const { return data()[0]; }
    const Type &back() const { return end()[-1]; }
    auto rbegin() { return std::make_reverse_iterator(end()); }
    auto rend() { return std::make_reverse_iterator(begin()); }
    size_t size() const { return items.size(); }
    bool empty() const { return items.empty(); }
    void resize(size_t count, const Type &value = Type()) { idle().resize(count, value); }
    void reserve(size_t count) { idle().reserve(count); }
    void push_back(const Type &value) { idle().push_back(value); }
    iterator erase(iterator first, iterator last) { return idle().erase(items.begin() + (first - begin()), items.begin() + (last - begin())), first; }
    iterator erase(iterator at) { return erase(at, at + 1); }
    template <class... Given> iterator insert(iterator at, Given... given) {
        const std::ptrdiff_t place = at - begin();
        return idle().insert(items.begin() + place, raw_pointer_cast(given)...), begin() + place;
    }
    void pop_back() { idle().pop_back(); }
    void shrink_to_fit() { idle().shrink_to_fit(); }
    size_t capacity() const { return items.capacity(); }
    void clear() { idle().clear(); }
    void swap(device_vector &other) { items.swap(other.items); }
};

//: host_vector
#include <vector>
// A std::vector that can also be made from a vector on the device.
template <class Type, class Allocator = std::allocator<Type>> struct host_vector : std::vector<Type, Allocator> {
    using std::vector<Type, Allocator>::vector;
    host_vector() = default;
    template <class Other, class = typename Other::value_type> host_vector(const Other &other) { *this = other; }
    template <class Other, class = typename Other::value_type> host_vector &operator=(const Other &other) {
        this->resize(other.size());
        return copy_across(other.begin(), other.end(), this->begin()), *this;
    }
    template <class Other> bool operator==(const Other &other) const { return std::equal(this->begin(), this->end(), other.begin(), other.end()); }
    template <class Other> bool operator!=(const Other &other) const { return !(*this == other); }
};

//: constant_iterator make_constant_iterator
// The same value at every place.
template <class Type, class Index = void> struct constant_iterator : by_steps<constant_iterator<Type, Index>, Type, Type> {
    Type value;
    std::ptrdiff_t raw = 0;
    explicit constant_iterator(Type value = Type()) : value(value) {}
    Type operator[](std::ptrdiff_t) const { return value; }
};
template <class Type> constant_iterator<Type> make_constant_iterator(Type value) { return constant_iterator<Type>(value); }

//: make_counting_iterator
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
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

//: copy_where
// Thrust's copy_if with a stencil, which is tested in place of the values.
template <class Policy, class In, class Stencil, class Out, class Test> Out copy_where(Policy policy, In first, In last, Stencil stencil, Out out, Test test) {
    const auto pairs = oneapi::dpl::make_zip_iterator(first, stencil);
    const auto to = oneapi::dpl::make_zip_iterator(out, oneapi::dpl::discard_iterator());
    return out + (oneapi::dpl::copy_if(policy, pairs, pairs + (last - first), to, [=](auto pair) { return bool(test(std::get<1>(pair))); }) - to);
}

//: scatter_if
// Scatters the values whose stencil passes the test.
template <class Policy, class In, class Map, class Stencil, class Out, class Test = oneapi::dpl::identity>
void scatter_if(Policy policy, In first, In last, Map map, Stencil stencil, Out out, Test test = {}) {
    const auto all = oneapi::dpl::make_zip_iterator(first, stencil, oneapi::dpl::make_permutation_iterator(out, map));
    oneapi::dpl::for_each(policy, all, all + (last - first), [=](auto each) {
        if (test(std::get<1>(each))) std::get<2>(each) = std::get<0>(each);
    });
}

//: tabulate
// Fills each place with a function of its index.
template <class Policy, class Out, class Op> void tabulate(Policy policy, Out out, Out last, Op op) {
    const oneapi::dpl::counting_iterator<std::ptrdiff_t> places(0);
    oneapi::dpl::transform(policy, places, places + (last - out), out, op);
}

//: unary_function binary_function
// The base of an older functor, which only names its types.
template <class Argument, class Result> struct unary_function {
    using argument_type = Argument;
    using result_type = Result;
};
template <class First, class Second, class Result> struct binary_function {
    using first_argument_type = First;
    using second_argument_type = Second;
    using result_type = Result;
};

//: identity_of
#include <oneapi/dpl/execution>
#include <oneapi/dpl/functional>
// Gives its argument back, as a Type.
template <class Type = void> struct identity_of {
    Type operator()(const Type &given) const { return given; }
};
template <> struct identity_of<void> : oneapi::dpl::identity {};

//: spread_over
// Calls a function with the members of a tuple.
template <class Function> auto spread_over(Function function) {
    return [=](auto &&each) -> decltype(auto) {
        if constexpr (std::tuple_size_v<std::decay_t<decltype(each)>> == 2) return function(std::get<0>(each), std::get<1>(each));
        else if constexpr (std::tuple_size_v<std::decay_t<decltype(each)>> == 3) return function(std::get<0>(each), std::get<1>(each), std::get<2>(each));
        else return function(std::get<0>(each), std::get<1>(each), std::get<2>(each), std::get<3>(each));
    };
}

//: placeholders
#include <functional>
#include <tuple>
// Thrust's short way to write a functor, as in `2 * _1 + _2`.
namespace placeholders {
template <class Op, class Left, class Right> struct formula {
    Left left;
    Right right;
    template <class... Given> auto operator()(const Given &...given) const { return Op()(value(left, given...), value(right, given...)); }
    template <class Term, class... Given> static auto value(const Term &term, const Given &...given) {
        if constexpr (std::is_invocable_v<Term, Given...>) return term(given...);
        else return term;
    }
};
template <int place> struct argument {
    template <class... Given> auto operator()(const Given &...given) const { return std::get<place>(std::tie(given...)); }
};
inline constexpr argument<0> _1;
inline constexpr argument<1> _2;
template <class Term> constexpr bool is_term = false;
template <int place> constexpr bool is_term<argument<place>> = true;
template <class... Parts> constexpr bool is_term<formula<Parts...>> = true;
template <class Op, class A, class B> using joined = std::enable_if_t<is_term<A> || is_term<B>, formula<Op, A, B>>;
template <class A, class B> joined<std::plus<>, A, B> operator+(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::minus<>, A, B> operator-(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::multiplies<>, A, B> operator*(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::divides<>, A, B> operator/(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::modulus<>, A, B> operator%(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::less<>, A, B> operator<(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::greater<>, A, B> operator>(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::less_equal<>, A, B> operator<=(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::greater_equal<>, A, B> operator>=(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::equal_to<>, A, B> operator==(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::not_equal_to<>, A, B> operator!=(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::bit_and<>, A, B> operator&(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::bit_or<>, A, B> operator|(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::bit_xor<>, A, B> operator^(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::logical_and<>, A, B> operator&&(A a, B b) { return {a, b}; }
template <class A, class B> joined<std::logical_or<>, A, B> operator||(A a, B b) { return {a, b}; }
template <class A> joined<std::multiplies<>, int, A> operator-(A a) { return {-1, a}; }
template <class A> joined<std::equal_to<>, int, A> operator!(A a) { return {0, a}; }
}

//: iterator_difference
// The type of a distance between iterators.
template <class Iterator> struct iterator_difference { using type = typename std::iterator_traits<Iterator>::difference_type; };

//: zipped zip_iterator
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
// Thrust names the iterators as one tuple, and oneDPL one by one.
template <class Tuple> struct zipped;
template <class... Iterators> struct zipped<std::tuple<Iterators...>> { using type = oneapi::dpl::zip_iterator<Iterators...>; };
template <class Tuple> using zip_iterator = typename zipped<Tuple>::type;

//: transform_iterator
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
// Thrust names the function first, and oneDPL last.
template <class Op, class In, class... Unused> using transform_iterator = oneapi::dpl::transform_iterator<In, Op>;

//: discard_iterator
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
// oneDPL's is no template.
template <class = void> using discard_iterator = oneapi::dpl::discard_iterator;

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

//: shuffle_items
#include <algorithm>
// oneDPL has no shuffle. The host sees shared memory, so it makes one.
template <class Policy, class Items, class Engine> void shuffle_items(Policy, Items first, Items last, Engine &&engine) {
    queue_of().wait();
    std::shuffle(raw_pointer_cast(first), raw_pointer_cast(last), engine);
}

//: THRUST_LEVEL
#define THRUST_LEVEL 300200  // the version of Thrust whose branches this port takes

//: merge_by_key
// Merges two sorted lists of keys, and their values with them.
template <class Policy, class Keys, class OtherKeys, class Values, class OtherValues, class ToKeys, class ToValues, class Less = std::less<>>
std::pair<ToKeys, ToValues> merge_by_key(Policy policy, Keys first, Keys last, OtherKeys other_first, OtherKeys other_last, Values values,
                                         OtherValues other_values, ToKeys to_keys, ToValues to_values, Less less = {}) {
    const auto one = oneapi::dpl::make_zip_iterator(first, values);
    const auto other = oneapi::dpl::make_zip_iterator(other_first, other_values);
    const auto out = oneapi::dpl::make_zip_iterator(to_keys, to_values);
    const auto by_key = [=](auto a, auto b) { return less(std::get<0>(a), std::get<0>(b)); };
    const auto count = oneapi::dpl::merge(policy, one, one + (last - first), other, other + (other_last - other_first), out, by_key) - out;
    return {to_keys + count, to_values + count};
}

//: differences
// Thrust may write the differences over the values, and oneDPL may not. So this works from a copy.
template <class Policy, class In, class Out, class Op = std::minus<>> Out differences(Policy policy, In first, In last, Out out, Op op = {}) {
    const std::ptrdiff_t count = last - first;
    auto *library_workspace = sycl::malloc_shared<value_of<In>>(count + 1, q);
    oneapi::dpl::copy(policy, first, last, library_workspace);
    out = oneapi::dpl::adjacent_difference(policy, library_workspace, library_workspace + count, out, op);
    return sycl::free(library_workspace, q), out;
}
