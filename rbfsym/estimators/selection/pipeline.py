"""The steps of a fit, in order. docs/fit-real-data.md explains each."""

from collections.abc import Callable
from copy import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rbfsym.codegen import compile_basis
from rbfsym.engine.input_transform import AsinhTransform
from rbfsym.engine.network import Network
from rbfsym.engine.solvers.least_squares import solve_least_squares
from rbfsym.estimators.dataset import TrainingSet
from rbfsym.estimators.selection.config import CONFIG
from rbfsym.estimators.selection.covariances import estimate_covariance, list_scalings
from rbfsym.estimators.selection.fine_tuning import FineTuner
from rbfsym.estimators.selection.initialization import Initializer
from rbfsym.estimators.selection.metric_learning import learn_metric
from rbfsym.estimators.selection.outliers import clean_targets
from rbfsym.estimators.selection.output_layer import Candidate
from rbfsym.estimators.selection.parameters import Parameters
from rbfsym.estimators.selection.pilot import fit_pilot, select_scaling
from rbfsym.estimators.selection.replicates import find_replicates
from rbfsym.utils.typing import Array

STEP_COUNT = 4


class FitResult(NamedTuple):
    """The final network, the candidate that it was solved from, and the fine-tuning iterations."""

    network: Network
    candidate: Candidate
    n_iter: int


def fit_network(
    parameters: Parameters,
    full_set: TrainingSet,
    rng: np.random.Generator,
    report_progress: Callable[[int, str], object],
) -> FitResult:
    """Select and fit a network. `report_progress` gets the completed steps and a description."""
    report_progress(0, "metric")
    full_set, dataset, transform, pilot, learned = _select_inputs(parameters, full_set)
    if parameters.error_goal:
        scale = _compute_target_scaling(parameters, full_set)[1][0]
        parameters = replace(parameters, error_goal=parameters.error_goal / scale**2)

    report_progress(1, "centers and radii")
    initializer = Initializer(parameters, full_set, rng)
    candidate = initializer.fit_candidate(
        dataset, _get_covariance(parameters, dataset, learned), learned
    )

    report_progress(2, "fine-tuning")
    tuner, n_iter = FineTuner(initializer, dataset, partial(report_progress, 2)), 0
    if _needs_fine_tuning(parameters, dataset, len(candidate.layer.centers)):
        if not parameters.early_stopping:
            candidate, n_iter = tuner.train_to_max_iter(candidate)
        else:
            # Fine-tuning learns its own metric, and cannot restore a suppressed direction.
            initial = candidate
            if (
                pilot
                and learned
                and pilot.loss > learned.loss > CONFIG.max_warm_start_loss_ratio * pilot.loss
            ):
                covariance = pilot.layer.metric.covariance
                initial = initializer.fit_candidate(dataset, covariance, pilot, step_factor=None)
            candidate, n_iter = tuner.train_with_early_stopping(candidate, initial)

    report_progress(3, "output weights")
    layer, solver = initializer.expand_covariance(candidate.layer, dataset), parameters.solver
    if solver.alphas is None or (len(solver.alphas) > 1 and candidate.alpha):
        network = solver.solve_network(layer, full_set, candidate.alpha)
    else:  # a given penalty may be too small for the normal equations
        arrays = full_set.X, full_set.Y, full_set.sample_weight
        solution = solve_least_squares(
            layer, *arrays, alpha=candidate.alpha, with_bias=solver.with_bias
        )
        network = Network.from_layer(layer, *solution)
    report_progress(STEP_COUNT, "done")
    return FitResult(replace(network, input_transform=transform), candidate, n_iter)


class _Inputs(NamedTuple):
    """The result of the first step. Without a width to select, the pilots are None."""

    full_set: TrainingSet
    """With compressed tails and cleaned targets."""
    search_set: TrainingSet
    """Its first samples, with standardized targets and replicate groups."""
    transform: AsinhTransform | None
    scaled_pilot: Candidate | None
    learned_pilot: Candidate | None


def _select_inputs(parameters: Parameters, full_set: TrainingSet) -> _Inputs:
    """Select the input transform and the metric, and repeat that if the targets have outliers."""
    offsets, scales = _compute_target_scaling(parameters, full_set)
    Y, solver = (full_set.Y - offsets) / scales, parameters.pilot_solver
    dataset = replace(full_set, Y=Y)[: CONFIG.max_search_samples]
    dataset = replace(dataset, replicates=find_replicates(dataset))
    pilot, transform = _fit_first_pilot(parameters, dataset)
    X = transform(full_set.X) if transform else full_set.X
    dataset, learned = replace(dataset, X=X[: len(dataset)]), pilot
    if pilot and parameters.metric != "given":
        learned = learn_metric(solver, dataset, pilot, full_covariance=parameters.full_covariance)
    if learned and parameters.cleans_targets and full_set.labels is None:
        cleaned = clean_targets(solver, dataset, learned, X, Y)
        if cleaned is not None:
            targets = np.where(cleaned == Y, full_set.Y, offsets + scales * cleaned)
            return _select_inputs(
                replace(parameters, cleans_targets=False), replace(full_set, Y=targets)
            )
    return _Inputs(replace(full_set, X=X), dataset, transform, pilot, learned)


def _compute_target_scaling(parameters: Parameters, dataset: TrainingSet) -> tuple[Array, Array]:
    """Return offsets and scales that make all regression outputs count alike. α is unaffected."""
    Y = dataset.Y
    if dataset.labels is not None:
        return np.zeros(1), np.ones(1)
    offsets = np.median(Y, axis=0) * parameters.solver.with_bias
    scales = np.sqrt(((Y - offsets) ** 2).mean(axis=0))
    scales[scales == 0] = 1
    # error_goal applies to all outputs in their own units.
    return offsets, scales.max(keepdims=True) if parameters.error_goal else scales


def _fit_first_pilot(
    parameters: Parameters, dataset: TrainingSet
) -> tuple[Candidate | None, AsinhTransform | None]:
    """Return a pilot and its input transform. Absolute radii need no pilot."""
    solver = parameters.pilot_solver
    if parameters.metric != "given" and not parameters.has_absolute_radii:
        return select_scaling(solver, dataset, allow_transform=parameters.compresses_tails)
    if parameters.metric == "given" and (parameters.radii == "auto" or parameters.centers == "ols"):
        return fit_pilot(solver, dataset, _get_covariance(parameters, dataset, None)), None
    return None, None


def _get_covariance(
    parameters: Parameters, dataset: TrainingSet, pilot: Candidate | None
) -> Array | None:
    """Return the shared covariance under which the centers are initialized."""
    if pilot:
        return pilot.layer.metric.covariance
    if parameters.metric == "given":
        given = parameters.given_covariance
        return given.mean(axis=0) if given is not None and given.ndim == 3 else given
    variances = list_scalings(dataset)[0]  # absolute radii are in standard deviations
    return estimate_covariance(dataset, variances) if parameters.full_covariance else variances


def _needs_fine_tuning(parameters: Parameters, dataset: TrainingSet, n_centers: int) -> bool:
    """Return whether fine-tuning is requested and, under early stopping, is likely to help."""
    is_piecewise_constant = compile_basis(parameters.solver.basis).is_piecewise_constant
    if not parameters.optimizer or not parameters.max_iter or is_piecewise_constant:
        return False
    if not parameters.early_stopping:
        return True
    # On a small dataset it pays only for a regression whose automatic center count is at its cap.
    if parameters.n_centers is None and parameters.metric == "auto":
        is_capped = dataset.labels is None and dataset.n_groups > n_centers >= CONFIG.center_caps[0]
        return is_capped or dataset.n_groups > CONFIG.max_small_dataset_size
    return dataset.n_groups >= CONFIG.min_validation_groups
