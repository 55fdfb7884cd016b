// PTX's instructions, as the engine runs them. engine/ptx/generating.py writes the calls.
// Each is a template of M, which has its modifiers and types. It takes its results first.
#pragma once

#include "ptx_floats.h"
#include "ptx_integers.h"
#include "ptx_matrices.h"
#include "ptx_memory.h"
#include "ptx_threads.h"
