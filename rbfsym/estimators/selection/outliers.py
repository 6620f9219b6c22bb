"""Robust regression by pseudo-observations (Huber, "Robust Statistics", 1981).

A target with an extreme validation residual is moved toward the pilot's prediction, and the pilot
is refitted. Every later step then is ordinary least squares on the cleaned targets.
"""

from copy import replace

import numpy as np

from rbfsym.estimators.dataset import TrainingSet
from rbfsym.estimators.selection.config import CONFIG
from rbfsym.estimators.selection.output_layer import (
    Candidate,
    OutputSolver,
    compute_loss_change_bound,
)
from rbfsym.estimators.selection.pilot import fit_pilot
from rbfsym.utils.typing import Array

_MAX_ITER = 4
# Beyond this multiple of the threshold, about where Tukey's biweight ends, a target is replaced.
_REJECTION_FACTOR = 1.5
_MIN_THRESHOLD = 0.25  # in robust standard deviations of the targets: less is approximation error
# In the same unit. Without this first clipping, neighboring outliers would mask each other.
_INITIAL_THRESHOLD = 4
_MIN_EXCESS = 0.4  # the fraction of the squared error that moving the outliers must remove
_MIN_RELATIVE_GAIN = 0.01
_SIGNAL_Z_SCORE = 2  # Four outliers that predict each other cannot exceed it by themselves.


def clean_targets(
    solver: OutputSolver, dataset: TrainingSet, pilot: Candidate, X: Array, Y: Array
) -> Array | None:
    """Return Y with its outliers moved, or None if that does not improve the pilot.

    `dataset` and `pilot` are the search's. X and Y are in the same units, and begin with the
    samples of `dataset`.
    """
    subset = pilot.validation_set
    median, target_scale = _estimate_location_scale(subset.Y, subset.sample_weight)
    target_scale[target_scale == 0] = np.inf  # a mostly constant target has no outliers
    targets = subset.Y.clip(*(median + np.outer([-1, 1], _INITIAL_THRESHOLD * target_scale)))

    def move_outliers(values: Array, predictions: Array) -> Array:
        """Clip each residual at the threshold, or set it to 0 if it is far beyond."""
        # Near a peak or on a steep tail, an error in proportion to the prediction is no outlier.
        limits = np.maximum(threshold, 2 * (abs(predictions - median) - target_scale))
        clipped = values.clip(predictions - limits, predictions + limits)
        return np.where(
            abs(values - predictions) > _REJECTION_FACTOR * limits, predictions, clipped
        )

    robust, threshold = pilot, np.full(Y.shape[1], np.inf)
    for _ in range(_MAX_ITER):
        if (targets != robust.validation_set.Y).any():
            covariance = pilot.layer.metric.covariance
            all_targets = np.vstack([targets, dataset.Y[len(subset) :]])
            robust = fit_pilot(solver, replace(dataset, Y=all_targets), covariance, robust.width)
        offset, scale = _estimate_location_scale(
            subset.Y - robust.validation_outputs, subset.sample_weight
        )
        previous_threshold = threshold
        threshold = np.maximum(CONFIG.outlier_threshold * scale, _MIN_THRESHOLD * target_scale)
        targets = move_outliers(subset.Y, robust.validation_outputs + offset)
        if _compute_excess_fraction(subset, targets, robust.validation_outputs) < _MIN_EXCESS:
            return None
        if np.all(threshold >= 0.9 * previous_threshold):
            break
    if not _is_improvement(subset, robust.validation_outputs, pilot.validation_outputs):
        return None
    cleaned = move_outliers(Y, robust.compute_outputs(X) + offset)
    cleaned[: len(subset)] = targets
    return cleaned


def _estimate_location_scale(values: Array, sample_weight: Array) -> tuple[Array, Array]:
    """Return each column's median, and its scaled median absolute deviation."""

    def compute_median(array: Array) -> Array:
        return np.quantile(array, 0.5, axis=0, weights=sample_weight, method="inverted_cdf")

    median = compute_median(values)
    return median, 1.4826 * compute_median(abs(values - median))


def _compute_excess_fraction(dataset: TrainingSet, targets: Array, outputs: Array) -> float:
    """Return the fraction of the squared error that vanishes if `targets` replace the original."""
    before, after = (dataset.sample_weight @ (Y - outputs) ** 2 for Y in (dataset.Y, targets))
    return float(1 - after.sum() / before.sum()) if before.any() else 0.0


def _is_improvement(dataset: TrainingSet, outputs: Array, baseline_outputs: Array) -> bool:
    """Return whether the absolute error falls, and the residual variance does not clearly rise.

    The second condition keeps a narrow peak that the baseline predicts from counting as noise.
    """
    fractions = dataset.sample_weight / dataset.sample_weight.sum()
    residuals = np.array([dataset.Y - outputs, dataset.Y - baseline_outputs])
    errors, baseline_errors = abs(residuals).sum(axis=2) * fractions
    deviations = residuals - (fractions @ residuals)[:, None]
    squares, baseline_squares = np.vecdot(deviations, deviations) * fractions
    change = compute_loss_change_bound(errors, baseline_errors, CONFIG.validation_z_score)
    return bool(
        change < -_MIN_RELATIVE_GAIN * baseline_errors.sum()
        and compute_loss_change_bound(squares, baseline_squares, -_SIGNAL_Z_SCORE) < 0
    )
