import numpy as np
import pytest
from sklearn.linear_model import Ridge

from rbfsym import Network
from rbfsym.engine.dataset import Dataset
from rbfsym.engine.solvers.forward_selection import select_forward
from rbfsym.engine.solvers.least_squares import solve_least_squares
from rbfsym.engine.solvers.normal_equations import solve_ridge_cholesky
from rbfsym.engine.solvers.ridge import Replicates, select_ridge

ALPHAS = np.array([1e-4, 0.03, 10])


@pytest.fixture
def dataset(rng):
    X = rng.normal(size=(30, 2))
    return Dataset(X, 2 + np.sin(X) + 0.3 * rng.normal(size=(30, 2)), rng.uniform(0.5, 3, 30))


@pytest.mark.parametrize("with_bias", [True, False])
def test_leave_one_out_matches_brute_force(with_bias, random_network, dataset):
    layer = random_network(k=9).layer
    A = layer(dataset.X)

    def predict_left_out(row, alpha):
        is_training = np.arange(30) != row
        ridge = Ridge(alpha, fit_intercept=with_bias).fit(
            A[is_training], dataset.Y[is_training], dataset.sample_weight[is_training]
        )
        return ridge.predict(A[~is_training])[0]

    outputs = np.array([[predict_left_out(row, alpha) for row in range(30)] for alpha in ALPHAS])
    errors = np.average(
        ((outputs - dataset.Y) ** 2).sum(axis=2), axis=1, weights=dataset.sample_weight
    )
    fit = select_ridge(layer, dataset, alphas=ALPHAS, with_bias=with_bias)
    np.testing.assert_allclose(fit.errors, errors)
    np.testing.assert_allclose(fit.validation_outputs, outputs[errors.argmin()])
    assert fit.alpha == ALPHAS[errors.argmin()]

    expected = Ridge(fit.alpha, fit_intercept=with_bias).fit(A, dataset.Y, dataset.sample_weight)
    for weights, bias in [
        (fit.weights, fit.bias),
        solve_ridge_cholesky(layer, dataset, fit.alpha, None if with_bias else 0.0),
        solve_least_squares(
            layer, dataset.X, dataset.Y, dataset.sample_weight, alpha=fit.alpha, with_bias=with_bias
        ),
    ]:
        np.testing.assert_allclose(weights, expected.coef_.T)
        np.testing.assert_allclose(0 if bias is None else bias, expected.intercept_)


@pytest.mark.parametrize("repeat_probability", [0, 0.3])
def test_replicate_validation_matches_brute_force(repeat_probability, dataset, rng):
    groups = rng.integers(8, size=30)
    X, Y, weights = dataset.X[groups], dataset.Y, 1 + dataset.sample_weight
    layer = Network(dataset.X[:6], 1, np.ones(6)).layer
    A = layer(X)

    def predict_reweighted(row, new_weights):
        return Ridge(0.03).fit(A, Y, new_weights).predict(A[[row]])[0]

    without_group = [
        predict_reweighted(row, weights * (groups != groups[row])) for row in range(30)
    ]
    without_repeat = [predict_reweighted(row, weights - np.eye(30)[row]) for row in range(30)]
    errors = ((np.array([without_group, without_repeat]) - Y) ** 2).sum(axis=2)
    expected = [1 - repeat_probability, repeat_probability] @ errors @ weights / weights.sum()
    fit = select_ridge(
        layer,
        Dataset(X, Y, weights),
        alphas=np.array([0.03]),
        replicates=Replicates(groups, repeat_probability),
    )
    np.testing.assert_allclose(fit.validation_outputs, without_group)
    np.testing.assert_allclose(fit.errors, expected)


def test_generalized_cross_validation_matches_its_formula(random_network, dataset):
    layer = random_network(k=9).layer
    A = layer(dataset.X) - layer(dataset.X).mean(axis=0)
    hat_matrices = [
        1 / 30 + A @ np.linalg.solve(A.T @ A + alpha * np.eye(9), A.T) for alpha in ALPHAS
    ]
    expected = [
        ((dataset.Y - H @ dataset.Y) ** 2).sum() / 30 / (1 - H.trace() / 30) ** 2
        for H in hat_matrices
    ]
    fit = select_ridge(
        layer, Dataset(dataset.X, dataset.Y, np.ones(30)), alphas=ALPHAS, use_gcv=True
    )
    np.testing.assert_allclose(fit.errors, expected)


def test_very_narrow_units_have_no_leave_one_out_skill(dataset):
    fit = select_ridge(Network(dataset.X, 1e-3, np.ones(30)).layer, dataset)
    assert fit.errors.min() > 0.9 * dataset.Y.var(axis=0).sum()


def test_forward_selection_is_greedy_least_squares(dataset):
    layer = Network(dataset.X, 0.8, np.ones(30)).layer
    A, sqrt_weight = layer(dataset.X), np.sqrt(dataset.sample_weight)[:, None]

    def compute_error(units):
        design = np.column_stack([np.ones(30), A[:, units]]) * sqrt_weight
        return (
            np.linalg.lstsq(design, dataset.Y * sqrt_weight)[1].sum()
            / dataset.sample_weight.sum()
            / 2
        )

    greedy = []
    for _ in range(6):
        greedy.append(
            min(set(range(30)) - set(greedy), key=lambda unit: compute_error([*greedy, unit]))
        )
    assert select_forward(layer, dataset, 6, 0, with_bias=True).tolist() == greedy
    assert (
        select_forward(
            layer, dataset, 30, 1.0001 * compute_error(greedy[:4]), with_bias=True
        ).tolist()
        == greedy[:4]
    )
