// cuRAND on oneMKL.

//: HAS_RANDOM
// Stands in for the guard of cuRAND's header, which programs test.
#define HAS_RANDOM

//: random_status random_success
// With cuRAND's numbers.
enum random_status : int { random_success };

//: RANDOM_TRY
// Gives a call the status that cuRAND would return.
#define RANDOM_TRY(...) library_try<random_status>(105, 103, 201, [&] { __VA_ARGS__; })

//: poisson_count
// By inversion. It counts up from where less than a word's worth of the chance lies below.
inline unsigned poisson_count(unsigned word, double mean) {
    unsigned count = sycl::fmax(0.0, mean - 8 * sycl::sqrt(mean));
    double chance = sycl::exp(count * sycl::log(mean) - mean - sycl::lgamma(count + 1.0)), rest = (word + 0.5) * 0x1p-32;
    while ((rest -= chance) > 0 && chance > 0) chance *= mean / ++count;
    return count;
}

//: random_state
#include <oneapi/mkl/rng/device.hpp>
// oneMKL's Philox, with cuRAND's subsequences and ranges: a uniform number is above 0, and may be 1.
class random_state {
    oneapi::mkl::rng::device::philox4x32x10<1> engine;
    std::uint64_t seed, subsequence, offset;
    bool has_spare = false, has_wide_spare = false;
    float spare = 0;
    std::uint64_t wide_spare = 0;  // a double's bits: with a double here, every kernel that has a state would need fp64

    template <class Real, class Kept> Real next_normal(bool &has_kept, Kept &kept) {
        Real result = sycl::bit_cast<Real>(kept), next = result;
        if ((has_kept = !has_kept)) normal_pair(result, next);
        return kept = sycl::bit_cast<Kept>(next), result;
    }

public:
    random_state(std::uint64_t seed = 0, std::uint64_t subsequence = 0, std::uint64_t offset = 0)
        : engine(seed, {offset, subsequence << 2, subsequence >> 62}), seed(seed), subsequence(subsequence), offset(offset) {}
    void skip(std::uint64_t words, std::uint64_t subsequences) { *this = {seed, subsequence + subsequences, offset + words}; }
    unsigned bits() {
        ++offset;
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
    float normal_float() { return next_normal<float>(has_spare, spare); }
    double normal_double() { return next_normal<double>(has_wide_spare, wide_spare); }
    unsigned poisson(double mean) { return poisson_count(bits(), mean); }
};

//: philox_state
// cuRAND's Philox makes a lone double from one word.
struct philox_state : random_state {
    philox_state(random_state state = {}) : random_state(state) {}
    double uniform_double() { return (bits() + 1.0) * 0x1p-32; }
};

//: mrg_state
// Philox as well, but a type of its own for the sake of overloads.
struct mrg_state : random_state {
    mrg_state(random_state state = {}) : random_state(state) {}
};

//: four_uniforms
// As curand_uniform4.
inline float4 four_uniforms(random_state *state) {
    return {state->uniform_float(), state->uniform_float(), state->uniform_float(), state->uniform_float()};
}

//: four_words
// As curand4.
inline uint4 four_words(random_state *state) { return {state->bits(), state->bits(), state->bits(), state->bits()}; }

//: two_uniforms
// As curand_uniform2_double.
inline double2 two_uniforms(random_state *state) { return {state->uniform_double(), state->uniform_double()}; }

//: two_normals
// As curand_normal2.
template <class Pair> Pair two_normals(random_state *state) {
    Pair pair;
    return state->normal_pair(pair.x, pair.y), pair;
}

//: four_normals
// As curand_normal4.
inline float4 four_normals(random_state *state) {
    const float2 first = two_normals<float2>(state), second = two_normals<float2>(state);
    return {first.x, first.y, second.x, second.y};
}

//: sobol_32 sobol_64
// The bits in a point of Sobol's sequence.
enum : unsigned { sobol_32 = 32, sobol_64 = 64 };

//: sobol32_directions sobol64_directions
// The direction vectors of one dimension.
using sobol32_directions = unsigned[32];
using sobol64_directions = unsigned long long[64];

//: sobol_table
#include <boost/random/sobol.hpp>
#include <vector>
// Joe and Kuo's direction vectors, as cuRAND has them: for each dimension, one word for each bit of a point's index.
template <class Word> std::vector<Word> &sobol_table() {
    static std::vector<Word> table = [] {
        constexpr size_t width = 8 * sizeof(Word), dimensions = boost::random::default_sobol_table::max_dimension;
        std::vector<Word> vectors(width * dimensions);
        boost::random::sobol_engine<Word, width> points(dimensions);
        for (size_t bit = 0; bit < width; ++bit) {
            points.seed((Word(2) << bit) - 2);  // its next point has only that bit in its Gray code
            for (size_t dimension = 0; dimension < dimensions; ++dimension) vectors[dimension * width + bit] = points();
        }
        return vectors;
    }();
    return table;
}

//: get_sobol_directions
// As curandGetDirectionVectors32 and 64.
template <class Word, size_t width> void get_sobol_directions(Word (**vectors)[width], size_t bits) {
    if (bits != width) throw std::out_of_range("these direction vectors have another width");
    *vectors = reinterpret_cast<Word (*)[width]>(sobol_table<Word>().data());
}

//: sobol_state sobol32_state sobol64_state
// One dimension of Sobol's sequence, with cuRAND's ranges. Other distributions are made by inversion.
template <class Word> class sobol_state {
    static constexpr int width = 8 * sizeof(Word);
    Word directions[width], index;

    template <class Real> static Real fraction(Word point) {
        if constexpr (sizeof(Real) == 8 && width == 64) return ((point >> 11) + 0.5) * 0x1p-53;
        else return (Real(unsigned(point >> (width - 32))) + Real(0.5)) * Real(0x1p-32);
    }

public:
    void start(const Word *vectors, Word offset) {
        for (int bit = 0; bit < width; ++bit) directions[bit] = vectors[bit];
        index = offset;
    }
    void skip(Word points, int) { index += points; }
    Word bits() {
        Word point = 0;
        for (Word gray = index ^ (index >> 1), bit = 0; gray; gray >>= 1, ++bit) point ^= gray & 1 ? directions[bit] : 0;
        return ++index, point;
    }
    template <class Real> Real uniform() {
        if constexpr (sizeof(Real) > sizeof(Word)) return (bits() + 1.0) * 0x1p-32;
        else return fraction<Real>(bits());
    }
    template <class Real> Real normal() {
        const Word point = bits();
        return point > Word(1) << (width - 1) ? -inverse_normal(fraction<Real>(~point)) : inverse_normal(fraction<Real>(point));
    }
    float uniform_float() { return uniform<float>(); }
    double uniform_double() { return uniform<double>(); }
    float normal_float() { return normal<float>(); }
    double normal_double() { return normal<double>(); }
    unsigned poisson(double mean) { return poisson_count(bits() >> (width - 32), mean); }
};
using sobol32_state = sobol_state<unsigned>;
using sobol64_state = sobol_state<unsigned long long>;

//: fill_with_sobol
// Gives `points` values of the first dimension, then as many of the second, and so on. With no queue, the host does it.
template <class Word, class Type, class Draw>
void fill_with_sobol(sycl::queue *queue, Type *out, size_t points, size_t dimensions, Word offset, Draw draw) {
    constexpr size_t width = 8 * sizeof(Word);
    const Word *vectors = sobol_table<Word>().data();
    const auto value = [=](const Word *table, size_t at) {
        sobol_state<Word> state;
        state.start(table + at / points * width, offset + at % points);
        out[at] = draw(state);
    };
    for (size_t at = 0; !queue && at < points * dimensions; ++at) value(vectors, at);
    if (!queue) return;
    const scratch<Word> copy(*queue, dimensions * width);
    queue->copy(vectors, copy.get(), dimensions * width);
    library_launch(*queue, points * dimensions, [=, table = copy.get()](size_t at) { value(table, at); });
}

//: random_generator basic_random_generator generator_handle
#include <oneapi/mkl/exceptions.hpp>
// Fills an array as cuRAND's Philox does: each of 65,536 subsequences gives four values in turn.
template <class State, class Counter> struct basic_random_generator {
    bool on_host;
    int sobol_bits = 0;  // if it is Sobol's generator instead, whose offset counts points //? has-sobol
    unsigned dimensions = 1; //? has-sobol
    Counter seed = 0, offset = 0;
    stream_t stream = nullptr;
    bool gave_doubles = false;  // which use words twice as fast, so that later floats must come from further on

    sycl::queue &queue() const { return queue_of(stream); }
    void set_seed(Counter given) { seed = given, gave_doubles = false; }
    void set_offset(Counter given) { offset = given, gave_doubles = false; }
    template <class Type, class Draw> void fill(Type *out, size_t count, Draw draw) {
        const std::uint64_t first = offset, end = offset + count, start = sizeof(Type) == 4 && gave_doubles ? 1ull << 48 : 0;
        const auto four = [=, seed = seed](size_t index) {
            const std::uint64_t group = first / 4 + index, at = 4 * group;
            State state(seed, group % 65536, start + group / 65536 * sizeof(Type));
            Type values[4];
            draw(state, values[0], values[1]), draw(state, values[2], values[3]);
            for (int i = 0; i < 4; ++i)
                if (at + i >= first && at + i < end) out[at + i - first] = values[i];
        };
        const size_t groups = (end + 3) / 4 - first / 4;
        for (size_t index = 0; on_host && index < groups; ++index) four(index);
        if (!on_host) library_launch(queue(), groups, four);
        offset = end, gave_doubles |= sizeof(Type) == 8;
    }
    void set_dimensions(unsigned given) { //? has-sobol
        if (!given || given > sobol_table<unsigned>().size() / 32) throw std::out_of_range("Boost has no such dimension"); //? has-sobol
        if (sobol_bits) dimensions = given; //? has-sobol
    } //? has-sobol
    template <class Type, class Draw> void quasi(Type *out, size_t count, Draw draw) { //? has-sobol
        if (count % dimensions) throw oneapi::mkl::invalid_argument("rng", "sobol", "the count is no multiple of the dimensions"); //? has-sobol
        sycl::queue *const in = on_host ? nullptr : &queue(); //? has-sobol
        if (sobol_bits == 32) fill_with_sobol<unsigned>(in, out, count / dimensions, dimensions, offset, draw); //? has-sobol
        else fill_with_sobol<unsigned long long>(in, out, count / dimensions, dimensions, offset, draw); //? has-sobol
        offset += count / dimensions; //? has-sobol
    } //? has-sobol
    template <class Word> void long_bits(Word *out, size_t count) { //? has-sobol
        if (sobol_bits != 64) throw oneapi::mkl::unimplemented("rng", "bits", "the generator's words have 32 bits"); //? has-sobol
        quasi(out, count, [](auto &state) { return state.bits(); }); //? has-sobol
    } //? has-sobol
    void bits(unsigned *out, size_t count) {
        if (sobol_bits == 64) throw oneapi::mkl::unimplemented("rng", "bits", "the generator's words have 64 bits"); //? has-sobol
        if (sobol_bits) return quasi(out, count, [](auto &state) { return state.bits(); }); //? has-sobol
        fill(out, count, [](State &state, unsigned &a, unsigned &b) { a = state.bits(), b = state.bits(); });
    }
    template <class Count> void poisson(Count *out, size_t count, double mean) {
        if (sobol_bits) return quasi(out, count, [=](auto &state) { return state.poisson(mean); }); //? has-sobol
        fill(out, count, [=](State &state, Count &a, Count &b) { a = state.poisson(mean), b = state.poisson(mean); });
    }
    template <class Real> void uniform(Real *out, size_t count) {
        if (sobol_bits) return quasi(out, count, [](auto &state) { return state.template uniform<Real>(); }); //? has-sobol
        fill(out, count, [](State &state, Real &a, Real &b) { a = state.template uniform<Real>(), b = state.template uniform<Real>(); });
    }
    template <class Real>
    void normal(Real *out, size_t count, std::common_type_t<Real> mean, std::common_type_t<Real> deviation, bool logarithmic = false) {
        if (sobol_bits) return quasi(out, count, [=](auto &state) { //? has-sobol
            const Real value = mean + deviation * state.template normal<Real>(); //? has-sobol
            return logarithmic ? sycl::exp(value) : value; //? has-sobol
        }); //? has-sobol
        if (count % 2) throw oneapi::mkl::invalid_argument("rng", "normal", "the count is odd");
        fill(out, count, [=](State &state, Real &a, Real &b) {
            state.normal_pair(a, b);
            a = mean + deviation * a, b = mean + deviation * b;
            if (logarithmic) a = sycl::exp(a), b = sycl::exp(b);
        });
    }
};
using random_generator = basic_random_generator<random_state, std::uint64_t>;
using generator_handle = random_generator *;
