"""Fine-tuning: gradient training of the centers, radii and covariance, with early stopping."""

from collections.abc import Callable
from copy import replace
from dataclasses import dataclass
from typing import Any

import numpy as np

from rbfsym.engine.hidden_layer import HiddenLayer
from rbfsym.engine.network import Network
from rbfsym.engine.optimizers.online import LearningRates
from rbfsym.engine.radii import compute_nearest_center_radii
from rbfsym.engine.train import Run, train
from rbfsym.estimators.dataset import TrainingSet
from rbfsym.estimators.selection.config import CONFIG
from rbfsym.estimators.selection.initialization import Initializer
from rbfsym.estimators.selection.output_layer import Candidate, compute_loss_change_bound
from rbfsym.utils.parallel import run_blocks
from rbfsym.utils.typing import Array


class EarlyStopping:
    """A training callback that records the validation outputs, and stops when they stall.

    `outputs[0]` are those of `baseline`, and `outputs[i]` those after i iterations from `initial`.
    """

    def __init__(
        self,
        validation_set: TrainingSet,
        initial: Network,
        baseline: Network,
        n_iter_no_change: int,
    ) -> None:
        self._validation_set, self._n_iter_no_change = validation_set, n_iter_no_change
        self.outputs = [baseline.predict_validated(validation_set.X)]
        self.best_network, self.best_iteration, self._best_loss = initial, 0, np.inf

    def __call__(self, network: Network) -> bool:
        """Record one iteration, and return whether training should stop."""
        iteration = len(self.outputs)
        self.outputs.append(network.predict_validated(self._validation_set.X))
        loss = self._validation_set.compute_losses(self.outputs[-1], calibrated=False).sum()
        if loss < (1 - CONFIG.min_relative_improvement) * self._best_loss:
            self.best_network, self.best_iteration, self._best_loss = network, iteration, loss
        return iteration - self.best_iteration >= self._n_iter_no_change


@dataclass(frozen=True)
class FineTuner:
    """Trains candidates on `dataset`. Its methods return a candidate and its iteration count."""

    initializer: Initializer
    dataset: TrainingSet
    report_progress: Callable[[str], object]

    def train_to_max_iter(self, candidate: Candidate) -> tuple[Candidate, int]:
        """Train without early stopping."""
        network = self._solve_network(candidate.layer, candidate.alpha, self.dataset)
        max_iter = self.initializer.parameters.max_iter
        run = self._train_network(network, candidate.alpha, self.dataset, max_iter)
        return replace(candidate, layer=run.network.layer), len(run.errors) - 1

    def train_with_early_stopping(
        self, baseline: Candidate, initial: Candidate
    ) -> tuple[Candidate, int]:
        """Train `initial` for the best number of iterations, or return `baseline` and 0."""
        dataset, initial = self.dataset, self._narrow_radii(initial)
        masks = _select_validation_folds(dataset)
        folds = self._train_folds(baseline, initial, masks)
        validation_set = dataset.concatenate_folds(masks)

        def get_outputs(iteration: int) -> Array:
            return np.vstack(
                [fold.outputs[min(iteration, len(fold.outputs) - 1)] for fold in folds]
            )

        losses = [
            validation_set.compute_losses(get_outputs(iteration), calibrated=False)
            for iteration in range(max(len(fold.outputs) for fold in folds))
        ]
        z_score = CONFIG.validation_z_score
        n_iter = int(np.argmin([compute_loss_change_bound(x, losses[0], z_score) for x in losses]))
        if not n_iter:
            return baseline, 0
        # A fold's network has seen most of the samples, so it needs only a few more iterations.
        network = min(folds, key=lambda fold: abs(fold.best_iteration - n_iter)).best_network
        run = self._train_network(network, initial.alpha, dataset, -(-n_iter // 4))
        trained = replace(
            initial,
            layer=run.network.layer,
            validation_set=validation_set,
            validation_outputs=get_outputs(n_iter),
            repeat_outputs=None,
        )
        return trained, n_iter

    def _train_folds(
        self, baseline: Candidate, initial: Candidate, masks: list[Array]
    ) -> list[EarlyStopping]:
        """Train `initial` without each mask's samples, concurrently, until their loss stalls."""
        dataset, max_iter = self.dataset, self.initializer.parameters.max_iter
        n_iter_no_change = CONFIG.n_iter_no_change[len(dataset) > CONFIG.max_small_dataset_size]
        training_sets = [dataset[~mask] for mask in masks]
        folds = [  # built serially, because they draw from one random generator
            EarlyStopping(
                dataset[mask],
                self._rebuild_network(initial, training_set),
                self._rebuild_network(baseline, training_set),
                n_iter_no_change,
            )
            for mask, training_set in zip(masks, training_sets, strict=True)
        ]

        def train_fold(block: slice) -> None:
            fold, training_set = folds[block.start], training_sets[block.start]
            self._train_network(fold.best_network, initial.alpha, training_set, max_iter, fold)

        run_blocks(train_fold, len(folds), 1)
        return folds

    def _narrow_radii(self, candidate: Candidate) -> Candidate:
        """Return a starting point with narrower units and a larger penalty, where those are "auto".

        Fixed centers need wide units with large weights that cancel. Centers that can move
        generalize better if each unit only reaches its neighbors.
        """
        parameters, layer = self.initializer.parameters, candidate.layer
        if parameters.radii != "auto" or parameters.optimizer != "lbfgs" or len(layer.radii) == 1:
            return candidate
        radius_factor, alpha_factor = (
            (CONFIG.regression_radius_factor, CONFIG.regression_alpha_factor)
            if self.dataset.labels is None
            else (CONFIG.classification_radius_factor, CONFIG.classification_alpha_factor)
        )
        spacing = compute_nearest_center_radii(layer.centers, layer.metric).mean()
        radii = layer.radii * min(1, radius_factor * spacing / layer.radii.mean())
        layer = HiddenLayer(layer.centers, radii, layer.basis, layer.metric)
        candidate = parameters.solver.fit_candidate(layer, self.dataset)
        is_alpha_free = parameters.solver.alphas is None
        return replace(candidate, alpha=candidate.alpha * (alpha_factor if is_alpha_free else 1))

    def _rebuild_network(self, candidate: Candidate, dataset: TrainingSet) -> Network:
        """Return the candidate's network, with centers and weights from `dataset` alone."""
        layer = self.initializer.rebuild_layer(candidate.layer, dataset)
        return self._solve_network(layer, candidate.alpha, dataset)

    def _solve_network(self, layer: HiddenLayer, alpha: float, dataset: TrainingSet) -> Network:
        layer = self.initializer.expand_covariance(layer, dataset)
        return self.initializer.parameters.solver.solve_network(layer, dataset, alpha)

    def _train_network(
        self,
        network: Network,
        alpha: float,
        dataset: TrainingSet,
        max_iter: int,
        should_stop: Callable[[Network], bool] = lambda _: False,
    ) -> Run:
        def finish_iteration(trained: Network, error: float) -> bool:
            self.report_progress(f"fine-tuning, error {error:.4g}")
            return should_stop(trained)

        options: dict[str, Any] = {
            "sample_weight": dataset.sample_weight,
            "callback": finish_iteration,
        }
        if self.initializer.parameters.optimizer == "online":
            options |= {"optimizer": "online", **_scale_learning_rates(network, dataset)._asdict()}
        elif self.initializer.parameters.metric != "given":
            options["learn"] = ["centers", "radii", "weights", "bias", "covariance"]
        return train(network, dataset.X, dataset.Y, max_iter=max_iter, alpha=alpha, **options)


def _select_validation_folds(dataset: TrainingSet) -> list[Array]:
    """Return the mask of one fold, or of two if that has too few samples."""
    folds = dataset.assign_folds(CONFIG.early_stopping_folds)
    n_folds = 1 if np.sum(folds == 0) >= CONFIG.min_early_stopping_samples else 2
    return [folds == fold for fold in range(n_folds)]


def _scale_learning_rates(network: Network, dataset: TrainingSet) -> LearningRates:
    """Convert the default online rates, which assume radii and weights near 1, to these units."""
    defaults, max_weight, metric = (
        LearningRates(),
        dataset.sample_weight.max(),
        network.layer.metric,
    )
    squared_activations = network.hidden(dataset.X[:500]) ** 2
    sensitivity = max(1, (squared_activations @ network.weights**2).sum(axis=1).max())
    factor = network.radii.min() ** 2 / sensitivity / max_weight
    max_precision = 1.0
    if metric.whitener is not None:
        whitener = np.diag(metric.whitener) if metric.kind == "diagonal" else metric.whitener
        max_precision = np.linalg.matrix_norm(whitener, ord=2).max() ** 2
    max_weight_rate = 0.5 / (1 + squared_activations.sum(axis=1).max())
    return LearningRates(
        center_rate=defaults.center_rate * factor / max_precision,
        radius_rate=defaults.radius_rate * factor,
        weight_rate=min(defaults.weight_rate, max_weight_rate) / max_weight,
    )
