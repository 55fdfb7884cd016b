// What libcu++ has of C++20 and C++23, and a few small functions of its own.

//: swap_values
// std::swap, which a kernel may not call in C++17.
template <class Type> constexpr void swap_values(Type &a, Type &b) {
    Type held = static_cast<Type &&>(a);
    a = static_cast<Type &&>(b), b = static_cast<Type &&>(held);
}

//: same_value
// C++20's std::identity.
struct same_value {
    template <class Type> constexpr Type operator()(const Type &value) const { return value; }
};

//: same_bits
// C++20's std::bit_cast.
template <class To, class From> constexpr To same_bits(const From &value) { return __builtin_bit_cast(To, value); }

//: count_ones
// C++20's std::popcount.
template <class Word> constexpr int count_ones(Word word) { return __builtin_popcountll(word); }

//: bits_needed
// C++20's std::bit_width.
template <class Word> constexpr int bits_needed(Word word) { return word ? 64 - __builtin_clzll(word) : 0; }

//: leading_zero_bits
// C++20's std::countl_zero.
template <class Word> constexpr int leading_zero_bits(Word word) { return 8 * sizeof word - bits_needed(word); }

//: trailing_zero_bits
// C++20's std::countr_zero.
template <class Word> constexpr int trailing_zero_bits(Word word) { return word ? __builtin_ctzll(word) : 8 * sizeof word; }

//: is_power_of_2
// C++20's std::has_single_bit.
template <class Word> constexpr bool is_power_of_2(Word word) { return word && !(word & (word - 1)); }

//: divide_upward
// The quotient, rounded up.
template <class A, class B> constexpr std::common_type_t<A, B> divide_upward(A a, B b) { return a / b + (a % b != 0); }

//: multiple_above
// The least multiple of `b` that is not below `a`.
template <class A, class B> constexpr std::common_type_t<A, B> multiple_above(A a, B b) { return divide_upward(a, b) * b; }

//: returning
// Only nvcc must be told what a device lambda returns.
template <class Result, class Function> constexpr Function returning(Function function) { return function; }

//: any_extent
// An extent that is not known until the program runs.
constexpr size_t any_extent = size_t(-1);

//: md_extents
// C++23's std::extents. It is given all of its sizes, or only those that are not fixed.
template <class Index, size_t... fixed> struct md_extents {
    using index_type = Index;
    Index sizes[sizeof...(fixed)] = {Index(fixed == any_extent ? 0 : fixed)...};
    constexpr md_extents() = default;
    template <class... Given> constexpr explicit md_extents(Given... given) {
        const size_t known[] = {fixed...}, values[] = {size_t(given)...};
        for (size_t axis = 0, next = 0; axis < rank(); ++axis)
            if (sizeof...(given) == rank() || known[axis] == any_extent) sizes[axis] = values[next++];
    }
    template <class Other, size_t... others> constexpr md_extents(const md_extents<Other, others...> &other) {
        for (size_t axis = 0; axis < rank(); ++axis) sizes[axis] = other.sizes[axis];
    }
    static constexpr size_t rank() { return sizeof...(fixed); }
    constexpr Index extent(size_t axis) const { return sizes[axis]; }
};
template <class... Given> md_extents(Given...) -> md_extents<size_t, (sizeof(Given) ? any_extent : 0)...>;

//: md_dextents
#include <utility>
// Extents of which none is fixed.
template <class Index, size_t... axes> md_extents<Index, (axes | any_extent)...> extents_along(std::index_sequence<axes...>);
template <class Index, size_t rank> using md_dextents = decltype(extents_along<Index>(std::make_index_sequence<rank>()));

//: md_dims
// The same, with the rank first.
template <size_t rank, class Index = size_t> using md_dims = md_dextents<Index, rank>;

//: row_major_layout
// The last index varies fastest.
struct row_major_layout {};

//: column_major_layout
// The first index varies fastest.
struct column_major_layout {};

//: md_view
// C++23's std::mdspan: an array of several dimensions over memory that another owns.
template <class Type, class Extents, class Layout = row_major_layout> struct md_view {
    using index_type = typename Extents::index_type;
    using value_type = std::remove_cv_t<Type>;  //? value_type
    Type *items = nullptr;
    Extents shape;
    constexpr md_view() = default;
    template <class... Sizes> constexpr explicit md_view(Type *items, Sizes... sizes) : items(items), shape{sizes...} {}
    template <class Other, class Shape> constexpr md_view(const md_view<Other, Shape, Layout> &other) : items(other.items), shape(other.shape) {}
    static constexpr size_t rank() { return Extents::rank(); }
    constexpr const Extents &extents() const { return shape; }  //? extents
    constexpr index_type extent(size_t axis) const { return shape.extent(axis); }
    constexpr Type *data_handle() const { return items; }  //? data_handle
    constexpr index_type stride(size_t axis) const {
        index_type step = 1;
        for (size_t other = 0; other < rank(); ++other)
            if (std::is_same_v<Layout, row_major_layout> ? other > axis : other < axis) step *= extent(other);
        return step;
    }
    constexpr size_t size() const {
        size_t count = 1;
        for (size_t axis = 0; axis < rank(); ++axis) count *= extent(axis);
        return count;
    }
    constexpr bool empty() const { return size() == 0; }  //? empty
    template <class... Indices> constexpr Type &operator()(Indices... indices) const {
        index_type at = 0;
        size_t axis = 0;
        return ((at += index_type(indices) * stride(axis++)), ...), items[at];
    }
    constexpr Type &operator[](index_type index) const { return (*this)(index); }
};
template <class Type, class... Sizes> md_view(Type *, Sizes... sizes) -> md_view<Type, decltype(md_extents{sizes...})>;
