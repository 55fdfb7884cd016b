#include "legacy_cub.h"
