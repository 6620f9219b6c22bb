"""Repeated fits of the thirteen classifiers, summarized by their median test accuracy."""

import warnings
from collections.abc import Iterator
from statistics import median_low
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from tqdm.auto import tqdm

from rbfsym.engine.train import train
from rbfsym.estimators.classifier import RBFClassifier
from rbfsym.estimators.lvq import LVQClassifier
from rbfsym.textbook.digits.datasets import Split
from rbfsym.textbook.digits.reference import CENTER_METHODS, PRINTED, format_rbf_name
from rbfsym.utils.parallel import limit_blas_threads
from rbfsym.utils.typing import Array
from rbfsym.utils.validation import validate_integer

# The published model sizes. Randomly sampled centers have none, and use LVQ's.
PROTOTYPES_PER_CLASS, CLUSTERS_PER_CLASS, MAX_LEAVES, HIDDEN_UNITS = 20, 6, 505, 200
# Not published: chosen once, on a validation subset of the training data.
RBF_MAX_ITER, SVM_C, SVM_GAMMA_FACTOR, MLP_LEARNING_RATE, MLP_EPOCHS = 20, 10, 2, 0.01, 60


class Result(NamedTuple):
    """The test accuracy and size of a classifier.

    Parameters
    ----------
    accuracy : float
        The test accuracy in percent.
    size : int
        The number of stored samples, vectors, leaves, centers or hidden units.
    unit : str
        What `size` counts.
    """

    accuracy: float
    size: int
    unit: str


type Prediction = tuple[str, Array, int, str]
"""A classifier's name, its predicted test labels, its size and the unit of the size."""


def run_table(split: Split, *, runs: int = 3, progress: bool = False) -> dict[str, Result]:
    """Fit and evaluate each classifier of the published table.

    Parameters
    ----------
    split : Split
        The training and test sets.
    runs : int, default=3
        The number of fits of each randomized classifier, with the seeds 0, 1, ….
    progress : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    dict of str to Result
        The run with the (lower) median accuracy, for each key of `PRINTED` in order.

    Raises
    ------
    ValueError
        If `runs` is less than 1.
    """
    classes, y = np.unique(split.y_train, return_inverse=True)
    results: dict[str, list[Result]] = {name: [] for name in PRINTED}
    fit_count = 2 + (len(PRINTED) - 2) * validate_integer(runs, "runs")
    predictions = _generate_predictions(split.X_train, y, split.X_test, runs)
    progress_bar = tqdm(
        predictions, "classifiers", fit_count, leave=False, disable=not progress, unit="fit"
    )
    # The matrices are small, and BLAS threads make them ten times slower on a loaded machine.
    with limit_blas_threads(), progress_bar:
        for name, predicted, size, unit in progress_bar:
            accuracy = 100 * float(np.mean(classes[predicted] == split.y_test))
            results[name].append(Result(accuracy, size, unit))
    return {name: median_low(run_results) for name, run_results in results.items()}


def _generate_predictions(X: Array, y: Array, X_test: Array, runs: int) -> Iterator[Prediction]:
    # These two classifiers are deterministic, so they are fitted once.
    yield "1NN", KNeighborsClassifier(1).fit(X, y).predict(X_test), len(X), "samples"
    gamma = SVM_GAMMA_FACTOR / (X.shape[1] * X.var())
    svm = OneVsRestClassifier(SVC(C=SVM_C, gamma=gamma)).fit(X, y)
    support_indices = {row for binary_svm in svm.estimators_ for row in binary_svm.support_}
    yield "SVM", svm.predict(X_test), len(support_indices), "vectors"
    for seed in range(runs):
        yield from _fit_baselines(X, y, X_test, seed)
        for method in CENTER_METHODS:
            yield from _fit_rbf_networks(X, y, X_test, method, seed)


def _fit_baselines(X: Array, y: Array, X_test: Array, seed: int) -> Iterator[Prediction]:
    lvq = LVQClassifier(_get_center_count("LVQ", y), metric="euclidean", random_state=seed).fit(
        X, y
    )
    yield "LVQ", lvq.predict(X_test), len(lvq.prototypes_), "vectors"
    tree = DecisionTreeClassifier(max_leaf_nodes=MAX_LEAVES, random_state=seed).fit(X, y)
    yield "decision tree", tree.predict(X_test), int(tree.get_n_leaves()), "leaves"
    mlp = MLPClassifier(
        (HIDDEN_UNITS,),
        learning_rate_init=MLP_LEARNING_RATE,
        max_iter=MLP_EPOCHS,
        random_state=seed,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # The epoch limit is deliberate.
        # scikit-learn catches KeyboardInterrupt, and would return a partially trained MLP.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            mlp.fit(X, y)
        except UserWarning as warning:
            raise warning.__context__ or warning from None
    yield "MLP", mlp.predict(X_test), HIDDEN_UNITS, "hidden units"


def _fit_rbf_networks(
    X: Array, y: Array, X_test: Array, method: str, seed: int
) -> Iterator[Prediction]:
    """Fit centers and output weights ("2-phase"), then fine-tune all parameters ("3-phase")."""
    n_centers, centers = _get_center_count(method, y), CENTER_METHODS[method]
    model = RBFClassifier(n_centers, centers, metric="euclidean", optimizer=None, random_state=seed)
    model.fit(X, y)
    size = len(model.network_.centers)
    yield format_rbf_name(2, method), model.predict(X_test), size, "centers"
    targets = np.eye(len(model.classes_))[y]
    trained = train(model.network_, X, targets, max_iter=RBF_MAX_ITER, alpha=model.alpha_).network
    yield format_rbf_name(3, method), trained.predict(X_test).argmax(axis=1), size, "centers"


def _get_center_count(method: str, y: Array) -> int:
    count_per_class = CLUSTERS_PER_CLASS if method == "c-means" else PROTOTYPES_PER_CLASS
    return MAX_LEAVES if method == "tree" else count_per_class * len(np.unique(y))
