"""For each heuristic of the search, an input on which the fit is worse or slower without it."""

import numpy as np
import pytest
from sklearn.cluster import KMeans

from rbfsym import RBFRegressor
from rbfsym.engine.metric import Metric
from rbfsym.estimators.selection import centers
from rbfsym.estimators.selection.fine_tuning import FineTuner
from rbfsym.estimators.selection.long_tails import fit_tail_transform
from rbfsym.estimators.selection.metric_learning import _iterate_updates
from rbfsym.estimators.selection.pilot import fit_pilot


def compute_test_score(seed, shape, compute_target, draw_noise, mixing=None, **options):
    """Fit noisy targets of normal inputs, and return R² on 1,000 noiseless ones."""
    rng, n_samples = np.random.default_rng(seed), shape[0]
    Z = rng.normal(size=(n_samples + 1000, shape[1]))
    X, y = Z if mixing is None else Z @ mixing, compute_target(Z)
    noisy = y + draw_noise(rng, len(y))
    model = RBFRegressor(random_state=seed, **options).fit(X[:n_samples], noisy[:n_samples])
    return model.score(X[n_samples:], y[n_samples:])


def build_normal_noise(deviation):
    return lambda rng, size: deviation * rng.normal(size=size)


def sum_columns(Z):
    return Z.sum(axis=1)


@pytest.mark.parametrize("seed", range(4))
def test_collinear_columns_are_decorrelated_with_their_own_width(seed):
    score = compute_test_score(
        seed, (300, 8), lambda Z: sum_columns(Z**2), build_normal_noise(0.5), 0.1 * np.eye(8) + 1
    )
    assert score > 0.97


@pytest.mark.parametrize("seed", [6, 7])
def test_an_insignificant_gain_does_not_change_the_scaling(seed):
    mixing = np.diag([1, 1, 1, 2, 2, 0.5])
    assert compute_test_score(seed, (60, 6), sum_columns, build_normal_noise(2), mixing) > 0.82


def test_an_insignificant_gain_does_not_accept_a_more_flexible_model():
    assert compute_test_score(2, (80, 5), sum_columns, build_normal_noise(1.5), n_centers=20) > 0.87


@pytest.mark.parametrize("seed", [3, 6])
def test_a_rare_step_under_heavy_tailed_noise_is_not_removed_as_outliers(seed):
    score = compute_test_score(
        seed,
        (400, 3),
        lambda Z: 20 * (Z[:, 0] > 1.8) + Z[:, 1],
        lambda rng, size: 0.3 * rng.standard_t(2, size),
    )
    assert score > 0.65


def test_skewed_noise_is_not_clipped():
    problem = 2, (1000, 3), lambda Z: 0.4 * Z[:, 0], lambda rng, n: rng.exponential(size=n) - 1
    assert compute_test_score(*problem) == compute_test_score(*problem, robust=False)


def test_a_small_regression_at_the_center_cap_is_fine_tuned():
    problem = 0, (600, 30), lambda Z: sum_columns(Z) / 3 + np.sin(Z[:, 0]) * Z[:, 1]
    tuned, untuned = (
        compute_test_score(*problem, build_normal_noise(0.1), optimizer=optimizer)
        for optimizer in ("lbfgs", None)
    )
    assert tuned > untuned + 0.005


def test_the_first_metric_update_takes_the_square_root_of_the_gradient_products(
    solver, build_dataset, rng
):
    X = rng.normal(size=(200, 2))
    _, updated, *_ = _iterate_updates(solver, build_dataset(X, X @ [4, 1]), np.ones(2), 1.4)
    first_variance, second_variance = updated.layer.metric.covariance
    assert second_variance / first_variance == pytest.approx(4, rel=0.05)


def test_the_pilot_grows_with_the_sample_count(solver, build_dataset, rng):
    X = rng.normal(size=(2000, 2))
    dataset = build_dataset(X, X[:, 0])
    pilots = [fit_pilot(solver, dataset[:size], None, 1, None) for size in (100, 600, 2000)]
    assert [len(pilot.layer.centers) for pilot in pilots] == [80, 120, 150]


def test_fine_tuning_starts_with_narrower_units_and_a_larger_penalty(
    solver, build_dataset, build_initializer, rng
):
    X = rng.normal(size=(200, 2))
    dataset = build_dataset(X, np.sin(X[:, 0]) + 0.1 * rng.normal(size=200))
    initializer = build_initializer(dataset, n_centers=30)
    wide = initializer.fit_candidate(dataset, None, fit_pilot(solver, dataset, None))
    start = FineTuner(initializer, dataset, lambda _: None)._narrow_radii(wide)
    assert start.layer.radii.mean() < wide.layer.radii.mean() / 2
    assert start.alpha > 2 * solver.fit_candidate(start.layer, dataset).alpha


def test_indicators_and_evenly_spaced_levels_are_not_compressed(rng):
    columns = [rng.random(300) < 0.3, rng.integers(3, size=300), rng.lognormal(size=300)]
    assert fit_tail_transform(np.column_stack(columns)).columns == (2,)


@pytest.mark.parametrize(("n_centers", "is_seeded"), [(10, True), (50, False)])
def test_kmeans_plusplus_is_used_only_for_large_clusters(
    n_centers, is_seeded, build_dataset, rng, monkeypatch
):
    models = []

    def record_model(*arguments, **options):
        models.append(KMeans(*arguments, **options))
        return models[-1]

    monkeypatch.setattr(centers, "KMeans", record_model)
    X = rng.normal(size=(100, 2))
    centers.fit_kmeans_centers(build_dataset(X, X[:, 0]), n_centers, Metric.euclidean(), rng)
    assert isinstance(models[0].init, str) == is_seeded
