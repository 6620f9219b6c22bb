"""The float64 exponential of large arrays, which takes most of a Gaussian network's time.

NumPy vectorizes it only with AVX-512. With AVX2, SLEEF's version in Blosc2 is 2.5 times as fast.
"""

from functools import cache
from typing import Any

import numpy as np
lazy import blosc2

USE_BLOSC2 = np.lib.introspect.opt_func_info("^exp$")["exp"]["dd"]["current"] == "X86_V3"
_MIN_BLOSC2_SIZE = 5000  # For smaller arrays, the call overhead exceeds the gain.
_BLOSC2_OVERFLOW_FLAG = 4
_MIN_CLIPPED_SIZE = 1000
_MIN_EXPONENT = -707.0


def compute_exp(x: Any, *, overwrite: bool = False) -> Any:
    """Compute ``numpy.exp(x)``. With `overwrite`, the result may replace a two-dimensional `x`."""
    if getattr(x, "size", 0) < _MIN_CLIPPED_SIZE or x.dtype != float:
        return np.exp(x)
    if USE_BLOSC2 and x.size >= _MIN_BLOSC2_SIZE:
        result, status = _compile_blosc2_kernel().evaluate({"x": x}, return_status=True)
        if not status["flags"] & _BLOSC2_OVERFLOW_FLAG:  # Only NumPy reports to `numpy.errstate`.
            return result
    out = x if overwrite and x.ndim == 2 else None
    if not x.min() < _MIN_EXPONENT:
        return np.exp(x, out=out)
    # numpy.exp is up to ten times slower where its result underflows.
    result = x.clip(_MIN_EXPONENT, np.inf, out=out)
    np.exp(result, out=result)
    result -= np.exp(_MIN_EXPONENT)  # about 10⁻³⁰⁷, so that an underflow is still exactly 0
    return result


@cache
def _compile_blosc2_kernel() -> blosc2.MenudetKernel:
    def exp(x):  # type: ignore[no-untyped-def]  # Blosc2 reads annotations as dtypes.
        return np.exp(x)

    with blosc2.compute_options(math_backend="sleef"):
        return blosc2.menudet(exp).specialize(np.zeros(1))
