"""The runs that a verdict rests on: the standard trials, and those that tell rounding from a fault or try to break a port."""
