"""Networks in floating point: NumPy and SciPy around the lambdified formulas."""
