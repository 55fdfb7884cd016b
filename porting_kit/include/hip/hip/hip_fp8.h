// As cuda_fp8.h, it has only what it brings along.
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
