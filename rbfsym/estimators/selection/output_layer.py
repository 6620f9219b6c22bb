"""The output layer of a given hidden layer: ridge regression, validated by leave-one-out."""

from copy import replace
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rbfsym.engine.hidden_layer import HiddenLayer
from rbfsym.engine.network import Network
from rbfsym.engine.solvers.normal_equations import solve_ridge_cholesky
from rbfsym.engine.solvers.ridge import select_ridge
from rbfsym.estimators.dataset import TrainingSet
from rbfsym.symbolic.basis import Basis
from rbfsym.utils.typing import Array


@dataclass(frozen=True)
class Candidate:
    """A fitted model, with its outputs for validation samples that it was not fitted to."""

    layer: HiddenLayer
    weights: Array
    bias: Array
    alpha: float
    degrees_of_freedom: float
    validation_set: TrainingSet
    validation_outputs: Array
    """Each sample's outputs as a new input."""
    repeat_outputs: Array | None
    """Each sample's outputs as a known input, or None if no input is expected to recur."""
    width: float = 1.0
    """The mean radius, as a multiple of the root mean square spread of the samples."""

    @cached_property
    def losses(self) -> Array:
        """Each validation sample's contribution to `loss`."""
        dataset, outputs = self.stack_validation_cases()
        losses: Array = dataset.compute_losses(outputs).reshape(-1, len(self.validation_set)).sum(0)
        return losses

    @property
    def loss(self) -> float:
        """The mean squared error, or the Brier score, on the validation samples."""
        return float(self.losses.sum())

    def stack_validation_cases(self) -> tuple[TrainingSet, Array]:
        """Return each sample as a new and a known input, weighted by probability, and outputs."""
        dataset = self.validation_set
        if self.repeat_outputs is None:
            return dataset, self.validation_outputs
        probability = dataset.replicates.repeat_probability
        weights = np.outer([1 - probability, probability], dataset.sample_weight).ravel()
        stacked = replace(dataset[np.tile(np.arange(len(dataset)), 2)], sample_weight=weights)
        return stacked, np.vstack([self.validation_outputs, self.repeat_outputs])

    def compute_outputs(self, X: Array) -> Array:
        """Return the outputs, of shape (n_samples, n_outputs)."""
        return self.layer.compute_outputs(X, self.weights, self.bias)


def compute_loss_change_bound(losses: Array, baseline_losses: Array, z_score: float) -> float:
    """Return the change in total loss plus `z_score` standard errors. Negative is significant."""
    differences = losses - baseline_losses
    return float(differences.sum() + z_score * differences.std() * np.sqrt(differences.size))


@dataclass(frozen=True)
class OutputSolver:
    """The basis, the bias option and the candidate penalties (None for the default grid)."""

    basis: Basis
    with_bias: bool
    alphas: Array | None = None
    use_gcv: bool = False

    def fit_candidate(self, layer: HiddenLayer, dataset: TrainingSet) -> Candidate:
        """Solve the output layer with the penalty that has the least validation error."""
        ridge = select_ridge(
            layer,
            dataset,
            alphas=self.alphas,
            with_bias=self.with_bias,
            use_gcv=self.use_gcv,
            replicates=dataset.replicates,
        )
        return Candidate(
            layer,
            ridge.weights,
            ridge.bias,
            ridge.alpha,
            ridge.degrees_of_freedom,
            dataset[ridge.validation_indices],
            ridge.validation_outputs,
            ridge.repeat_outputs,
        )

    def solve_network(self, layer: HiddenLayer, dataset: TrainingSet, alpha: float) -> Network:
        """Solve the output layer with the penalty `alpha`."""
        weights, bias = solve_ridge_cholesky(layer, dataset, alpha, None if self.with_bias else 0.0)
        return Network.from_layer(layer, weights, bias if self.with_bias else None)
