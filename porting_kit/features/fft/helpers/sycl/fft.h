// cuFFT on oneMKL.

//: HAS_FFT
// Stands in for the guard of cuFFT's header, which programs test.
#define HAS_FFT

//: fft_status fft_success
// With cuFFT's numbers.
enum fft_status : int { fft_success };

//: FFT_TRY
// Gives a call the status that cuFFT would return.
#define FFT_TRY(...) library_try<fft_status>(8, 16, 6, [&] { __VA_ARGS__; })

//: fft_forward fft_inverse
// The sign of the exponent. As in cuFFT, neither way is scaled.
enum { fft_forward = -1, fft_inverse = 1 };

//: fft_plan fft_handle
#include <oneapi/mkl/exceptions.hpp>
#include <complex>
#include <map>
#include <memory>
#include <oneapi/mkl/dft.hpp>
#include <vector>
// cuFFT describes an input and an output. oneMKL describes the two domains, and must know whether they are one array.
// So a descriptor is made for each way in which the plan is used.
class fft_plan {
public:
    struct side {
        std::vector<std::int64_t> extents;
        std::int64_t stride = 1, distance = 0;
    };
    struct given_side {
        const int *narrow = nullptr;
        const long long *wide = nullptr;
        std::int64_t stride, distance;
        template <class Stride, class Distance>
        given_side(const int *extents, Stride stride, Distance distance) : narrow(extents), stride(stride), distance(distance) {}
        template <class Wide, class Stride, class Distance, class = std::enable_if_t<sizeof(Wide) == 8>>
        given_side(Wide *extents, Stride stride, Distance distance) : wide(extents), stride(stride), distance(distance) {}
        side of(int rank) const { return narrow ? side{{narrow, narrow + rank}, stride, distance} : side{{wide, wide + rank}, stride, distance}; }
    };
    stream_t stream = nullptr;

    fft_plan() = default;
    fft_plan(std::initializer_list<std::int64_t> sizes, std::int64_t batch = 1) : lengths(sizes), batch(batch) { check(); }
    template <class Size>
    fft_plan(int rank, const Size *sizes, given_side from, given_side to, std::int64_t batch) : lengths(sizes, sizes + rank), batch(batch) {
        check();
        if ((from.narrow || from.wide) && (to.narrow || to.wide)) in = from.of(rank), out = to.of(rank);
    }
    ~fft_plan() {
        if (!descriptors.empty()) wait_for_all_queues();  // its own stream may be gone by now
    }
    void become(fft_plan other, size_t *workspace_bytes) {
        other.stream = stream, *this = other;
        if (workspace_bytes) *workspace_bytes = 256;  // oneMKL finds its own, but the program may allocate this
    }

    template <class In, class Out> void execute(In *from, Out *to, int sign) {
        namespace dft = oneapi::mkl::dft;
        constexpr bool real_in = std::is_arithmetic_v<In>, real_out = std::is_arithmetic_v<Out>;
        using Real = std::conditional_t<sizeof(In) == (real_in ? 4 : 8), float, double>;
        using Descriptor = dft::descriptor<sizeof(Real) == 4 ? dft::precision::SINGLE : dft::precision::DOUBLE,
                                           real_in || real_out ? dft::domain::REAL : dft::domain::COMPLEX>;
        const bool in_place = (void *)from == to, forward = sign == fft_forward;
        sycl::queue &queue = mkl_queue(stream);
        std::shared_ptr<void> &kept = descriptors[{&queue, in_place, forward}];
        if (!kept) {
            const auto made = std::make_shared<Descriptor>(lengths);
            const auto lay_out = [&](side given, bool is_forward_domain, bool halved, bool padded) {
                const bool packed = given.extents.empty();
                if (packed) given.extents = lengths;
                if (packed && (halved || padded)) given.extents.back() = (lengths.back() / 2 + 1) * (padded ? 2 : 1);
                std::vector<std::int64_t> strides(lengths.size() + 1, given.stride);
                for (size_t axis = lengths.size(); axis--;) strides[axis] = strides[axis + 1] * given.extents[axis];
                made->set_value(is_forward_domain ? dft::config_param::FWD_DISTANCE : dft::config_param::BWD_DISTANCE,
                                packed ? strides[0] : given.distance);
                strides[0] = 0;
                made->set_value(is_forward_domain ? dft::config_param::FWD_STRIDES : dft::config_param::BWD_STRIDES, strides);
            };
            lay_out(in, forward, real_out, real_in && in_place), lay_out(out, !forward, real_in, real_out && in_place);
            made->set_value(dft::config_param::NUMBER_OF_TRANSFORMS, batch);
            made->set_value(dft::config_param::PLACEMENT, in_place ? dft::config_value::INPLACE : dft::config_value::NOT_INPLACE);
            made->commit(queue);
            kept = made;
        }
        Descriptor &descriptor = *static_cast<Descriptor *>(kept.get());
        Real *source = (Real *)from, *target = (Real *)to;
        if (forward) in_place ? dft::compute_forward(descriptor, source) : dft::compute_forward(descriptor, source, target);
        else in_place ? dft::compute_backward(descriptor, source) : dft::compute_backward(descriptor, source, target);
    }

private:
    std::vector<std::int64_t> lengths;
    std::int64_t batch = 1;
    side in, out;
    std::map<std::tuple<sycl::queue *, bool, bool>, std::shared_ptr<void>> descriptors;

    void check() const {
        for (const std::int64_t length : lengths)
            if (length < 1 || batch < 1) throw oneapi::mkl::invalid_argument("dft", "plan", "a size is below 1");
    }
};
using fft_handle = fft_plan *;
