// Prints what SYCL's functions give in a kernel. The engine must agree with DPC++'s own CPU device.
#include <sycl/sycl.hpp>
#include <cmath>
#include <complex>
#include <cstdio>
#include <vector>

sycl::queue q{sycl::property::queue::in_order{}};
constexpr int items = 96, room = 256;

// Each value is kept under its line's number.
struct Out {
    double *values;
    int *lines, at = 0;
    template <class T> void put(int line, T value) { lines[at] = line, values[at++] = value; }
};
#define OUT(...) [&](auto... all) { (out.put(__LINE__, all), ...); }(__VA_ARGS__)

template <class Body> void show(Body body) {
    double *values = sycl::malloc_shared<double>(items * room, q);
    int *lines = sycl::malloc_shared<int>(items * room, q);
    q.memset(lines, 0, items * room * sizeof(int));
    q.parallel_for(sycl::nd_range<2>({2, items / 2}, {2, items / 2}), [=](sycl::nd_item<2> item) [[sycl::reqd_sub_group_size(16)]] {
         const int i = item.get_global_linear_id();
         body(item, i, Out{values + i * room, lines + i * room});
     }).wait();
    for (int at = 0; at < items * room; ++at)
        if (lines[at]) std::printf("%d %d %.17g\n", lines[at], at, values[at]);
}

template <class F> void of_floats() {
    show([](auto, int i, Out out) {
        const F x = (i - 47) / F(8), y = (i % 7 + 1) / F(3), unit = x / 7;
        OUT(sycl::acos(unit), sycl::asin(unit), sycl::atan(x), sycl::acosh(y + 1), sycl::asinh(x), sycl::atanh(unit));
        OUT(sycl::sin(x), sycl::cos(x), sycl::tan(unit), sycl::sinh(x), sycl::cosh(x), sycl::tanh(x), sycl::atan2(x, y));
        OUT(sycl::sinpi(x), sycl::cospi(x), sycl::tanpi(unit / 3), sycl::acospi(unit), sycl::asinpi(unit));
        OUT(sycl::atanpi(x), sycl::atan2pi(x, y), sycl::cbrt(x), sycl::sqrt(y), sycl::rsqrt(y), sycl::hypot(x, y));
        OUT(sycl::exp(x), sycl::exp2(x), sycl::exp10(unit), sycl::expm1(x), sycl::erf(x), sycl::erfc(unit));
        OUT(sycl::log(y), sycl::log2(y), sycl::log10(y), sycl::log1p(y), sycl::logb(y), sycl::ilogb(y), sycl::ldexp(x, i % 5));
        OUT(sycl::pow(y, x), sycl::powr(y, x), sycl::pown(x, i % 4), sycl::rootn(x, 3), sycl::lgamma(y + 3), sycl::tgamma(y));
        OUT(sycl::ceil(x), sycl::floor(x), sycl::rint(x), sycl::round(x), sycl::trunc(x), sycl::fabs(x), sycl::sign(x));
        OUT(sycl::fmin(x, y), sycl::fmax(x, y), sycl::fdim(x, y), sycl::fmod(x, y), sycl::remainder(x, y), sycl::copysign(y, x));
        OUT(sycl::maxmag(x, y), sycl::minmag(x, y), sycl::fma(x, y, y), sycl::mad(x, x, y), (sycl::nextafter(y, x) - y) * 1e9);
        OUT(sycl::clamp(x, F(-1), y), sycl::degrees(x), sycl::radians(x), sycl::mix(x, F(9), F(0.25)), sycl::step(y, x));
        OUT(sycl::min(x, y), sycl::max(x, y), sycl::smoothstep(F(-2), F(2), x), std::exp(x), std::fmod(x, y));
        OUT(sycl::isnan(sycl::sqrt(x)), sycl::isinf(1 / x), sycl::isfinite(1 / x), sycl::isnormal(x), sycl::signbit(x));
        OUT(sycl::isequal(x, y), sycl::isless(x, y), sycl::islessgreater(x, y), sycl::isunordered(sycl::sqrt(x), y));
        const std::complex<F> z(y, y + 1);
        OUT(std::abs(z * z), std::exp(z / (z + y)).real(), std::sqrt(z).imag());
        OUT(sycl::native::divide(float(x), float(y)), sycl::native::recip(sycl::float2(y)).y(), sycl::native::exp(float(x)));
        F other;
        int whole;
        OUT(sycl::sincos(x, &other)), OUT(other, 0), OUT(sycl::modf(x, &other)), OUT(other);
        OUT(sycl::fract(x, &other)), OUT(other), OUT(sycl::frexp(x, &whole)), OUT(whole);
        const sycl::vec<F, 3> a(x, i % 7, 2), b(3, x, i % 5);  // whose products are exact, fused or not
        OUT(sycl::dot(a, b), sycl::length(a), sycl::distance(a, b), sycl::normalize(a).y(), sycl::cross(a, b).z());
        OUT(sycl::fabs(a).x(), sycl::fmax(a, b).y(), sycl::isless(a, b).y(), sycl::select(a, b, sycl::isless(a, b)).y());
    });
}

template <class I> void of_integers() {
    show([](auto, int i, Out out) {
        const I a = 0x9e3779b97f4a7c15 * (i + 1), b = 0xbf58476d1ce4e5b9 * i;
        // A double holds half of the widest at a time.
        const auto low = [](auto value) { return uint32_t(value) + double(uint64_t(value) >> 32 & 0xff) / 256; };
        OUT(low(sycl::abs(I(a | 1))), low(sycl::min(a, b)), low(sycl::max(a, b)), low(sycl::clamp(a, I(5), I(100))));
        OUT(low(sycl::add_sat(a, b)), low(sycl::sub_sat(a, b)), low(sycl::hadd(a, b)), low(sycl::rhadd(a, b)));
        OUT(low(sycl::mul_hi(a, b)), low(sycl::mad_sat(a, b, a)), low(sycl::rotate(a, b)), low(sycl::bitselect(a, b, I(0x5a))));
        OUT(sycl::clz(b), sycl::ctz(b), sycl::popcount(a), low(sycl::abs_diff(I(a / 2), I(b / 2))));
    });
}

template <sycl::rounding_mode mode> void of_conversions() {
    show([](auto, int i, Out out) {
        const auto to = [](auto type, auto value) { return sycl::vec<decltype(value), 1>(value).template convert<decltype(type), mode>()[0]; };
        const long large = (i % 2 ? 1 : -1) * ((1l << 55) + 37 * i);
        OUT(to(0, (i - 47) / 4.0f), to(0u, i / 4.0), to(0.0f, (1 << 25) + i) - (1 << 25), long(to(0.0, large)) - large);
        OUT((to(0.0f, (i - 47) / 7.0) - (i - 47) / 7.0) * 1e9, float(to(sycl::half(), (i - 47) / 7.0f)));
    });
}

template <class Group> void together(Group group, int i, Out &out) {
    const int value = (i * 37 + 11) % 101 - 50;
    OUT(sycl::reduce_over_group(group, value, sycl::plus<>()), sycl::reduce_over_group(group, value / 4.0f, sycl::plus<>()));
    OUT(sycl::reduce_over_group(group, value, sycl::minimum<>()), sycl::reduce_over_group(group, unsigned(value), sycl::maximum<>()));
    OUT(sycl::reduce_over_group(group, 1 << i % 9, sycl::bit_or<>()), sycl::reduce_over_group(group, value, sycl::bit_xor<>()));
    OUT(sycl::inclusive_scan_over_group(group, value, sycl::plus<>()), sycl::exclusive_scan_over_group(group, value, sycl::maximum<>()));
    OUT(sycl::exclusive_scan_over_group(group, i % 16 ? 1.0 : 2.0, sycl::multiplies<>()), sycl::group_broadcast(group, value, 5));
    OUT(sycl::any_of_group(group, i == 20), sycl::all_of_group(group, i != 70), sycl::none_of_group(group, value > 48));
}

int main() {
    of_floats<float>(), of_floats<double>();
    of_integers<signed char>(), of_integers<unsigned short>(), of_integers<int>(), of_integers<unsigned>();
    of_integers<long>(), of_integers<unsigned long>();
    using enum_ = sycl::rounding_mode;
    of_conversions<enum_::rte>(), of_conversions<enum_::rtz>(), of_conversions<enum_::rtp>(), of_conversions<enum_::rtn>();
    show([](sycl::nd_item<2> item, int i, Out out) {
        const sycl::sub_group lanes = item.get_sub_group();
        OUT(item.get_local_id(0), item.get_local_id(1), item.get_group_range(1), item.get_global_range(1));
        OUT(lanes.get_local_linear_id(), lanes.get_group_linear_id(), lanes.get_local_linear_range(), lanes.get_group_linear_range());
        together(lanes, i, out), together(item.get_group(), i, out);
        const int left = sycl::shift_group_left(lanes, i, 3), right = sycl::shift_group_right(lanes, i, 2);
        OUT(i % 16 < 13 ? left : 0, i % 16 > 1 ? right : 0, sycl::permute_group_by_xor(lanes, i * 1e10, 5));
        OUT(sycl::select_from_group(lanes, sycl::float2(i, -i), 7).y(), sycl::ext::oneapi::group_ballot(lanes, i % 3).count());
        OUT(float(sycl::sqrt(sycl::half(i % 5 * (i % 5)))), float(sycl::ext::oneapi::bfloat16(i * 3.3f)), sycl::mul24(i, -9));
    });
    int *words = sycl::malloc_shared<int>(8, q);
    float *reals = sycl::malloc_shared<float>(2, q);
    q.fill(words, 5, 8), q.fill(reals, 1.0f, 2);
    q.parallel_for(items, [=](size_t i) {
         const auto at = [](auto &value) {
             return sycl::atomic_ref<std::decay_t<decltype(value)>, sycl::memory_order::acq_rel, sycl::memory_scope::device>(value);
         };
         const int own = int(i) - 40;
         at(words[0]) += own, at(words[1]) -= 2, at(words[2]).fetch_min(own), at(words[3]).fetch_max(own);
         at(words[4]) |= 1 << i % 9, at(words[5]) ^= own, at(reals[0]) += 0.5f, at(reals[1]).fetch_max(own);
         for (int seen = at(words[6]).load(); !at(words[6]).compare_exchange_weak(seen, seen + 3);) {}
         if (i == 9) at(words[7]).store(at(words[7]).exchange(1) * 2);
     }).wait();
    for (int at = 0; at < 10; ++at) std::printf("%d %d %g\n", __LINE__, at, at < 8 ? words[at] : reals[at - 8]);
}
