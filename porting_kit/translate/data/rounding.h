// Arithmetic with directed rounding, for both targets, neither of which has it. Each operation rounds to the nearest,
// finds the sign of its exact error, and takes one step if that result lies on the wrong side.

//: rounding_direction downward toward_zero upward
// The ways to round other than to the nearest.
enum rounding_direction { downward = -1, toward_zero, upward };

//: round_from_nearest
#include <cmath>
// `error` has the sign of the exact result less the nearest. It is 0 or NaN if they are the same.
template <rounding_direction toward, class Real> PORTABLE Real round_from_nearest(Real nearest, Real error) {
    const bool goes_up = error > 0 && (toward == upward || (toward == toward_zero && nearest < 0));
    const bool goes_down = error < 0 && (toward == downward || (toward == toward_zero && nearest > 0));
    return goes_up || goes_down ? @MATH::nextafter(nearest, Real(goes_up ? INFINITY : -INFINITY)) : nearest;
}

//: sum_error
// What `sum`, the nearest number to a + b, leaves out.
template <class Real> PORTABLE Real sum_error(Real a, Real b, Real sum) {
#pragma clang fp contract(off)
    return @MATH::fabs(a) < @MATH::fabs(b) ? a - (sum - b) : b - (sum - a);
}

//: split_real
#include <cmath>
// A number as a fraction near 1 and a power of two. The error of a product of two fractions cannot underflow.
template <class Real> struct split_real {
    int exponent;
    Real fraction;
    PORTABLE split_real(Real x) : exponent(x != 0 && @MATH::isfinite(x) ? @MATH::ilogb(x) : 0), fraction(@MATH::ldexp(x, -exponent)) {}
};

//: rounded_sum
// a + b, rounded in one direction. Downward, a sum that cancels is -0.
template <rounding_direction toward, class Real> PORTABLE Real rounded_sum(Real a, Real b) {
#pragma clang fp contract(off)
    const Real nearest = toward == downward ? -(-a - b) : a + b;
    return round_from_nearest<toward>(nearest, sum_error(a, b, nearest));
}

//: rounded_difference
// a - b, rounded in one direction.
template <rounding_direction toward, class Real> PORTABLE Real rounded_difference(Real a, Real b) { return rounded_sum<toward>(a, -b); }

//: rounded_product
// a * b, rounded in one direction.
template <rounding_direction toward, class Real> PORTABLE Real rounded_product(Real a, Real b) {
#pragma clang fp contract(off)
    const split_real<Real> x = a, y = b;
    const Real nearest = a * b;
    return round_from_nearest<toward>(nearest, @MATH::fma(x.fraction, y.fraction, -@MATH::ldexp(nearest, -x.exponent - y.exponent)));
}

//: rounded_quotient
// a / b, rounded in one direction. It divides doubles, since a device's division of floats may be some units off.
template <rounding_direction toward, class Real> PORTABLE Real rounded_quotient(Real a, Real b) {
    const split_real<Real> x = a, y = b;
    const Real nearest = Real(double(a) / double(b));
    const Real rest = @MATH::fma(-@MATH::ldexp(nearest, y.exponent - x.exponent), y.fraction, x.fraction);
    return round_from_nearest<toward>(nearest, b < 0 ? -rest : rest);
}

//: rounded_root
// A square root, rounded in one direction. It takes a double's, since a device's root of a float may be some units off.
template <rounding_direction toward, class Real> PORTABLE Real rounded_root(Real a) {
    const Real nearest = Real(@MATH::sqrt(double(a)));
    const split_real<Real> root = nearest;
    return round_from_nearest<toward>(nearest, @MATH::fma(-root.fraction, root.fraction, @MATH::ldexp(a, -2 * root.exponent)));
}

//: rounded_fma
// a * b + c, rounded once in one direction. The error is found as Boldo and Muller find it, at the scale of the product.
template <rounding_direction toward, class Real> PORTABLE Real rounded_fma(Real a, Real b, Real c) {
#pragma clang fp contract(off)
    const Real nearest = toward == downward ? -@MATH::fma(-a, b, -c) : @MATH::fma(a, b, c);
    if (!@MATH::isfinite(a) || !@MATH::isfinite(b) || !@MATH::isfinite(c)) return nearest;
    if (!@MATH::isfinite(nearest)) return round_from_nearest<toward>(nearest, -nearest);
    const split_real<Real> x = a, y = b, z = c;
    const Real high = x.fraction * y.fraction, low = @MATH::fma(x.fraction, y.fraction, -high);
    if (nearest == c) return round_from_nearest<toward>(nearest, high);
    // An addend that is far below the product's last bit counts only by its sign.
    const int scale = x.exponent + y.exponent, least = -16 * int(sizeof(Real));
    const Real addend = @MATH::ldexp(z.fraction, z.exponent - scale < least ? least : z.exponent - scale);
    const Real small = addend + low, large = high + small;
    const Real error = (large - @MATH::ldexp(nearest, -scale)) + sum_error(high, small, large);
    return round_from_nearest<toward>(nearest, error + sum_error(addend, low, small));
}
