// What hipCUB lacks, or takes in another form.

//: scan_start
#include <iterator>
#include <type_traits>
// CUB sums in the wider of a first value's type and the input's. hipCUB 6 would sum in the first value's.
template <class Input, class First> auto scan_start(First first) {
    using Item = typename std::iterator_traits<std::decay_t<Input>>::value_type;
    if constexpr (std::is_arithmetic_v<Item>) return std::common_type_t<Item, First>(first);
    else return first;
}
