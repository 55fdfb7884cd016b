// bfloat16, under the names that the dialect has put in PK_HALF and PK_PAIR.
#pragma once

#include "pk/short_floats.h"

#define PK_WIDEN(stored) __builtin_bit_cast(float, unsigned(stored) << 16)
#define PK_NARROW(value) pk::to_bfloat(value)
#define PK_NAME(before, after) before##bfloat16##after
#include "pk/narrow.inc"
