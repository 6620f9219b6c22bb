"""Default fits with outliers, long tails, constant columns and extreme magnitudes."""

import numpy as np
import pytest

from rbfsym import LVQClassifier, Network, RBFClassifier, RBFRegressor
from rbfsym.estimators.selection import pipeline
from rbfsym.estimators.selection.config import SearchConfig


def generate_sine(seed, n_samples=1300):
    """Return samples, noiseless targets and the generator."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_samples, 3))
    return X, np.sin(1.5 * X[:, 0]) + 0.7 * X[:, 1], rng


@pytest.mark.parametrize(("n_outliers", "shift"), [(6, 30), (30, -10), (1, 1e4), (3, 1e37)])
def test_gross_targets_are_ignored(n_outliers, shift):
    X, y, rng = generate_sine(0)
    noisy = y[:300] + 0.2 * rng.normal(size=300)
    noisy[:n_outliers] += shift
    assert RBFRegressor(random_state=0).fit(X[:300], noisy).score(X[300:], y[300:]) > 0.95


def generate_interaction(seed, n_samples):
    """Return samples, `n_samples` noisy targets, and 1,500 further noiseless ones."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(n_samples + 1500, 4))
    y = np.sin(Z[:, 0]) + 0.5 * Z[:, 1] * Z[:, 2] + 0.3 * Z[:, 1]
    return Z, y[:n_samples] + 0.1 * rng.normal(size=n_samples), y[n_samples:]


@pytest.mark.parametrize(
    ("n_samples", "n_outliers", "shift", "seed"),
    [(50, 2, 20, 26), (80, 4, 20, 5), (80, 2, 1000, 27), (150, 8, 10, 1), (300, 30, 30, 29)],
)
def test_outliers_that_predict_each_other_are_ignored(n_samples, n_outliers, shift, seed):
    X, y, y_test = generate_interaction(200 + seed, n_samples)
    y[:n_outliers] += shift
    model = RBFRegressor(random_state=seed).fit(X[:n_samples], y)
    assert model.score(X[n_samples:], y_test) > 0.85


@pytest.mark.parametrize(
    ("deviation", "seed"), [(1, 0), (3, 16), (3, 10)], ids=["short sample tail", "wide", "wide too"]
)
def test_lognormal_columns_are_compressed_in_a_small_sample(deviation, seed):
    Z, y, y_test = generate_interaction(200 + seed, 100)
    X = np.exp(deviation * Z)
    assert RBFRegressor(random_state=seed).fit(X[:100], y).score(X[100:], y_test) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_cauchy_noise_is_tolerated(seed):
    X, y, rng = generate_sine(seed)
    noisy = y[:300] + 0.2 * rng.standard_cauchy(300)
    assert RBFRegressor(random_state=0).fit(X[:300], noisy).score(X[300:], y[300:]) > 0.92


def test_outliers_are_cleaned_in_each_output_and_beyond_the_search_samples(monkeypatch):
    monkeypatch.setattr(pipeline, "CONFIG", SearchConfig(max_search_samples=300))
    X, y, rng = generate_sine(0)
    Y = np.column_stack([y, 1e3 * X[:, 2]])
    noisy = Y + [0.1, 100] * rng.normal(size=Y.shape) + [50, 1e6] * (rng.random(Y.shape) < 0.03)
    assert RBFRegressor(random_state=0).fit(X[:900], noisy[:900]).score(X[900:], Y[900:]) > 0.97


@pytest.mark.parametrize("target", ["gaussian noise", "narrow peak", "exponential", "mostly zero"])
def test_robustness_costs_nothing_on_clean_targets(target):
    X, y, rng = generate_sine(0)
    y = {
        "gaussian noise": y + 0.3 * rng.normal(size=len(y)),
        "narrow peak": 10 * np.exp(-30 * X[:, 0] ** 2) + 0.1 * rng.normal(size=len(y)),
        "exponential": np.exp(2 * y),
        "mostly zero": (y - 1).clip(0),
    }[target]
    robust, plain = (
        RBFRegressor(random_state=0, robust=robust).fit(X[:400], y[:400]).score(X[400:], y[400:])
        for robust in (True, False)
    )
    assert robust > plain - 0.002


@pytest.mark.parametrize(
    "distort",
    [lambda z: np.exp(2 * z), lambda z: 5 - np.exp(2 * z), lambda z: np.sinh(3 * z)],
    ids=["right", "left", "both"],
)
def test_long_tailed_columns_are_compressed_inside_the_network(distort, tmp_path):
    Z, y, rng = generate_sine(0)
    X, y = distort(Z), y + 0.1 * rng.normal(size=len(y))
    regressor = RBFRegressor(random_state=0).fit(X[:300], y[:300])
    assert regressor.score(X[300:], y[300:]) > 0.95
    assert RBFClassifier(random_state=0).fit(X[:300], y[:300] > 0).score(X, y > 0) > 0.94
    regressor.network_.save(tmp_path / "network.npz")
    loaded = Network.load(tmp_path / "network.npz")
    np.testing.assert_array_equal(loaded.predict(X), regressor.predict(X))


def test_a_target_that_is_linear_in_a_long_tailed_column_keeps_the_column():
    Z, _, rng = generate_sine(0, 300)
    X = np.exp(Z)
    model = RBFRegressor(random_state=0).fit(X, X @ [1, 2, 3] + 0.01 * rng.normal(size=300))
    assert model.network_.input_transform is None


@pytest.mark.parametrize(("target", "seed"), [("sum", 1), ("product", 4), ("product", 5)])
def test_a_skewed_heteroscedastic_target_is_extrapolated_along_long_tails(target, seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(0, 0.8, (1150, 3))
    y = {"sum": X @ [3, 2, 1], "product": X[:, 0] * np.sqrt(X[:, 1])}[target]
    noisy = y * np.exp(0.05 * rng.normal(size=len(y)))
    assert RBFRegressor(random_state=0).fit(X[:150], noisy[:150]).score(X[150:], y[150:]) > 0.95


def test_outputs_stay_bounded_beyond_long_tails():
    rng = np.random.default_rng(101)
    X = rng.lognormal(size=(3500, 6))
    y = np.log(X[:, :3]).sum(axis=1) + 0.4 * rng.standard_t(3, 3500)
    model = RBFRegressor(random_state=0).fit(X[:500], y[:500])
    assert model.score(X[500:], y[500:]) > 0.7


@pytest.mark.parametrize("options", [{}, {"robust": False}], ids=str)
def test_one_gross_input_does_not_flatten_its_column(options, sine_regression):
    X, y, X_test, y_test = sine_regression
    X[7, 0] = 1e9
    assert RBFRegressor(random_state=0, **options).fit(X, y).score(X_test, y_test) > 0.95


@pytest.mark.parametrize(
    "model", [RBFRegressor(), RBFRegressor(20), RBFClassifier(), LVQClassifier()], ids=str
)
@pytest.mark.parametrize("new_value", [1, 1e6])
def test_a_column_that_is_constant_in_training_is_ignored(model, new_value, sine_regression):
    X, y = np.column_stack([0.01 * sine_regression[0], np.zeros(120)]), sine_regression[1] > 0
    expected = model.set_params(random_state=0).fit(X, y).predict(X)
    X[:, -1] = new_value
    assert model.predict(X) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "model", [RBFRegressor(), RBFRegressor(20), RBFClassifier(), LVQClassifier()], ids=str
)
@pytest.mark.parametrize("scales", [1e80, 1e149, 1e-100, [1e140, 1e-100, 1]], ids=str)
def test_extreme_magnitudes_fit(model, scales, sine_regression):
    X, y, X_test, y_test = sine_regression
    if not isinstance(model, RBFRegressor):
        y, y_test = y > 0, y_test > 0
    model.set_params(random_state=0)
    expected = model.fit(X, y).score(X_test, y_test)
    assert model.fit(X * scales, y).score(X_test * scales, y_test) > expected - 0.03


def test_float32_inputs_keep_the_precision_of_float64_targets(sine_regression):
    X, y = sine_regression[0].astype(np.float32), 1.7e9 + 10 * sine_regression[1]
    assert RBFRegressor(random_state=0).fit(X, y).score(X, y) > 0.97
    model = RBFRegressor(5).fit(X, y.astype(np.float32))
    assert (model.predict(X).dtype, model.network_.weights.dtype) == (np.float32, np.float64)
