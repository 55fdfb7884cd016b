// cuBLAS, cuFFT and cuRAND on oneMKL.

//: library_try
#include <oneapi/mkl/exceptions.hpp>
// Turns oneMKL's exceptions into a library's status codes.
template <class Status, class Action> Status library_try(int invalid, int failed, Action action) try {
    return action(), Status();
} catch (const oneapi::mkl::invalid_argument &) {
    return Status(invalid);
} catch (const std::exception &) {
    return Status(failed);
}

//: mkl_queue
// On a CPU, some of oneMKL's routines start at once, ahead of what an in-order queue still holds.
inline sycl::queue &mkl_queue(stream_t stream) {
    sycl::queue &queue = queue_of(stream);
    if (queue.get_device().is_cpu()) queue.wait();
    return queue;
}

//: HAS_BLAS
// Stands in for the guard of cuBLAS's header, which programs test.
#define HAS_BLAS

//: HAS_FFT
// Stands in for the guard of cuFFT's header, which programs test.
#define HAS_FFT

//: HAS_RANDOM
// Stands in for the guard of cuRAND's header, which programs test.
#define HAS_RANDOM

//: blas
#include <oneapi/mkl/blas.hpp>
// As in cuBLAS, a matrix lies column by column.
namespace blas = oneapi::mkl::blas::column_major;

//: blas_status blas_success
// With cuBLAS's numbers.
enum blas_status : int { blas_success };

//: BLAS_TRY
// Gives a call the status that cuBLAS would return.
#define BLAS_TRY(...) library_try<blas_status>(7, 13, [&] { __VA_ARGS__; })

//: blas_status_text
// For a message.
inline const char *blas_status_text(blas_status status) { return status ? "the call failed" : "the operation completed successfully"; }

//: pointer_mode host_pointers device_pointers
// Where a routine's factors and results lie.
enum pointer_mode { host_pointers, device_pointers };

//: blas_context blas_handle
#include <oneapi/mkl/blas.hpp>
// What cuBLAS keeps in a handle. oneMKL takes the queue in each call.
struct blas_context {
    stream_t stream = nullptr;
    pointer_mode mode = host_pointers;
    sycl::queue &queue() const { return mkl_queue(stream); }
    template <class Real> oneapi::mkl::value_or_pointer<Real> factor(const Real *address) const {
        if (mode == device_pointers) return address;
        return *address;
    }
};
using blas_handle = blas_context *;

//: destroy_blas
// As cublasDestroy does, this waits for the handle's work.
inline void destroy_blas(blas_handle handle) { handle->queue().wait(), delete handle; }

//: blas_result
#include <algorithm>
// oneMKL writes its results to device memory. In the host's pointer mode, this brings them back as the call ends.
template <class Type> class blas_result {
    blas_handle handle;
    Type *wanted;
    int count;
    std::remove_const_t<Type> *library_workspace = nullptr;

public:
    blas_result(blas_handle handle, Type *wanted, int count = 1) : handle(handle), wanted(wanted), count(count) {
        if (handle->mode == device_pointers) return;
        library_workspace = sycl::malloc_shared<std::remove_const_t<Type>>(count, q);
        std::copy_n(wanted, count, library_workspace);
    }
    ~blas_result() {
        if (!library_workspace) return;
        handle->queue().wait();
        if constexpr (!std::is_const_v<Type>) std::copy_n(library_workspace, count, wanted);
        sycl::free(library_workspace, q);
    }
    operator std::remove_const_t<Type> *() const {
        return library_workspace ? library_workspace : const_cast<std::remove_const_t<Type> *>(wanted);
    }
};

//: gemm_each
// oneMKL takes a batch as groups, each with its own sizes. This is one group.
template <class Real>
void gemm_each(blas_handle handle, oneapi::mkl::transpose op_a, oneapi::mkl::transpose op_b, std::int64_t m, std::int64_t n,
               std::int64_t k, const Real *alpha, const Real *const *a, std::int64_t lda, const Real *const *b, std::int64_t ldb,
               const Real *beta, Real *const *c, std::int64_t ldc, std::int64_t count) {
    blas::gemm_batch(handle->queue(), &op_a, &op_b, &m, &n, &k, alpha, (const Real **)a, &lda, (const Real **)b, &ldb, beta,
                     (Real **)c, &ldc, 1, &count).wait();
}

//: copy_matrix
// Copies columns, which lie a leading dimension apart.
inline void copy_matrix(size_t rows, size_t columns, size_t size, const void *from, size_t from_ld, void *to, size_t to_ld,
                        stream_t stream = nullptr) {
    if (from_ld == rows && to_ld == rows) return queue_of(stream).memcpy(to, from, rows * columns * size).wait();
    copy_rows(queue_of(stream), to, to_ld * size, from, from_ld * size, rows * size, columns);
}

//: copy_vector
// A vector with a stride is a matrix of one row.
inline void copy_vector(size_t count, size_t size, const void *from, size_t from_step, void *to, size_t to_step, stream_t stream = nullptr) {
    copy_matrix(1, count, size, from, from_step, to, to_step, stream);
}

//: fft_status fft_success
// With cuFFT's numbers.
enum fft_status : int { fft_success };

//: FFT_TRY
// Gives a call the status that cuFFT would return.
#define FFT_TRY(...) library_try<fft_status>(8, 6, [&] { __VA_ARGS__; })

//: fft_forward fft_inverse
// The sign of the exponent. As in cuFFT, neither way is scaled.
enum { fft_forward = -1, fft_inverse = 1 };

//: fft_plan fft_handle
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
        const int *extents;
        std::int64_t stride, distance;
        template <class Stride, class Distance>
        given_side(const int *extents, Stride stride, Distance distance) : extents(extents), stride(stride), distance(distance) {}
    };
    stream_t stream = nullptr;

    fft_plan() = default;
    fft_plan(std::initializer_list<std::int64_t> sizes, std::int64_t batch = 1) : lengths(sizes), batch(batch) { check(); }
    fft_plan(int rank, const int *sizes, given_side from, given_side to, std::int64_t batch) : lengths(sizes, sizes + rank), batch(batch) {
        check();
        if (!from.extents || !to.extents) return;
        in = {{from.extents, from.extents + rank}, from.stride, from.distance};
        out = {{to.extents, to.extents + rank}, to.stride, to.distance};
    }
    ~fft_plan() {
        if (!descriptors.empty()) queue_of(stream).wait();
    }
    void become(fft_plan other, size_t *workspace_bytes) {
        other.stream = stream, *this = other;
        if (workspace_bytes) *workspace_bytes = 0;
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

//: random_status random_success
// With cuRAND's numbers.
enum random_status : int { random_success };

//: RANDOM_TRY
// Gives a call the status that cuRAND would return.
#define RANDOM_TRY(...) library_try<random_status>(105, 201, [&] { __VA_ARGS__; })

//: random_state
#include <oneapi/mkl/rng/device.hpp>
// oneMKL's Philox, with cuRAND's subsequences and ranges: a uniform number is above 0, and may be 1.
class random_state {
    oneapi::mkl::rng::device::philox4x32x10<1> engine;
    bool has_spare = false, has_wide_spare = false;
    float spare = 0;
    double wide_spare = 0;

    template <class Real> Real next_normal(bool &has_kept, Real &kept) {
        Real result = kept;
        if ((has_kept = !has_kept)) normal_pair(result, kept);
        return result;
    }

public:
    random_state(std::uint64_t seed = 0, std::uint64_t subsequence = 0, std::uint64_t offset = 0)
        : engine(seed, {offset, subsequence << 2, subsequence >> 62}) {}
    unsigned bits() {
        oneapi::mkl::rng::device::bits<std::uint32_t> raw;
        return oneapi::mkl::rng::device::generate(raw, engine);
    }
    float uniform_float() { return bits() * 0x1p-32f + 0x1p-33f; }
    double uniform_double() {
        const unsigned low = bits();
        return (low ^ std::uint64_t(bits()) << 21) * 0x1p-53 + 0x1p-54;
    }
    template <class Real> Real uniform() {
        if constexpr (sizeof(Real) == 4) return uniform_float();
        else return uniform_double();
    }
    template <class Real> void normal_pair(Real &first, Real &second) {
        const Real radius = sycl::sqrt(-2 * sycl::log(uniform<Real>())), angle = Real(6.283185307179586) * uniform<Real>();
        first = radius * sycl::sin(angle), second = radius * sycl::cos(angle);
    }
    float normal_float() { return next_normal(has_spare, spare); }
    double normal_double() { return next_normal(has_wide_spare, wide_spare); }
};

//: four_uniforms
// As curand_uniform4.
inline float4 four_uniforms(random_state *state) {
    return {state->uniform_float(), state->uniform_float(), state->uniform_float(), state->uniform_float()};
}

//: two_normals
// As curand_normal2.
inline float2 two_normals(random_state *state) {
    float2 pair;
    return state->normal_pair(pair.x, pair.y), pair;
}

//: random_generator generator_handle
// Fills an array from one stream. Each work-item skips ahead to its own two values.
struct random_generator {
    bool on_host;
    std::uint64_t seed = 0, offset = 0;
    stream_t stream = nullptr;

    template <class Type, class Draw> void library_launch(Type *out, size_t count, Draw draw) {
        const auto fill = [=, seed = seed, offset = offset](size_t pair) {
            random_state state(seed, 0, offset + pair * sizeof(Type) / 2);
            Type unused;
            draw(state, out[2 * pair], 2 * pair + 1 < count ? out[2 * pair + 1] : unused);
        };
        for (size_t pair = 0; on_host && 2 * pair < count; ++pair) fill(pair);
        if (!on_host) queue_of(stream).parallel_for((count + 1) / 2, [=](sycl::id<1> pair) { fill(pair); });
        offset += count * sizeof(Type) / 4;
    }
    void bits(unsigned *out, size_t count) {
        library_launch(out, count, [](random_state &state, unsigned &a, unsigned &b) { a = state.bits(), b = state.bits(); });
    }
    template <class Real> void uniform(Real *out, size_t count) {
        library_launch(out, count, [](random_state &state, Real &a, Real &b) { a = state.uniform<Real>(), b = state.uniform<Real>(); });
    }
    template <class Real>
    void normal(Real *out, size_t count, std::common_type_t<Real> mean, std::common_type_t<Real> deviation, bool logarithmic = false) {
        if (count % 2) throw oneapi::mkl::invalid_argument("rng", "normal", "the count is odd");
        library_launch(out, count, [=](random_state &state, Real &a, Real &b) {
            state.normal_pair(a, b);
            a = mean + deviation * a, b = mean + deviation * b;
            if (logarithmic) a = sycl::exp(a), b = sycl::exp(b);
        });
    }
};
using generator_handle = random_generator *;
