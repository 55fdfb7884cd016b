// SPIR-V's built-in functions, in the engine's terms. builtins.py instantiates those that a program calls.
// Each takes its result's type first. Integers come as unsigned: SPIR-V has signs in names, and not in types.
#pragma once

#include "atomics.h"
#include "conversions.h"
#include "groups.h"
#include "integers.h"
#include "real_functions.h"
#include "work_items.h"
