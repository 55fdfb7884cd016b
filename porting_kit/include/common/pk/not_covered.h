// For a call that the real library takes and its stand-in does not. A status would let the program go on without it.
#pragma once

#include <stdio.h>
#include <stdlib.h>

namespace pk {

[[noreturn]] inline void not_covered(const char *call, const char *what) {
    fflush(stdout);
    fprintf(stderr, "%s with %s is not covered by the CPU engine\n", call, what);
    abort();
}

}  // namespace pk
