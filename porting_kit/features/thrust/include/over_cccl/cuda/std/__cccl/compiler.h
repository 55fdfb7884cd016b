#pragma once
#include <hide_cuda.inc>
#include_next <cuda/std/__cccl/compiler.h>
#include <show_cuda.inc>
