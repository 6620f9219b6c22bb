from copy import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from rbfsym import Network, RBFRegressor
from rbfsym.estimators.selection.fine_tuning import EarlyStopping, FineTuner
from rbfsym.estimators.selection.pilot import fit_pilot


@pytest.fixture
def fine_tune(solver, build_dataset, build_initializer):
    """Return a function that gives an untrained candidate, the tuned one, and its iterations."""

    def fine_tune_arrays(X, y, n_centers):
        dataset = build_dataset(X, y)
        initializer = build_initializer(dataset, n_centers=n_centers, metric="euclidean")
        untrained = initializer.fit_candidate(dataset, None, fit_pilot(solver, dataset, None))
        tuner = FineTuner(initializer, dataset, lambda _: None)
        return untrained, *tuner.train_with_early_stopping(untrained, untrained)

    return fine_tune_arrays


def test_early_stopping_counts_iterations_from_the_last_improvement(build_dataset):
    zero = Network([[0.0]], 1, [[0.0]], bias=0)
    stopping = EarlyStopping(build_dataset(np.eye(2, 1), np.zeros(2)), zero, zero, 10)
    errors = [3, 2, 2.5, 1, 0.9999] + [1.5] * 9
    decisions = [stopping(replace(zero, bias=error)) for error in errors]
    assert decisions == [False] * (len(errors) - 1) + [True]
    assert (stopping.best_network.bias, stopping.best_iteration) == (1, 4)


@pytest.mark.parametrize("n_samples", [300, 3600], ids=["two folds", "one fold"])
def test_fine_tuning_moves_a_center_onto_a_peak(n_samples, fine_tune, rng):
    X = rng.uniform(-2, 2, (n_samples, 2))
    y = np.exp(-2 * ((X - [0.5, -0.3]) ** 2).sum(axis=1)) + 0.01 * rng.normal(size=n_samples)
    untrained, tuned, n_iter = fine_tune(X, y, 4)
    assert n_iter > 0
    assert tuned.loss < 0.1 * untrained.loss
    before, after = (
        np.linalg.norm(c.layer.centers - [0.5, -0.3], axis=1).min() for c in (untrained, tuned)
    )
    assert after < 0.2 * before


def test_fine_tuning_is_rejected_on_a_noisy_linear_target(fine_tune, rng):
    X = rng.normal(size=(200, 5))
    untrained, tuned, n_iter = fine_tune(X, X.sum(axis=1) + rng.normal(size=200), 40)
    assert tuned is untrained
    assert n_iter == 0


def test_concurrent_folds_give_the_same_model_as_serial_ones(sine_regression):
    X, y = sine_regression[:2]
    predictions = []
    for n_threads in (1, 2):
        with threadpool_limits(n_threads):
            model = RBFRegressor(4, random_state=0).fit(X, y)
            predictions.append(model.predict(X))
        assert model.n_iter_ > 1
    np.testing.assert_array_equal(*predictions)


def test_a_simple_small_dataset_is_fine_tuned_only_with_a_given_center_count(sine_regression):
    models = [RBFRegressor(n_centers, random_state=0) for n_centers in ("auto", 4)]
    assert [model.fit(*sine_regression[:2]).n_iter_ > 1 for model in models] == [False, True]


@pytest.mark.parametrize(("noise", "is_warm_start"), [(0.05, True), (0.7, False)])
def test_fine_tuning_starts_from_the_learned_metric_only_after_a_large_gain(
    noise, is_warm_start, rng, monkeypatch
):
    variance_ratios = []

    def record_metrics(_, baseline, initial):
        for candidate in (baseline, initial):
            variances = candidate.layer.metric.covariance
            variance_ratios.append(variances.max() / variances.min())
        return baseline, 0

    monkeypatch.setattr(FineTuner, "train_with_early_stopping", record_metrics)
    X = rng.normal(size=(300, 5))
    y = np.sin(2 * X[:, 0]) + noise * rng.normal(size=300)
    RBFRegressor(20, metric="diagonal", random_state=0).fit(X, y)
    baseline_ratio, initial_ratio = variance_ratios
    assert baseline_ratio > 10
    assert (initial_ratio > 10) == is_warm_start
