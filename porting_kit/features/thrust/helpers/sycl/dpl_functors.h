// Thrust's functors and distributions.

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

//: squared
// Thrust's functor of that meaning.
template <class Type = void> struct squared {
    template <class Given> auto operator()(const Given &given) const { return std::conditional_t<std::is_void_v<Type>, Given, Type>(given * given); }
};

//: first_of_two second_of_two
// Thrust's projections.
template <class First = void, class Second = void> struct first_of_two {
    template <class A, class B> A operator()(const A &a, const B &) const { return a; }
};
template <class First = void, class Second = void> struct second_of_two {
    template <class A, class B> B operator()(const A &, const B &b) const { return b; }
};

//: spread spread_over
// Calls a function with the members of a tuple.
template <class Function, class Tuple, size_t... places> decltype(auto) spread(Function function, Tuple &each, std::index_sequence<places...>) {
    return function(std::get<places>(each)...);
}
template <class Function> auto spread_over(Function function) {
    return [=](auto &&each) -> decltype(auto) { return spread(function, each, std::make_index_sequence<std::tuple_size_v<std::decay_t<decltype(each)>>>()); };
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
template <class Op, int place, class Right> auto updating(Right right) {
    return [=](auto &&...given) { return std::get<place>(std::tie(given...)) = formula<Op, argument<place>, Right>{{}, right}(given...); };
}
template <int place, class B> auto operator+=(argument<place>, B b) { return updating<std::plus<>, place>(b); }
template <int place, class B> auto operator-=(argument<place>, B b) { return updating<std::minus<>, place>(b); }
template <int place, class B> auto operator*=(argument<place>, B b) { return updating<std::multiplies<>, place>(b); }
template <int place, class B> auto operator/=(argument<place>, B b) { return updating<std::divides<>, place>(b); }
template <int place, class B> auto operator%=(argument<place>, B b) { return updating<std::modulus<>, place>(b); }
template <class A> joined<std::multiplies<>, int, A> operator-(A a) { return {-1, a}; }
template <class A> joined<std::equal_to<>, int, A> operator!(A a) { return {0, a}; }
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

//: normal_reals
// Thrust's normal distribution, which inverts the distribution function. The standard library's gives other numbers.
template <class Real = double> struct normal_reals {
    Real centre, deviation;
    normal_reals(Real centre = 0, Real deviation = 1) : centre(centre), deviation(deviation) {}
    template <class Engine> Real operator()(Engine &engine) const {
        constexpr auto range = Engine::max() - Engine::min();
        constexpr Real step = 1.0 / range;  // by the compiler, so that a kernel needs no fp64 for it
        const auto drawn = engine() - Engine::min();
        const Real tail = (drawn > range / 2 ? range - drawn : drawn) * step + step / 2;
        return centre + deviation * (drawn > range / 2 ? -inverse_normal(tail) : inverse_normal(tail));
    }
};
