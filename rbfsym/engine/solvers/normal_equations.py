"""The normal equations (AᵀA + αI)·w = AᵀY of a hidden layer, centered to eliminate the bias."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.linalg

from rbfsym.engine.dataset import Dataset
from rbfsym.engine.hidden_layer import HiddenLayer
from rbfsym.utils.parallel import accumulate_blocks, compute_block_size
from rbfsym.utils.typing import Array

GRAM_ROUNDING_ERROR = 1e-14
"""The error of AᵀA, relative to its largest eigenvalue."""


class NormalEquations(NamedTuple):
    """The weighted means of A and Y, and AᵀA and AᵀY centered on them."""

    mean_A: Array
    mean_Y: Array
    gram: Array
    cross: Array
    get_design_rows: Callable[[Array | slice], Array]
    """Returns rows of A, which is stored if it is a single block and else recomputed."""


def build_normal_equations(
    layer: HiddenLayer, dataset: Dataset, fixed_bias: Array | float | None
) -> NormalEquations:
    """Build the normal equations. With a `fixed_bias`, the means are 0 and that bias."""
    X, Y, sample_weight = dataset.X, dataset.Y, dataset.sample_weight
    n_centers, total_weight = len(layer.centers), sample_weight.sum()
    block_size = compute_block_size(n_centers, n_centers)
    stored_A = layer(X) if len(X) <= block_size else None

    def get_design_rows(rows: Array | slice) -> Array:
        return layer(X[rows]) if stored_A is None else stored_A[rows]

    is_centered = fixed_bias is None
    mean_Y = (
        np.einsum("i,ij->j", sample_weight, Y) / total_weight
        if is_centered
        else np.full(Y.shape[1], fixed_bias)
    )
    # Wide units are nearly constant. Subtracting an approximate mean first avoids cancellation.
    shift = is_centered * get_design_rows(slice(0, None, -(-len(X) // 16))).mean(axis=0)

    def compute_products(rows: slice) -> tuple[Array, Array, Array]:
        sqrt_weight = np.sqrt(sample_weight[rows, None])
        A = get_design_rows(rows) - shift
        A *= sqrt_weight
        return A.T @ A, A.T @ ((Y[rows] - mean_Y) * sqrt_weight), sqrt_weight[:, 0] @ A

    gram, cross, column_sums = accumulate_blocks(compute_products, len(X), block_size, 2)
    shifted_mean = is_centered * column_sums / total_weight
    gram -= np.outer(total_weight * shifted_mean, shifted_mean)
    return NormalEquations(shift + shifted_mean, mean_Y, gram, cross, get_design_rows)


def solve_ridge_cholesky(
    layer: HiddenLayer, dataset: Dataset, alpha: float, fixed_bias: Array | float | None
) -> tuple[Array, Array]:
    """Return the weights and the bias, with `alpha` raised to the rounding error of AᵀA."""
    mean_A, mean_Y, gram, cross, _ = build_normal_equations(layer, dataset, fixed_bias)
    total_weight = dataset.sample_weight.sum()
    min_alpha = GRAM_ROUNDING_ERROR * (
        gram.trace() + np.finfo(float).eps * total_weight * mean_A @ mean_A
    )
    gram[np.diag_indices_from(gram)] += max(alpha, min_alpha, 1e-30 * total_weight)
    factor = scipy.linalg.cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
    weights = scipy.linalg.cho_solve(factor, cross, check_finite=False)
    return weights, mean_Y - mean_A @ weights
