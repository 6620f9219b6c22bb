"""Metric learning by the average gradient outer product (AGOP), as in recursive feature machines.

Each update sets Σ⁻¹ to a power of the mean of ∇f·∇fᵀ and refits the pilot f, so that
directions in which the outputs do not vary lose weight. The update uses the targets, which makes
leave-one-out optimistic, so cross-validation selects the number of updates.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from rbfsym.engine.input_gradients import compute_gradient_outer_product
from rbfsym.engine.metric import Metric, apply_congruence, multiply_matrices, transpose_matrix
from rbfsym.estimators.dataset import TrainingSet
from rbfsym.estimators.selection.config import CONFIG
from rbfsym.estimators.selection.covariances import estimate_covariance
from rbfsym.estimators.selection.output_layer import (
    Candidate,
    OutputSolver,
    compute_loss_change_bound,
)
from rbfsym.estimators.selection.pilot import fit_pilot
from rbfsym.utils.typing import Array


def learn_metric(
    solver: OutputSolver, dataset: TrainingSet, pilot: Candidate, *, full_covariance: bool
) -> Candidate:
    """Return the pilot under a better metric than its own diagonal one, or else `pilot` itself.

    The updates start from that metric and, with `full_covariance`, also from the same as a
    matrix and from the sample covariance. Only the best start gets more than one update.
    """
    variances = pilot.layer.metric.covariance
    assert variances is not None
    if dataset.n_groups < CONFIG.min_validation_groups or len(variances) == 1:
        return pilot
    starts = [(variances, pilot.width)]
    if full_covariance:
        covariance = estimate_covariance(dataset, variances)
        # Collinear columns need narrow units, which reach no neighbor once they are decorrelated.
        width = fit_pilot(solver, dataset, covariance).width
        starts += [(np.diag(variances), pilot.width), (covariance, width)]
    validations = [_cross_validate_updates(solver, dataset, *start) for start in starts]
    paths = [list(islice(validation, 2)) for validation in validations]
    best_start = np.argmin([losses[1].sum() for losses in paths])
    paths[best_start] += validations[best_start]
    bounds = {
        (index, n_updates): compute_loss_change_bound(
            losses, paths[0][0], CONFIG.validation_z_score
        )
        for index, path in enumerate(paths)
        for n_updates, losses in enumerate(path)
        if (index, n_updates) != (1, 0)  # the same metric as (0, 0)
    }
    index, n_updates = min(bounds, key=bounds.__getitem__)
    if (index, n_updates) == (0, 0):
        return pilot
    pilots = _iterate_updates(solver, dataset, *starts[index])
    learned = next(islice(pilots, n_updates, None))
    learned = fit_pilot(solver, dataset, learned.layer.metric.covariance, learned.width)
    return learned if learned.loss < (1 - CONFIG.min_metric_improvement) * pilot.loss else pilot


def update_covariance(pilot: Candidate, initial: Metric, exponent: float) -> Array:
    """Return the covariance after one AGOP update, in the coordinates that `initial` whitens."""
    product = compute_gradient_outer_product(pilot.layer, pilot.weights, pilot.validation_set.X)
    to_initial = multiply_matrices(
        transpose_matrix(initial.cholesky_factor), pilot.layer.metric.whitener
    )
    if initial.kind == "diagonal":
        eigenvalues, axes = apply_congruence(to_initial, product.diagonal()), np.ones(len(product))
    else:
        eigenvalues, axes = np.linalg.eigh(apply_congruence(to_initial, product))
    weights = eigenvalues.clip(np.finfo(float).tiny) ** exponent
    lengths = (weights / weights.mean() + CONFIG.metric_regularization) ** -0.5
    factor = multiply_matrices(initial.cholesky_factor, axes * lengths)
    return multiply_matrices(factor, transpose_matrix(factor))


def _iterate_updates(
    solver: OutputSolver, dataset: TrainingSet, covariance: Array, width: float
) -> Iterator[Candidate]:
    """Yield the pilot under `covariance`, and after each update."""
    pilot = fit_pilot(solver, dataset, covariance, width, step_factor=None)
    initial = pilot.layer.metric
    yield pilot
    for exponent in CONFIG.metric_exponents:
        covariance = update_covariance(pilot, initial, exponent)
        pilot = fit_pilot(solver, dataset, covariance, pilot.width, 2 if exponent == 1 else None)
        yield pilot


def _cross_validate_updates(
    solver: OutputSolver, dataset: TrainingSet, covariance: Array, width: float
) -> Iterator[Array]:
    """Yield the validation losses after 0, 1, … updates, until they stop falling."""
    dataset = dataset[: 3 * CONFIG.pilot_samples]
    folds = dataset.assign_folds(CONFIG.metric_folds)
    masks = [folds == fold for fold in range(CONFIG.metric_folds)]
    if len(dataset) > 1.5 * CONFIG.pilot_samples:  # one split has enough validation samples
        masks = masks[:1]
    validation_set = dataset.concatenate_folds(masks)
    updates = [_iterate_updates(solver, dataset[~mask], covariance, width) for mask in masks]
    previous_loss = np.inf
    for pilots in zip(*updates, strict=True):
        outputs = [p.compute_outputs(dataset.X[m]) for p, m in zip(pilots, masks, strict=True)]
        yield (losses := validation_set.compute_losses(np.vstack(outputs)))
        if losses.sum() > (1 - CONFIG.min_metric_improvement) * previous_loss:
            return
        previous_loss = losses.sum()
