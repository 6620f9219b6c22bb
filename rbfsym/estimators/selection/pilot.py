"""The pilot model: a small network that is cheap enough to refit for every choice of inputs."""

from copy import replace

import numpy as np

from rbfsym.engine.input_transform import AsinhTransform
from rbfsym.engine.metric import Metric
from rbfsym.estimators.dataset import TrainingSet
from rbfsym.estimators.selection.centers import find_distinct_rows
from rbfsym.estimators.selection.config import CONFIG
from rbfsym.estimators.selection.covariances import list_scalings
from rbfsym.estimators.selection.long_tails import fit_tail_transform
from rbfsym.estimators.selection.output_layer import (
    Candidate,
    OutputSolver,
    compute_loss_change_bound,
)
from rbfsym.estimators.selection.width_search import search_width
from rbfsym.utils.typing import Array


def fit_pilot(
    solver: OutputSolver,
    dataset: TrainingSet,
    covariance: Array | None,
    width: float | None = None,
    step_factor: float | None = 2,
) -> Candidate:
    """Fit a pilot on the first samples, with the first distinct ones as its centers.

    The search for its width starts at `width` or, for None, at both a wide and a narrow one.
    """
    dataset = dataset[: CONFIG.pilot_samples]
    n_centers = np.clip(len(dataset) // CONFIG.samples_per_pilot_center, *CONFIG.pilot_centers)
    centers = find_distinct_rows(dataset.X, int(n_centers))
    metric = Metric(covariance, *centers.shape[::-1])
    return search_width(
        solver,
        dataset,
        centers,
        metric,
        width or CONFIG.initial_width,
        step_factor,
        try_narrow_start=width is None,
    )


def select_scaling(
    solver: OutputSolver, dataset: TrainingSet, *, allow_transform: bool
) -> tuple[Candidate, AsinhTransform | None]:
    """Return the pilot with the best column scaling, and the transform of X that it assumes."""
    standard, *alternatives = list_scalings(dataset)
    best = fit_pilot(solver, dataset, standard)
    # The prior in favor of standardization guards against noisy losses on small datasets.
    z_score = CONFIG.scaling_z_score if len(dataset) <= CONFIG.max_small_dataset_size else 0
    for variances in alternatives:
        pilot = fit_pilot(solver, dataset, variances, best.width)
        if compute_loss_change_bound(pilot.losses, best.losses, z_score) < 0:
            best = pilot
    if allow_transform and (transform := fit_tail_transform(dataset.X)):
        transformed = replace(dataset, X=transform(dataset.X))
        # The best width under long tails is far too narrow to start from.
        pilot = fit_pilot(solver, transformed, list_scalings(transformed)[0])
        if pilot.loss < best.loss:
            return pilot, transform
    return best, None
