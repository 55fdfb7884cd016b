// The handles of the streams that only kernels can launch into. Those that kernels create come after them.
#pragma once

namespace pk {
constexpr unsigned long tail_stream = 3, fire_and_forget_stream = 4;
}
