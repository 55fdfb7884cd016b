rtol = 1e-6
