#include <thrust/system/cuda/error.h>
