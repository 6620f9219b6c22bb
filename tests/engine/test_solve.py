import itertools

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_diabetes, load_digits
from sklearn.metrics import r2_score

from rbfsym import solve_network

SQUARE, BIIMPLICATION = [[0, 0], [1, 0], [0, 1], [1, 1]], [1, 0, 0, 1]
q = np.exp(-2)
r, sigma = sp.symbols("r sigma")


def test_the_simple_network_of_the_biimplication():
    network = solve_network(SQUARE, BIIMPLICATION)
    np.testing.assert_allclose(
        network.weights, np.array([1 + q**2, -2 * q, -2 * q, 1 + q**2]) / (1 - q**2) ** 2
    )
    assert network.radii == pytest.approx(0.5, abs=1e-15)
    assert network.bias is None


def test_the_normal_network_of_the_biimplication():
    network = solve_network(SQUARE, BIIMPLICATION, [[0, 0], [1, 1]])
    np.testing.assert_allclose(
        [network.bias, *network.weights], np.array([-2 * q, 1, 1]) / (1 - q) ** 2
    )


@pytest.mark.parametrize(
    ("basis", "kernel", "epsilon"),
    [
        ("gaussian", "gaussian", 1 / (0.3 * np.sqrt(2))),
        ("multiquadric", "multiquadric", 1 / 0.3),
        ("inverse_multiquadric", "inverse_multiquadric", 1 / 0.3),
        ("thin_plate", "thin_plate_spline", 1 / 0.3),
        (1 / (1 + (r / sigma) ** 2), "inverse_quadratic", 1 / 0.3),
        (r, "linear", 1),
        (r**3, "cubic", 1),
        (r**5, "quintic", 1),
    ],
    ids=str,
)
def test_agrees_with_scipy(basis, kernel, epsilon, rng):
    X, y, queries = rng.random((150, 4)), rng.normal(size=(150, 2)), rng.random((50, 4))
    expected = RBFInterpolator(X, y, kernel=kernel, epsilon=epsilon, degree=-1)(queries)
    np.testing.assert_allclose(
        solve_network(X, y, radii=0.3, basis=basis, degree=-1).predict(queries), expected, atol=1e-6
    )


def test_conflicting_duplicates_are_named():
    with pytest.raises(ValueError, match=r"rows 0 and 1 .* \(1.0 and 3.0\)"):
        solve_network([[0.0], [-0.0], [1]], [1, 3, 5])


@pytest.mark.parametrize("radii", [None, [1, 2, 1]])
def test_consistent_duplicates_share_their_weight(radii):
    network = solve_network([[0], [0], [1]], [3, 3, 5], radii=radii)
    np.testing.assert_allclose(network.predict([[0], [1]]), [3, 5])
    np.testing.assert_allclose(
        network.weights, np.linalg.pinv(network.hidden(network.centers)) @ [3, 3, 5]
    )


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-12, 0), (1, 1e7)])
def test_an_ill_conditioned_interpolation_is_rejected(unit, offset):
    y = offset + unit * (-1.0) ** np.arange(20)
    with pytest.raises(ValueError, match=r"ill-conditioned.*condition number.*smaller radii"):
        solve_network(np.linspace(0, 1, 20)[:, None], y, radii=1)


@pytest.mark.parametrize("m", [30, 300])
def test_a_smooth_function_is_interpolated_at_any_condition_number(m):
    x = np.linspace(0, 1, m)
    network = solve_network(x[:, None], np.sin(6 * x))
    fine = np.linspace(0, 1, 1001)
    assert abs(network.predict(x[:, None]) - np.sin(6 * x)).max() < 1e-6
    assert abs(network.predict(fine[:, None]) - np.sin(6 * fine)).max() < 1e-5


def test_a_singular_system_is_solved_only_if_consistent():
    X = [[0], [1], [2]]
    assert solve_network(X, [2, 2, 2], radii=5, basis="rectangle").predict(X) == pytest.approx(2)
    with pytest.raises(ValueError, match="singular"):
        solve_network(X, [1, 2, 3], radii=5, basis="rectangle")


def test_unsymmetric_matrices_are_solved(metric, random_network, rng):
    template, y = random_network(metric=metric, k=12, n=4), rng.normal(size=12)
    network = solve_network(
        template.centers, y, radii=template.radii / 2, covariance=template.covariance
    )
    np.testing.assert_allclose(network.predict(template.centers), y, atol=1e-9)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 10**6),
    m=st.integers(1, 150),
    n=st.integers(1, 3),
    radius=st.sampled_from([None, 0.03, 0.1, 0.3, 1, 3]),
    basis=st.sampled_from(["gaussian", "multiquadric", "thin_plate", "cosine", "rectangle"]),
)
def test_a_simple_network_interpolates_or_raises(seed, m, n, radius, basis):
    rng = np.random.default_rng(seed)
    X = rng.random((m, n))
    y = np.sin(5 * X.sum(axis=1)) + seed % 2 * rng.normal(size=m)
    try:
        network = solve_network(X, y, radii=radius, basis=basis, degree=-1)
    except ValueError as error:
        assert "ill-conditioned" in str(error)  # noqa: PT017
    else:
        for outputs in (network.predict(X), [network.predict([x])[0] for x in X]):
            assert abs(outputs - y).max() <= 1e-6 * abs(y).max()


@pytest.mark.parametrize(
    "X", [[[0, 7], [1, 7], [2, 7]], [[3, 4]], np.eye(3, 9)], ids=["collinear", "one", "wide"]
)
def test_degenerate_layouts_fit(X):
    y = np.arange(1.0, len(X) + 1)
    for centers in (None, X):
        np.testing.assert_allclose(solve_network(X, y, centers).predict(X), y)


def test_float32_samples_keep_float64_weights():
    X = np.linspace(0, 1, 25, dtype=np.float32)[:, None]
    network = solve_network(X, y := np.sin(6 * X[:, 0]), radii=0.06)
    assert network.weights.dtype == np.float64
    np.testing.assert_allclose(network.predict(X), y, atol=1e-6, strict=True)


@pytest.mark.parametrize(
    ("m", "k", "repeats"), [(20_000, 30, 1), (2100, 2, 550), (50, 5, 2), (4, 9, 1)]
)
def test_the_normal_network_is_the_pseudo_inverse(m, k, repeats, rng):
    X, y = rng.normal(size=(m, 3)), 5 + rng.normal(size=(m, 2))
    network = solve_network(X, y, np.tile(rng.normal(size=(k, 3)), (repeats, 1)), 1.5)
    expected = np.linalg.pinv(np.column_stack([np.ones(m), network.hidden(X)]), 1e-12) @ y
    np.testing.assert_allclose(np.vstack([network.bias, network.weights]), expected, atol=1e-9)


def test_blocks_keep_the_accuracy_of_qr(rng):
    X, centers, weights = (
        rng.random((30_000, 1)),
        np.linspace(0, 1, 12)[:, None],
        rng.normal(size=12),
    )
    A = np.exp(-((X - centers.T) ** 2) / (2 * 0.3**2))
    assert np.linalg.cond(A) > 1e8  # so AᵀA would have no digits left
    np.testing.assert_allclose(
        solve_network(X, A @ weights, centers, 0.3).weights, weights, atol=1e-4
    )


@pytest.mark.parametrize(("m", "n"), list(itertools.product([2, 40, 700], [1, 2, 30])))
def test_the_heuristic_radius_is_exact_under_the_covariance(m, n, rng):
    X, variances = 1e6 + rng.normal(size=(m, n)), rng.uniform(0.5, 2, n)
    network = solve_network(X, np.ones(m), X, covariance=variances)
    assert network.radii[0] == pytest.approx(
        pdist(X, "seuclidean", V=variances).max() / np.sqrt(2 * m), rel=1e-10
    )


def test_the_default_radius_is_one_for_a_single_point():
    assert solve_network([[2], [2]], [1, 1]).radii.tolist() == [1, 1]


def test_too_many_samples_are_rejected_before_allocation():
    with pytest.raises(ValueError, match=r"at most 30,000.*centers="):
        solve_network(np.arange(10**6)[:, None], np.zeros(10**6))


def test_the_default_radius_is_the_mean_distance_to_the_nearest_center(metric, random_network, rng):
    template, X = random_network(metric=metric, k=4, n=6), rng.normal(size=(900, 6))
    covariance = np.ones(6) if template.covariance is None else template.covariance
    matrices = np.broadcast_to(
        np.diag(covariance) if covariance.ndim == 1 else covariance, (4, 6, 6)
    )
    distances = [
        cdist(X, [center], "mahalanobis", VI=np.linalg.inv(matrix))
        for center, matrix in zip(template.centers, matrices, strict=True)
    ]
    network = solve_network(X, X[:, 0], template.centers, covariance=template.covariance)
    assert network.radii == pytest.approx(np.min(distances, axis=0).mean(), rel=1e-10)


@pytest.mark.parametrize("n_centers", [20, 180, 200])
def test_the_default_radius_does_not_vanish_as_centers_approach_the_samples(n_centers, rng):
    X = 6 * rng.random((400, 1))
    y = np.sin(X[:, 0])
    assert r2_score(y[200:], solve_network(X[:200], y[:200], X[:n_centers]).predict(X[200:])) > 0.99


def test_the_default_radius_generalizes_on_real_data():
    X, y = load_diabetes(return_X_y=True)
    assert r2_score(y[300:], solve_network(X[:300], y[:300], X[:20]).predict(X[300:])) > 0.4
    X, y = load_digits(return_X_y=True)
    network = solve_network(X[::2], np.eye(10)[y[::2]], X[:100:2])
    assert (network.predict(X[1::2]).argmax(axis=1) == y[1::2]).mean() > 0.9


@pytest.mark.parametrize("n_centers", [None, 12])
def test_float32_samples_keep_the_precision_of_float64_targets(n_centers, tmp_path):
    X = np.linspace(0, 1, 12, dtype=np.float32)[:, None]
    y = 1.7e9 + 50 * X[:, 0].astype(float)
    network = solve_network(X, y, n_centers and X, radii=0.05)
    network.save(tmp_path / "network.npz")
    for fitted in (network, network.load(tmp_path / "network.npz")):
        np.testing.assert_allclose(fitted.predict(X), y, rtol=0, atol=1e-4, strict=True)


def test_an_ill_conditioned_spline_error_names_a_remedy_that_works(rng):
    X, y = rng.random((800, 1)), rng.normal(size=800)
    with pytest.raises(
        ValueError, match=r"\d\. Average the samples that nearly coincide.*smoothing"
    ):
        solve_network(X, y, basis="cubic")
    assert abs(solve_network(X, y, basis="cubic", smoothing=1e-3).predict(X)).max() < abs(y).max()
