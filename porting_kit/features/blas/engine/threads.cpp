// What pk/blas.h needs of OpenBLAS beside its routines.
#include <utility>

#include "pk/blas_work.h"
#include "recorder.h"

extern "C" void openblas_set_num_threads(int count);

namespace pk::blas {
namespace {

thread_local bool objected;

}  // namespace

// It is loaded with none. Threads that start within a call inherit that call's access to device memory.
// They spin as they wait for each other, which on a busy machine costs a small call many times its work.
void choose_threads(long elements) {
    static int current = 1;
    const int wanted = elements < 1 << 17 ? 1 : record::conditions().cores;
    if (wanted != current) openblas_set_num_threads(current = wanted);
}

void object() { objected = true; }
bool take_objection() { return std::exchange(objected, false); }

// In place of the BLAS's own, which prints.
extern "C" int xerbla_(const char *, const int *, int) { return object(), 0; }

}  // namespace pk::blas
