// Thrust's pointers, iterators and vectors, for oneDPL.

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
    explicit operator bool() const { return raw; }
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

//: device_reference raw_reference_cast
// The host may use shared memory directly.
template <class Type> using device_reference = Type &;
template <class Type> Type &raw_reference_cast(Type &reference) { return reference; }

//: device_malloc device_free
// In shared memory, since the host may use a device_ptr.
template <class Type> device_ptr<Type> device_malloc(size_t count) { return device_ptr<Type>(sycl::malloc_shared<Type>(count, q)); }
template <class Type> void device_free(device_ptr<Type> pointer) { queue_of().wait(), sycl::free(pointer.raw, q); }

//: memory_in policy_for
// In a template, only the iterators' types tell where an algorithm is to run: 2 is the device, 1 the host, 0 either.
template <class Other> constexpr int memory_in = 0;
template <class Type> constexpr int memory_in<Type *> = 1;
template <template <class...> class Adaptor, class... Parts> constexpr int memory_in<Adaptor<Parts...>> = (0 | ... | memory_in<Parts>);
template <class Type> constexpr int memory_in<device_ptr<Type>> = 2;
template <class Iterator> auto policy_for() {
    if constexpr (memory_in<std::decay_t<Iterator>> == 1) return oneapi::dpl::execution::seq;
    else return dpl_policy();
}

//: copy_across
#include <algorithm>
// A copy between the host and the device. Both see shared memory, so the host makes it.
template <class In, class Out> Out copy_across(In first, In last, Out out) {
    queue_of().wait();
    if constexpr (std::is_same_v<decltype(raw_pointer_cast(out)), Out>) return std::copy(raw_pointer_cast(first), raw_pointer_cast(last), out);
    else return Out(std::copy(raw_pointer_cast(first), raw_pointer_cast(last), out.raw));
}

//: copy_n_across
// A copy of so many values between the host and the device.
template <class In, class Out> Out copy_n_across(In first, std::ptrdiff_t count, Out out) { return copy_across(first, first + count, out); }

//: device_vector
#include <vector>
// A vector in shared memory. Whatever the host does with its elements waits for the device.
template <class Type, class Unused = void> class device_vector {
    using allocator = sycl::usm_allocator<Type, sycl::usm::alloc::shared>;
    using stored = std::conditional_t<std::is_same_v<Type, bool>, char, Type>;
    std::vector<stored, sycl::usm_allocator<stored, sycl::usm::alloc::shared>> items{allocator(q)};
    auto &idle() { return queue_of().wait(), items; }

public:
    using value_type = Type;
    using size_type = size_t;
    using difference_type = std::ptrdiff_t;
    using reference = Type &;
    using const_reference = const Type &;
    using pointer = device_ptr<Type>;
    using const_pointer = device_ptr<const Type>;
    using iterator = device_ptr<Type>;
    using const_iterator = device_ptr<const Type>;

    device_vector() = default;
    explicit device_vector(size_t count, const Type &value = Type()) { items.assign(count, value); }
    device_vector(std::initializer_list<Type> values) { assign(values.begin(), values.end()); }
    template <class In, class Kind = typename std::iterator_traits<In>::iterator_category> device_vector(In first, In last) {
        if constexpr (std::is_convertible_v<Kind, std::random_access_iterator_tag>) assign(first, last);
        else while (first != last) push_back(*first++);  // so that it grows as Thrust's does
    }
    template <class Other, class = typename Other::value_type> device_vector(const Other &other) { *this = other; }
    device_vector(const device_vector &other) { *this = other; }
    device_vector(device_vector &&) = default;
    ~device_vector() { idle(); }
    device_vector &operator=(const device_vector &other) { return assign(other.begin(), other.end()), *this; }
    device_vector &operator=(device_vector &&other) { return idle().swap(other.items), other.clear(), *this; }
    device_vector &operator=(std::initializer_list<Type> values) { return assign(values.begin(), values.end()), *this; }
    template <class Other> device_vector &operator=(const Other &other) { return assign(other.begin(), other.end()), *this; }
    template <class In, class = typename std::iterator_traits<In>::value_type> void assign(In first, In last) { idle().assign(raw_pointer_cast(first), raw_pointer_cast(last)); }
    void assign(size_t count, const Type &value) { idle().assign(count, value); }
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
    auto rbegin() const { return std::make_reverse_iterator(end()); }
    auto rend() const { return std::make_reverse_iterator(begin()); }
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
    friend void swap(device_vector &one, device_vector &other) { one.swap(other); }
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

//: value_of
// The type of an iterator's elements.
template <class Iterator> using value_of = typename std::iterator_traits<Iterator>::value_type;

//: iterator_difference iterator_value
// The types of a distance between iterators, and of their elements.
template <class Iterator> struct iterator_value { using type = value_of<Iterator>; };
template <class Iterator> struct iterator_difference { using type = typename std::iterator_traits<Iterator>::difference_type; };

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

//: make_discard_iterator
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
// oneDPL has the iterator, and no function to make it.
inline auto make_discard_iterator() { return oneapi::dpl::discard_iterator(); }

//: discard_iterator
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
// oneDPL's is no template.
template <class = void> using discard_iterator = oneapi::dpl::discard_iterator;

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

//: transform_output_iterator make_transform_output_iterator
// Applies a function to whatever is written through it.
template <class Op, class Out> struct writing_through {
    Op op;
    Out out;
    template <class Given> const writing_through &operator=(const Given &given) const { return *out = op(given), *this; }
};
template <class Op, class Out> struct transform_output_iterator : by_steps<transform_output_iterator<Op, Out>, value_of<Out>, writing_through<Op, Out>> {
    Out raw;
    Op op;
    transform_output_iterator(Out out, Op op) : raw(out), op(op) {}
    writing_through<Op, Out> operator[](std::ptrdiff_t index) const { return {op, raw + index}; }
};
template <class Out, class Op> auto make_transform_output_iterator(Out out, Op op) { return transform_output_iterator<Op, Out>(out, op); }

//: THRUST_LEVEL
#define THRUST_LEVEL 300200  // the version of Thrust whose branches this port takes
