// Samples include this and use none of it. Several GPUs and callbacks are not supported.
#include "cufft.h"
