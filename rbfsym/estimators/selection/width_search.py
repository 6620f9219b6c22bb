"""A line search for the width: the mean radius as a multiple of the samples' spread."""

import math
from copy import replace
from functools import cache

import numpy as np

from rbfsym.codegen import compile_basis
from rbfsym.engine.hidden_layer import HiddenLayer
from rbfsym.engine.metric import Metric
from rbfsym.engine.radii import compute_nearest_center_radii
from rbfsym.estimators.dataset import TrainingSet
from rbfsym.estimators.selection.config import CONFIG
from rbfsym.estimators.selection.extrapolation import exceeds_target_range, generate_probes
from rbfsym.estimators.selection.output_layer import (
    Candidate,
    OutputSolver,
    compute_loss_change_bound,
)
from rbfsym.utils.typing import Array


def estimate_spread(X: Array, centers: Array, metric: Metric) -> float:
    """Estimate the root mean square distance of the samples from their mean, without outliers."""
    X = np.vstack([X[:400], centers[:1]])  # a single sample has its distance to a center
    differences = metric.whiten(np.diff(X, axis=0), np.arange(len(X) - 1) % len(centers))
    squared = np.sort(np.vecdot(differences, differences))
    inliers = squared[squared / 100 <= (squared[len(squared) * 9 // 10] or squared[-1])]
    return float(np.sqrt(inliers.mean() / 2)) or 1.0


def search_width(
    solver: OutputSolver,
    dataset: TrainingSet,
    centers: Array,
    metric: Metric,
    initial_width: float,
    step_factor: float | None,
    relative_radii: Array | float = 1,
    *,
    try_narrow_start: bool = False,
) -> Candidate:
    """Divide or multiply the width by `step_factor` while the loss falls. None keeps the width."""
    spread = estimate_spread(dataset.X, centers, metric)
    unit_radii = np.full(len(centers), spread * relative_radii / np.mean(relative_radii))

    @cache
    def fit_step(step: float) -> Candidate:
        width = initial_width * (step_factor or 1) ** step
        layer = HiddenLayer(centers, width * unit_radii, solver.basis, metric)
        return replace(solver.fit_candidate(layer, dataset), width=width)

    if step_factor is None:
        return fit_step(0)
    if compile_basis(solver.basis).is_discontinuous:
        # The loss is ragged: scan it, and take the widest fit within a standard error of the best.
        fits = [fit_step(step / 2) for step in range(4, -7, -1)]
        best = min(fits, key=lambda fit: fit.loss)
        return next(f for f in fits if compute_loss_change_bound(f.losses, best.losses, -1) <= 0)

    def is_in_bounds(step: int) -> bool:
        return CONFIG.width_bounds[0] < initial_width * step_factor**step < CONFIG.width_bounds[1]

    def is_improvement(step: int, baseline_step: int) -> bool:
        max_loss = (1 - CONFIG.min_relative_improvement) * fit_step(baseline_step).loss
        return fit_step(step).loss < max_loss

    probes = generate_probes(dataset.X) if dataset.labels is None else None

    def is_unstable(step: int) -> bool:
        """Return whether the fit diverges at the probes, and a narrower one is about as good.

        A correct fit to a growing target also leaves its range, but has a much lower loss.
        """
        return (
            probes is not None
            and exceeds_target_range(fit_step(step), probes, dataset.Y)
            and fit_step(step).loss > CONFIG.max_divergent_loss_ratio * fit_step(step - 1).loss
        )

    step = 0
    if try_narrow_start:  # a target that oscillates leaves the loss flat at all large widths
        spacing = compute_nearest_center_radii(centers, metric).mean() / spread
        narrow_width = max(spacing / 2, CONFIG.width_bounds[0])
        narrow_step = round(math.log(narrow_width / initial_width, step_factor))
        if narrow_step < -1 and is_improvement(narrow_step, 0):
            step = narrow_step
    first_step = step
    while is_in_bounds(step - 1) and (is_unstable(step) or is_improvement(step - 1, step)):
        step -= 1
    while step >= first_step and is_in_bounds(step + 1) and is_improvement(step + 1, step):
        if is_unstable(step + 1):
            break
        step += 1
    return fit_step(step)
