"""Ridge regression on a hidden layer, with leave-one-out cross-validation of the penalty α.

With the centered AᵀA = V·Λ·Vᵀ and P = A·V, a sample of weight w has the leverage
h = w·(1/Σw + Σ P²/(Λ + α)), and leaving it out divides its residual by 1 − h. One
eigendecomposition thus serves all penalties, as in scikit-learn's RidgeCV. Generalized
cross-validation (GCV) replaces each h by the mean leverage.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.linalg
lazy from scipy.sparse import csr_array

from rbfsym.engine.dataset import Dataset
from rbfsym.engine.hidden_layer import HiddenLayer
from rbfsym.engine.solvers.normal_equations import GRAM_ROUNDING_ERROR, build_normal_equations
from rbfsym.utils.parallel import compute_block_size, run_blocks
from rbfsym.utils.typing import Array

# Relative to the largest eigenvalue of AᵀA. Smaller penalties are below its rounding error.
_RELATIVE_ALPHAS = np.logspace(-13, 1, 29)
_MAX_VALIDATION_SAMPLES = 6000


class Replicates(NamedTuple):
    """Groups of samples with equal or nearly equal inputs, which are validated together."""

    groups: Array
    """A non-negative group label for each sample."""
    repeat_probability: float = 0.0
    """The probability that a future sample belongs to one of these groups."""


@dataclass(frozen=True)
class RidgeSolution:
    """The output layer at the best penalty, with its cross-validation results."""

    alpha: float
    weights: Array
    bias: Array
    degrees_of_freedom: float
    """The sum of the leverages."""
    errors: Array
    """The mean squared validation error of each candidate penalty."""
    validation_indices: Array
    validation_outputs: Array
    """The outputs for those samples, each from the fit without its group."""
    repeat_outputs: Array | None
    """The same from the fit without one repeat, or None if `repeat_probability` is 0."""


def select_ridge(
    layer: HiddenLayer,
    dataset: Dataset,
    *,
    alphas: Array | None = None,
    with_bias: bool = True,
    use_gcv: bool = False,
    replicates: Replicates | None = None,
) -> RidgeSolution:
    """Solve the output layer with the penalty in `alphas` that has the least validation error.

    Leaving out a sample's whole group simulates a new input, and leaving out one repeat of the
    sample simulates a known input. The validation error mixes both by `repeat_probability`.
    By default each sample is its own group.
    """
    Y, sample_weight = dataset.Y, dataset.sample_weight
    n_centers, total_weight = len(layer.centers), sample_weight.sum()
    mean_A, mean_Y, gram, cross, get_design_rows = build_normal_equations(
        layer, dataset, None if with_bias else 0.0
    )
    eigenvalues, V = scipy.linalg.eigh(gram, overwrite_a=True, check_finite=False, driver="evd")
    eigenvalues = eigenvalues.clip(0)
    default_alphas = _RELATIVE_ALPHAS * max(eigenvalues[-1], 1e-12 * total_weight)
    alphas = default_alphas if alphas is None else alphas
    inverses = 1 / (eigenvalues[:, None] + alphas.clip(default_alphas[0]))
    # The penalties are the last axis throughout, since NumPy is slow along the few outputs.
    solutions = (V.T @ cross)[:, :, None] * inverses[:, None]  # (n_centers, n_outputs, n_alphas)
    degrees_of_freedom = eigenvalues @ inverses + with_bias

    def compute_inflation(P: Array, removed_weight: Array, n_folds: float) -> Array:
        """Return 1/(1 − h), of shape (n_rows, 1, n_alphas); NaN where 1 − h is a rounding error."""
        squares, column = P**2, removed_weight[:, None]
        if use_gcv:
            leverage = degrees_of_freedom / n_folds
        else:
            leverage = column * (squares @ inverses + with_bias / total_weight)
        amplification = eigenvalues[-1] * column * (squares @ inverses**2) + 1000
        is_reliable = 1 - leverage > GRAM_ROUNDING_ERROR * amplification
        return np.asarray(1 / np.where(is_reliable, 1 - leverage, np.nan))[:, None]

    groups, repeat_probability = replicates or Replicates(np.arange(len(Y)))
    group_weights = np.bincount(groups, sample_weight)[groups]
    n_all_groups = int(np.count_nonzero(np.bincount(groups)))
    repeat_weight = min(1, sample_weight.min())
    indices, boundaries = _sample_validation_groups(groups)
    case_weights = [1 - repeat_probability, repeat_probability] if repeat_probability else [1]
    residuals = np.empty((len(case_weights), len(indices), Y.shape[1], len(alphas)))

    def validate_groups(block: slice) -> None:
        starts, sizes = boundaries[block], np.diff(boundaries[block.start : block.stop + 1])
        positions = slice(starts[0], starts[-1] + sizes[-1])
        rows = indices[positions]
        P = (get_design_rows(rows) - mean_A) @ V
        training = (P @ solutions.reshape(n_centers, -1)).reshape(len(rows), Y.shape[1], -1)
        training -= (Y[rows] - mean_Y)[:, :, None]
        if len(rows) == len(starts):
            result = training * compute_inflation(P, group_weights[rows], n_all_groups)
        else:  # A group acts as one sample with its mean activations and mean residual.
            mean_P, mean = _average_groups([P, training], sample_weight[rows], sizes)
            inflation = compute_inflation(mean_P, group_weights[indices[starts]], n_all_groups)
            result = training + np.repeat(mean * (inflation - 1), sizes, axis=0)
        residuals[0, positions] = result
        if repeat_probability:
            residuals[1, positions] = training * compute_inflation(
                P, np.full(len(rows), repeat_weight), total_weight / repeat_weight
            )

    n_groups = len(boundaries) - 1
    block_size = compute_block_size(n_centers, n_centers) * n_groups // len(indices)
    run_blocks(validate_groups, n_groups, max(1, block_size))
    squared_errors = np.einsum("cioa,cioa->cia", residuals, residuals)
    errors = case_weights @ (sample_weight[indices] @ squared_errors)
    errors = np.where(np.isnan(errors), np.inf, errors / sample_weight[indices].sum())
    best = errors.argmin() if errors.min() < np.inf else alphas.argmax()
    weights, order = V @ solutions[..., best], indices.argsort()
    outputs = Y[indices[order]] + residuals[..., best][:, order]
    outputs = np.where(np.isnan(outputs), mean_Y, outputs)
    return RidgeSolution(
        float(alphas[best]),
        weights,
        mean_Y - mean_A @ weights,
        float(degrees_of_freedom[best]),
        errors,
        indices[order],
        outputs[0],
        outputs[1] if repeat_probability else None,
    )


def _sample_validation_groups(groups: Array) -> tuple[Array, Array]:
    """Return sample indices sorted by group, and the n_groups + 1 boundaries of the groups."""
    indices = np.arange(len(groups))
    if len(groups) > _MAX_VALIDATION_SAMPLES:
        indices = np.random.default_rng(0).choice(indices, _MAX_VALIDATION_SAMPLES, replace=False)
    indices = indices[groups[indices].argsort(kind="stable")]
    return indices, np.flatnonzero(np.diff(groups[indices], prepend=-1, append=-1))


def _average_groups(arrays: list[Array], weights: Array, sizes: Array) -> list[Array]:
    """Return each array's weighted means over consecutive runs of rows with these `sizes`."""
    boundaries = np.append(0, sizes.cumsum())
    fractions = weights / np.add.reduceat(weights, boundaries[:-1]).repeat(sizes)
    # A sparse product is several times faster than `reduceat` over the rows of a matrix.
    averaging = csr_array((fractions, np.arange(len(weights)), boundaries))
    return [(averaging @ A.reshape(len(A), -1)).reshape(-1, *A.shape[1:]) for A in arrays]
