"""Forward selection of centers by orthogonal least squares (Chen, Cowan and Grant, 1991).

With the selected columns of A projected out, a candidate column a lowers the squared error by
‖aᵀY‖²/‖a‖². The projections are those of a Cholesky factorization of AᵀA that pivots on this gain.
"""

from collections.abc import Iterator

import numpy as np

from rbfsym.engine.dataset import Dataset
from rbfsym.engine.hidden_layer import HiddenLayer
from rbfsym.engine.solvers.normal_equations import build_normal_equations
from rbfsym.utils.typing import Array

_RANK_TOLERANCE = 1e-12  # a column that keeps a smaller fraction of ‖a‖² is linearly dependent


def select_forward(
    candidates: HiddenLayer,
    dataset: Dataset,
    max_centers: int,
    error_goal: float,
    *,
    with_bias: bool,
) -> Array:
    """Return the indices of units, in order, until the mean squared error reaches `error_goal`."""
    _, mean_Y, gram, cross, _ = build_normal_equations(
        candidates, dataset, None if with_bias else 0.0
    )
    error = dataset.sample_weight @ ((dataset.Y - mean_Y) ** 2).sum(axis=1)
    max_error = error_goal * dataset.sample_weight.sum() * dataset.Y.shape[1]
    selected: list[int] = []
    for index, gains in generate_selection_steps(gram, cross):
        selected.append(index)
        error -= gains[index]
        if len(selected) >= max_centers or error <= max_error:
            break
    return np.array(selected or [0])


def generate_selection_steps(gram: Array, cross: Array) -> Iterator[tuple[int, Array]]:
    """Yield each step's column index and all columns' gains, overwriting `cross` = AᵀY."""
    squared_norms, factor = gram.diagonal().copy(), np.empty(gram.shape)
    for step in range(len(gram)):
        independent = np.flatnonzero(squared_norms > _RANK_TOLERANCE * gram.diagonal())
        if not independent.size:
            return
        gains = np.zeros(len(gram))
        gains[independent] = (cross[independent] ** 2).sum(axis=1) / squared_norms[independent]
        pivot = int(independent[gains[independent].argmax()])
        yield pivot, gains
        norm = np.sqrt(squared_norms[pivot])
        factor[step] = (gram[pivot] - factor[:step, pivot] @ factor[:step]) / norm
        cross -= np.outer(factor[step], cross[pivot] / norm)
        squared_norms -= factor[step] ** 2
        squared_norms[pivot] = 0
