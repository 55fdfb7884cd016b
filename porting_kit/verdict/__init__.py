"""The one owner of the verdict: a pure function from evidence and a tolerance to a verdict and its reason."""
