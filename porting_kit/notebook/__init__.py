"""The magics, and the live view of a verification in a cell."""
