import pickle
import tracemalloc
from copy import replace

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator
from scipy.linalg import null_space
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.preprocessing import PolynomialFeatures
from threadpoolctl import threadpool_limits

from rbfsym import Network, solve_network, train
from rbfsym.engine.input_transform import AsinhTransform

r, sigma = sp.symbols("r sigma")
SCIPY_KERNELS = {
    "gaussian": (sp.exp(-((r / sigma) ** 2)), -1),
    "multiquadric": ("multiquadric", 0),
    "inverse_multiquadric": ("inverse_multiquadric", -1),
    "inverse_quadratic": (1 / (1 + (r / sigma) ** 2), -1),
    "thin_plate_spline": ("thin_plate", 1),
    "linear": ("linear", 0),
    "cubic": ("cubic", 1),
    "quintic": ((r / sigma) ** 5, 2),
}


@pytest.fixture
def samples(rng):
    return rng.random((60, 3)), rng.normal(size=(60, 2))


@pytest.mark.filterwarnings("ignore:`degree` should not be below")
@pytest.mark.parametrize("kernel", SCIPY_KERNELS)
@pytest.mark.parametrize("degree", [-1, 0, 1, 2, 3])
def test_predictions_agree_with_scipy(kernel, degree, samples, rng):
    queries = rng.random((20, 3))
    for smoothing in (0, 0.1, rng.random(60)):
        options = {"degree": degree, "smoothing": smoothing}
        expected = RBFInterpolator(*samples, kernel=kernel, epsilon=4, **options)(queries)
        network = solve_network(*samples, radii=0.25, basis=SCIPY_KERNELS[kernel][0], **options)
        assert_allclose(network.predict(queries), expected, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("kernel", ["thin_plate_spline", "linear", "cubic"])
@pytest.mark.parametrize("smoothing", [0, 0.01])
def test_polyharmonic_defaults_are_scipys(kernel, smoothing, samples, rng):
    network = solve_network(*samples, basis=SCIPY_KERNELS[kernel][0], smoothing=smoothing)
    expected = RBFInterpolator(*samples, kernel=kernel, smoothing=smoothing)
    assert_allclose(network.predict(queries := rng.random((20, 3))), expected(queries), atol=1e-9)


@pytest.mark.parametrize(
    ("basis", "nu"), [("exponential", 0.5), ("matern32", 1.5), ("matern52", 2.5)]
)
def test_matern_bases_are_scikit_learns(basis, nu, samples):
    X, y = samples
    assert_allclose(Network(X, 0.7, y, basis=basis).hidden(X), Matern(0.7, nu=nu)(X), atol=1e-12)


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1.7e9, 1), (0, 1e6), (1e-3, 1e-6)])
@pytest.mark.parametrize("n_centers", [None, 15])
@pytest.mark.parametrize("basis", ["thin_plate", "cubic"])
def test_polynomials_are_reproduced_at_any_offset_and_scale(offset, unit, n_centers, basis, rng):
    z = rng.integers(0, 1024, (41, 2)) / 1024
    X, y = offset + unit * z, 1 + 2 * z[:, 0] + 3 * z[:, 0] * z[:, 1]
    network = solve_network(X[1:], y[1:], n_centers and X[:n_centers], basis=basis, degree=2)
    assert_allclose(network.predict(X), y, atol=1e-9)


def test_expanded_coefficients_are_those_of_the_original_coordinates(rng):
    X, coefficients = 3 + rng.random((40, 2)), rng.normal(size=(10, 2))
    y = PolynomialFeatures(3).fit_transform(X) @ coefficients
    polynomial = solve_network(X, y, basis="cubic", degree=3).polynomial
    assert_allclose(polynomial.expand_coefficients(), coefficients, atol=1e-7)


def test_unsymmetric_systems_satisfy_the_side_conditions(samples, rng):
    X, y = samples
    network = solve_network(X, y, radii=rng.uniform(0.1, 0.2, 60), degree=1, smoothing=0.1)
    assert_allclose(network.predict(X) + 0.1 * network.weights, y, atol=1e-10)
    assert_allclose(np.c_[np.ones(60), X].T @ network.weights, 0, atol=1e-10)


@pytest.mark.parametrize("alpha", [0, 0.3])
def test_least_squares_satisfies_the_side_conditions(alpha, samples):
    X, y = samples
    network, P = solve_network(X, y, X[:12], 0.5, degree=1, alpha=alpha), np.c_[np.ones(60), X]
    N = null_space(P[:12].T)
    A = np.c_[P, network.hidden(X) @ N]
    solution = np.linalg.solve(A.T @ A + alpha * np.diag([0] * 4 + [1] * 8), A.T @ y)
    assert_allclose(network.weights, N @ solution[4:], atol=1e-9)
    assert_allclose(network.predict(X), A @ solution, atol=1e-9)


def test_smoothing_is_kernel_ridge_regression_and_accepts_conflicting_duplicates(samples):
    X, y = samples
    X[1] = X[0]
    expected = KernelRidge(0.1, kernel="rbf", gamma=2).fit(X, y).dual_coef_
    assert_allclose(solve_network(X, y, radii=0.5, smoothing=0.1).weights, expected, atol=1e-10)


def test_consistent_duplicates_are_interpolated_with_a_polynomial(samples):
    X, y = (np.tile(array, (2, 1)) for array in samples)
    assert_allclose(solve_network(X, y, basis="thin_plate").predict(X), y, atol=1e-9)


@pytest.mark.parametrize("n_centers", [None, 9])
@pytest.mark.parametrize("fit_intercept", [True, False, "penalized"])
@pytest.mark.parametrize("normalize", [False, True])
def test_alpha_is_ridge_regression(n_centers, fit_intercept, normalize, samples):
    X, y = samples
    options = {"alpha": 0.2, "fit_intercept": fit_intercept, "normalize": normalize}
    network = solve_network(X, y, n_centers and X[:n_centers], 0.4, **options)
    A = np.c_[network.hidden(X), np.full(60, fit_intercept == "penalized")]
    ridge = Ridge(0.2, fit_intercept=fit_intercept is True).fit(A, y)
    assert_allclose(network.weights, ridge.coef_.T[:-1], atol=1e-10)
    assert_allclose(network.predict(X), ridge.predict(A), atol=1e-10)
    assert (network.bias is None) == (not fit_intercept)


@pytest.mark.parametrize("normalize", [False, True])
def test_an_interpolant_with_a_bias_has_weights_that_sum_to_zero(normalize, samples):
    network = solve_network(*samples, radii=0.2, fit_intercept=True, normalize=normalize)
    assert_allclose(network.predict(samples[0]), samples[1], atol=1e-9)
    assert_allclose(network.weights.sum(axis=0), 0, atol=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"degree": 2}, "degree=2 needs at least 6 distinct points for 2 features, but X has 4"),
        ({"degree": 10**9}, "degree=1000000000 needs"),
        ({"degree": 1, "centers": [[0, 0]]}, "degree=1 needs .* but centers has 1"),
        ({"degree": 1, "centers": [[0, 0], [1, 1], [2, 2]]}, "degree=1 .* centers are collinear"),
        ({"degree": -2}, "degree must be at least -1"),
        ({"degree": 1.0}, "degree must be an integer"),
        ({"smoothing": -1}, "smoothing must be a number ≥ 0"),
        ({"smoothing": [1, 2]}, "smoothing must be .* one for each of the 4"),
        ({"alpha": -1}, "alpha must be a number ≥ 0"),
        ({"alpha": 1, "smoothing": 1}, "smoothing does not combine with alpha"),
        ({"centers": [[0, 0]], "smoothing": 1}, "smoothing does not combine with centers"),
        ({"normalize": True, "smoothing": 1}, "smoothing does not combine with normalize"),
        ({"degree": 0, "fit_intercept": False}, "degree=0 does not combine with fit_intercept"),
        ({"degree": 1, "normalize": True}, "degree=1 does not combine with normalize"),
        ({"fit_intercept": "yes"}, "fit_intercept must be"),
        ({"normalize": "no"}, "normalize must be True or False"),
        ({"normalize": True, "basis": "thin_plate"}, "normalize=True .* negative values"),
    ],
)
def test_invalid_options_are_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        solve_network([[0, 0], [1, 0], [0, 1], [1, 1]], [1, 0, 0, 1], **options)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("centers", [None, [[0, 0], [1, 0], [0, 1]]])
def test_collinear_samples_are_rejected(offset, centers, rng):
    X = offset + rng.random((20, 1)) * [0.1, 0.7]
    with pytest.raises(ValueError, match=r"degree=1 .* X are collinear"):
        solve_network(X, X[:, 0], centers and np.add(centers, offset), degree=1)


@pytest.mark.parametrize(
    "basis",
    [
        "gaussian",
        "exponential",
        "matern52",
        sp.exp(-r / sigma) + sp.exp(-2 * r / sigma),
        sp.erfc(r / sigma),
    ],
    ids=str,
)
def test_normalized_networks_are_exact_where_all_activations_underflow(basis, reference):
    network = Network([[0, 0], [0, 0.01], [-1, 0]], 0.01, [1, 5, 9], basis=basis, normalize=True)
    phi = None if isinstance(basis, str) else sp.lambdify((r, sigma), basis, "mpmath")
    X, expected = np.array([[20, 0.002], [0.38, 0], [-30, 1], [0, 0.003]]), reference(network, phi)
    tiled = np.tile(X, (1 if phi else 1000, 1))
    assert_allclose(network.hidden(tiled)[-4:], expected.hidden(X), atol=1e-8)
    jacobian = expected.compute_jacobian(X)
    assert_allclose(network.compute_jacobian(X), jacobian, atol=1e-6 * abs(jacobian).max())
    expected.assert_same_gradient(network, X, np.ones(4), tolerance=1e-6)


def test_a_distant_query_of_a_grnn_gets_the_nearest_target():
    network = Network([[1], [2], [3]], 0.1, [2, 4.1, 5.9], normalize=True)
    assert network.predict([[-1e30], [-1e3], [1e3], [1e30]]).tolist() == [2, 2, 5.9, 5.9]


def test_normalized_activations_are_zero_outside_every_support():
    network = Network([[0], [1]], 1, [2, 4], basis="triangle", normalize=True)
    assert network.predict([[0.5], [9]]).tolist() == [3, 0]


@pytest.mark.parametrize("basis", ["gaussian", "matern32", "wendland", r**2 + sigma], ids=str)
def test_gradients_match_the_reference(basis, metric, random_extended_network, reference, rng):
    network = random_extended_network(basis, metric)
    phi = None if isinstance(basis, str) else sp.lambdify((r, sigma), basis, "mpmath")
    reference(network, phi).assert_same_gradient(network, *rng.normal(size=(2, 4, 2)))


def test_the_jacobian_matches_the_reference(basis, metric, random_network, reference, rng):
    network = random_network(basis, metric, outputs=())
    X = np.r_[rng.normal(size=(3, 2)), network.centers[:1], network.centers[1:2] + 1e-7]
    assert_allclose(
        network.compute_jacobian(X), reference(network).compute_jacobian(X), atol=1e-9, strict=True
    )


def test_the_jacobian_includes_every_part(metric, random_extended_network, reference, rng):
    network, X = random_extended_network(metric=metric), rng.normal(size=(4, 2))
    assert_allclose(network.compute_jacobian(X), reference(network).compute_jacobian(X), atol=1e-10)
    network = replace(network, input_transform=AsinhTransform([1], [0.3], [0.5]))
    differences = [network.predict(X + h) - network.predict(X - h) for h in 1e-6 * np.eye(2)]
    assert_allclose(network.compute_jacobian(X), np.stack(differences, -1) / 2e-6, atol=1e-7)


def test_an_online_step_follows_the_gradient(random_extended_network, rng):
    network, (X, y) = random_extended_network(), rng.normal(size=(2, 1, 2))
    rates = dict.fromkeys(["center_rate", "radius_rate", "weight_rate"], 0.002)
    trained = train(network, X, y, "online", 1, **rates).network
    gradient = network.error_and_gradient(X, y)[1]
    for name in ("centers", "radii", "weights", "bias"):
        step = getattr(trained, name) - getattr(network, name)
        assert_allclose(step, -0.001 * getattr(gradient, name), atol=1e-14)
    if network.polynomial:
        step = trained.polynomial.coefficients - network.polynomial.coefficients
        assert_allclose(step, -0.001 * gradient.polynomial, atol=1e-14)


@pytest.mark.parametrize("learn", [None, ["centers", "weights"], ["radii", "polynomial", "bias"]])
def test_lbfgs_recovers_a_perturbed_network(learn, random_extended_network, rng):
    teacher, X = random_extended_network(), rng.normal(size=(200, 2))
    group = learn[0] if learn else "centers"
    initial = replace(teacher, **{group: 1.1 * getattr(teacher, group)})
    run = train(initial, X, teacher.predict(X), **({"learn": learn} if learn else {}), max_iter=300)
    assert run.errors[-1] < 1e-6 * run.errors[0]
    assert_allclose(run.network.predict(X), teacher.predict(X), atol=1e-3)


def test_saving_and_pickling_keep_every_part(random_extended_network, tmp_path):
    network = random_extended_network()
    network.save(tmp_path / "network.npz")
    assert Network.load(tmp_path / "network.npz") == network == pickle.loads(pickle.dumps(network))
    assert network != replace(network, normalize=False, polynomial=None)


def test_prediction_memory_does_not_grow_with_the_rows(random_extended_network, rng):
    network, peaks = random_extended_network(), []
    for X in (rng.normal(size=(n_rows, 2)) for n_rows in (100_000, 400_000)):
        tracemalloc.start()
        with threadpool_limits(1):  # The peak of several threads depends on their timing.
            output_bytes = network.predict(X).nbytes
        peaks.append(tracemalloc.get_traced_memory()[1] - output_bytes)
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 1_000_000
