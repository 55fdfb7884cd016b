// Lays cuFFT's plans over Eigen's one-dimensional transform. It works in double, so that it rounds less than any port.
#include <array>
#include <complex>
#include <cstring>
#include <limits>
#include <map>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "pk/fft_plan.h"
#include "recorder.h"

namespace pk::fft {
namespace {

using Value = std::complex<double>;
using Shape = std::array<long, 3>;

auto &plans = *new std::map<int, Plan>;

// Where one side's elements lie. Of a real transform's spectrum only half of the last axis is kept.
struct Layout {
    Shape shape{1, 1, 1}, extents{1, 1, 1};
    long stride, distance;

    Layout(const Plan &plan, const Side &side, bool halved, bool padded)
        : stride(side.stride), distance(side.distance) {
        std::copy_n(plan.lengths, plan.rank, shape.end() - plan.rank);
        const long half = shape[2] / 2 + 1;
        if (halved) shape[2] = half;
        if (side.extents[0]) {
            std::copy_n(side.extents, plan.rank, extents.end() - plan.rank);
        } else {
            extents = {shape[0], shape[1], padded ? 2 * half : shape[2]};
            distance = extents[0] * extents[1] * extents[2];
        }
    }
    long at(long batch, long x, long y, long z) const {
        return batch * distance + ((x * extents[1] + y) * extents[2] + z) * stride;
    }
    template <class Visit> void for_each(long batch, Visit visit) const {
        for (long x = 0; x < shape[0]; ++x)
            for (long y = 0; y < shape[1]; ++y)
                for (long z = 0; z < shape[2]; ++z) visit(x, y, z, at(batch, x, y, z));
    }
};

template <class Real> void note_uses(const Real *data, const Layout &layout, long batch, int parts, bool writes) {
    layout.for_each(batch,
                    [&](long, long, long, long at) { note_use(data + at * parts, parts * sizeof(Real), writes); });
}

void transform(std::vector<Value> &values, long length, long step, int sign) {
    static Eigen::FFT<double> &eigen = *new Eigen::FFT<double>({}, Eigen::FFT<double>::Unscaled);
    std::vector<Value> line(length), result(length);
    for (size_t outer = 0; length > 1 && outer < values.size(); outer += length * step)
        for (long inner = 0; inner < step; ++inner) {
            for (long i = 0; i < length; ++i) line[i] = values[outer + inner + i * step];
            sign < 0 ? eigen.fwd(result.data(), line.data(), length) : eigen.inv(result.data(), line.data(), length);
            for (long i = 0; i < length; ++i) values[outer + inner + i * step] = result[i];
        }
}

double peak_of(const std::vector<Value> &values) {
    double peak = 0;
    for (const Value &value : values)
        if (std::isfinite(std::abs(value))) peak = std::max(peak, std::abs(value));
    return peak;
}

template <class Real>
void transform_batch(long count, Real *in, const Layout &from, bool real_in, Real *out, const Layout &to, bool real_out,
                     int sign, RandomRounding rounding) {
    const auto [width, height, depth] = real_in ? from.shape : to.shape;
    std::vector<Value> values(width * height * depth);
    const auto value = [&, height = height, depth = depth](long x, long y, long z) -> Value & {
        return values[(x * height + y) * depth + z];
    };
    constexpr double epsilon = std::numeric_limits<Real>::epsilon();
    const auto perturbed = [&](Real part) {
        return rounding ? rounding.perturbed(part, epsilon, &part, sizeof part) : part;
    };
    for (long batch = 0; batch < count; ++batch) {
        from.for_each(batch, [&](long x, long y, long z, long at) {
            value(x, y, z) = real_in ? perturbed(in[at]) : Value{perturbed(in[2 * at]), perturbed(in[2 * at + 1])};
        });
        transform(values, width, height * depth, sign), transform(values, height, depth, sign);
        for (size_t row = 0; real_out && row < values.size(); row += depth)
            for (long z = depth / 2 + 1; z < depth; ++z) values[row + z] = std::conj(values[row + depth - z]);
        transform(values, depth, 1, sign);
        // The padding of the rows is left undefined. With the fill of fresh memory, it is not compared.
        if (const auto place = real_out && in == out ? record::place_of(in) : std::nullopt)
            from.for_each(batch, [&](long, long, long, long at) {
                std::memset(in + 2 * at, reinterpret_cast<char *>(in)[place->bytes_left], 2 * sizeof(Real));
            });
        // The errors of twiddle factors go by the largest result, and reach the empty bins too.
        const double peak = rounding ? peak_of(values) : 0;
        const auto rounded = [&](Real part) -> Real {
            return peak ? perturbed(part) + epsilon * peak * rounding.uniform() / 2 : part;
        };
        to.for_each(batch, [&](long x, long y, long z, long at) {
            out[real_out ? at : 2 * at] = rounded(value(x, y, z).real());
            if (!real_out) out[2 * at + 1] = rounded(value(x, y, z).imag());
        });
    }
}

}  // namespace

int create() {
    static int last = 0;
    return plans[++last], last;
}

Plan *find(int handle) { return plans.count(handle) ? &plans[handle] : nullptr; }

void destroy(int handle) { plans.erase(handle); }

template <class Real> void execute(const Plan &plan, Real *in, bool real_in, Real *out, bool real_out, int sign) {
    const char *name = sign < 0 ? "dft::compute_forward" : "dft::compute_backward";
    const Layout from(plan, plan.in, real_out, real_in && in == out),
        to(plan, plan.out, real_in, real_out && in == out);
    for (const auto &[data, layout, real] : {std::tuple(in, from, real_in), {out, to, real_out}}) {
        const long last = layout.at(plan.batch - 1, layout.shape[0] - 1, layout.shape[1] - 1, layout.shape[2] - 1);
        require_on_device(name, data, (last + 1) * (2 - real) * sizeof(Real));
        note_type(data, (std::string(real ? "" : "complex ") + type_name<Real>).c_str());
    }
    enqueue_call(name, plan.stream, false, [=, count = plan.batch, rounding = RandomRounding()] {
        for (long batch = 0; are_uses_noted() && batch < count; ++batch)
            note_uses(in, from, batch, 2 - real_in, false), note_uses(out, to, batch, 2 - real_out, true);
        transform_batch(count, in, from, real_in, out, to, real_out, sign, rounding);
    });
}

template void execute(const Plan &, float *, bool, float *, bool, int);
template void execute(const Plan &, double *, bool, double *, bool, int);

}  // namespace pk::fft
