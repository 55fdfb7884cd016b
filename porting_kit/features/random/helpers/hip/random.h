// What hipRAND has in another form.

//: random_word
#include <hiprand/hiprand_kernel.h>
// As curand, which gives 64 bits from a state that has them.
template <class State> __device__ unsigned random_word(State *state) { return hiprand(state); }
__device__ inline unsigned long long random_word(hiprandStateSobol64 *state) { return hiprand_long_long(state); }
