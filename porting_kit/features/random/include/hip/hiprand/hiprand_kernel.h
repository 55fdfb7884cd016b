#include "hiprand/hiprand.h"
