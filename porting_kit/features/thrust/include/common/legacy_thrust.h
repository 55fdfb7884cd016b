// What Thrust 3 has removed, and older programs use.
#pragma once
#include <thrust/version.h>

#include <iterator>

#if THRUST_VERSION >= 300000
namespace thrust {
template <class Argument, class Result> struct unary_function {
    using argument_type = Argument;
    using result_type = Result;
};
template <class First, class Second, class Result> struct binary_function {
    using first_argument_type = First;
    using second_argument_type = Second;
    using result_type = Result;
};
template <class T = void> struct identity {
    constexpr T operator()(const T &given) const { return given; }
};
template <> struct identity<void> {
    template <class Given> constexpr Given operator()(const Given &given) const { return given; }
};
template <class Predicate> struct negated_predicate {
    Predicate predicate;
    template <class... Given> constexpr bool operator()(const Given &...given) const {
        return !Predicate(predicate)(given...);
    }
};
template <class Predicate> constexpr negated_predicate<Predicate> not1(const Predicate &predicate) {
    return {predicate};
}
template <class Predicate> constexpr negated_predicate<Predicate> not2(const Predicate &predicate) {
    return {predicate};
}
}  // namespace thrust
#endif
