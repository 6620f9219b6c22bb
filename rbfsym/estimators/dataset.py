"""The training set, in a form that is independent of row order and of how weights were given."""

from copy import replace
from dataclasses import dataclass
from typing import Self

import numpy as np

from rbfsym.engine.dataset import Dataset
from rbfsym.engine.solvers.ridge import Replicates
from rbfsym.estimators.calibration import compute_brier_scores
from rbfsym.utils.typing import Array


@dataclass(frozen=True)
class TrainingSet(Dataset):
    """Distinct weighted samples in random order. Every prefix is stratified by class."""

    labels: Array | None
    """Each sample's class index, or None for regression."""
    replicates: Replicates

    @classmethod
    def from_labels(
        cls, X: Array, labels: Array, sample_weight: Array, rng: np.random.Generator
    ) -> TrainingSet:
        """Build a classification set with one-hot targets."""
        classes = np.arange(labels.max() + 1)
        merged = cls.from_targets(X, labels[:, None], sample_weight, rng)
        labels = merged.Y[:, 0].astype(int)
        position_in_class = np.empty(len(labels))
        for label in classes:
            members = np.flatnonzero(labels == label)
            position_in_class[members] = np.linspace(0, 1, len(members), endpoint=False)
        one_hot = replace(merged, Y=labels[:, None] == classes, labels=labels)
        return one_hot[position_in_class.argsort(kind="stable")]

    @classmethod
    def from_targets(
        cls, X: Array, Y: Array, sample_weight: Array, rng: np.random.Generator
    ) -> Self:
        """Build a regression set: drop rows of weight 0, merge equal rows, and shuffle."""
        kept = slice(None) if sample_weight.all() else sample_weight > 0
        rows = np.hstack([X[kept], Y[kept]], dtype=float)
        rows, row_indices = np.unique(rows, axis=0, return_inverse=True)
        order, n_features = rng.permutation(len(rows)), X.shape[1]
        return cls(
            rows[order, :n_features],
            rows[order, n_features:],
            np.bincount(row_indices, sample_weight[kept])[order],
            None,
            Replicates(np.arange(len(rows))),
        )

    def __getitem__(self, rows: Array | slice) -> Self:
        """Return the subset with these rows."""
        return type(self)(
            self.X[rows],
            self.Y[rows],
            self.sample_weight[rows],
            None if self.labels is None else self.labels[rows],
            self.replicates._replace(groups=self.replicates.groups[rows]),
        )

    @property
    def n_groups(self) -> int:
        """The number of replicate groups."""
        return len(np.unique(self.replicates.groups))

    def assign_folds(self, n_folds: int) -> Array:
        """Return a fold index for each sample, stratified by class and constant in each group."""
        _, first_rows, groups = np.unique(
            self.replicates.groups, return_index=True, return_inverse=True
        )
        keys = [first_rows] if self.labels is None else [first_rows, self.labels[first_rows]]
        folds: Array = np.lexsort(keys).argsort()[groups] % n_folds
        return folds

    def concatenate_folds(self, masks: list[Array]) -> Self:
        """Return the samples that each of `masks` selects, in the order of the masks."""
        return self[np.concatenate([np.flatnonzero(mask) for mask in masks])]

    def compute_losses(self, outputs: Array, *, calibrated: bool = True) -> Array:
        """Return each sample's contribution to the mean squared error, or to the Brier score.

        Class probabilities are the calibrated outputs, or else the outputs clipped to [0, 1].
        """
        if self.labels is not None and calibrated:
            squared_errors = compute_brier_scores(outputs, self.labels, self.sample_weight)
        else:
            residuals = (outputs if self.labels is None else outputs.clip(0, 1)) - self.Y
            squared_errors = np.vecdot(residuals, residuals)
        losses: Array = squared_errors * self.sample_weight / self.sample_weight.sum()
        return losses
