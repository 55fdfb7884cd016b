"""The runs that a verdict rests on: those that each one needs, and further ones that try to break a port."""
