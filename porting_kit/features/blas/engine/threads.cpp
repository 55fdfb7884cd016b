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
void start_threads() {
    static const bool started = (openblas_set_num_threads(record::conditions().cores), true);
    (void)started;
}

void object() { objected = true; }
bool take_objection() { return std::exchange(objected, false); }

// In place of the BLAS's own, which prints.
extern "C" int xerbla_(const char *, const int *, int) { return object(), 0; }

}  // namespace pk::blas
