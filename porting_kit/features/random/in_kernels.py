"""The names of cuRAND's device API, by whether the kit gives a kernel the same numbers."""

SOBOL_STATES = frozenset(f"curandStateSobol{bits}{ending}" for bits in (32, 64) for ending in ("", "_t"))
# With these alone, the kit gives a kernel what cuRAND does, to the bit.
KEPT = SOBOL_STATES | frozenset(
    {"curand_init", "curandStatePhilox4_32_10", "curandStatePhilox4_32_10_t"}
    | {"curand_uniform", "curand_uniform4", "curand_uniform_double", "curand_uniform2_double"}
)
# A GPU makes these from the same words, but with its fast sine and logarithm.
NEARLY_KEPT = frozenset(
    f"curand_{kind}" for kind in ("normal", "normal2", "normal4", "normal_double", "normal2_double")
)
PREFIXES = ("curand_", "curandState")
