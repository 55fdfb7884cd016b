"""The runs that a verdict rests on: the standard trials, and the reruns that tell rounding from a fault."""
