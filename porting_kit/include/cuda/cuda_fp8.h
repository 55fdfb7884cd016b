// Many programs include this and use none of it. Its own types are not covered, and are refused by name.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
