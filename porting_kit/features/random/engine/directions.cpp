// Sobol's direction vectors, from Joe and Kuo's polynomials and starting numbers as Boost has them.
#include <sys/mman.h>
#include <unistd.h>

#include <boost/random/sobol.hpp>

#include "pk/sobol_directions.h"

namespace pk::random {
namespace {

using Table = boost::random::default_sobol_table;
static_assert(Table::max_dimension >= known_dimensions);

// Bratley and Fox's recurrence, on numbers that are already shifted to the top of a word.
template <class Word> void fill(unsigned dimension, Word *vectors) {
    constexpr int width = 8 * sizeof(Word);
    const unsigned polynomial = dimension ? Table::polynomial(dimension - 1) : 0;
    const int degree = dimension ? 31 - __builtin_clz(polynomial) : width;
    for (int bit = 0; bit < degree; ++bit)
        vectors[bit] = Word(dimension ? Table::minit(dimension - 1, bit) : 1) << (width - 1 - bit);
    for (int bit = degree; bit < width; ++bit) {
        vectors[bit] = vectors[bit - degree] >> degree;
        for (int back = 1; back <= degree; ++back)
            if (polynomial >> (degree - back) & 1) vectors[bit] ^= vectors[bit - back];
    }
}

// The dimensions that Boost lacks lie in closed pages, so that a program which reads them stops.
template <class Word> Word *all_vectors() {
    constexpr size_t width = 8 * sizeof(Word), each = width * sizeof(Word), known = known_dimensions * each;
    const size_t page = getpagesize(), open = (known + page - 1) / page * page;
    char *const start =
        (char *)mmap(nullptr, open + most_dimensions * each, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start, open, PROT_READ | PROT_WRITE)) throw std::bad_alloc();
    Word *const vectors = (Word *)(start + open - known);
    for (unsigned dimension = 0; dimension < known_dimensions; ++dimension)
        fill(dimension, vectors + dimension * width);
    return vectors;
}

template <class Word> Word *kept() {
    static Word *const vectors = all_vectors<Word>();
    return vectors;
}

}  // namespace

void *direction_vectors(int width) { return width == 32 ? (void *)kept<unsigned>() : kept<unsigned long long>(); }

}  // namespace pk::random
