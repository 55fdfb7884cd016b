// Arithmetic with directed rounding, by the processor's own rounding modes. See pk/intrinsics.h.
#include <cfenv>
#include <cmath>

namespace {

// The operands and the result are volatile, so that the operation stays between the two changes of mode.
template <class Real> Real directed(int operation, int toward, volatile Real a, volatile Real b, volatile Real c) {
    std::fesetround(toward < 0 ? FE_DOWNWARD : toward > 0 ? FE_UPWARD : FE_TOWARDZERO);
    volatile Real result;
    switch (operation) {
        case '+': result = a + b; break;
        case '*': result = a * b; break;
        case '/': result = a / b; break;
        case 'r': result = std::sqrt(Real(a)); break;
        default: result = std::fma(Real(a), Real(b), Real(c));
    }
    std::fesetround(FE_TONEAREST);
    return result;
}

}  // namespace

extern "C" float pk_directed_float(int operation, int toward, float a, float b, float c) {
    return directed<float>(operation, toward, a, b, c);
}
extern "C" double pk_directed_double(int operation, int toward, double a, double b, double c) {
    return directed<double>(operation, toward, a, b, c);
}
