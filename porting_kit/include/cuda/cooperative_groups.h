#pragma once
#include "cuda_runtime.h"
#include "pk/groups.h"
