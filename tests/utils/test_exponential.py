import numpy as np
import pytest

from rbfsym.utils import exponential


@pytest.fixture(autouse=True, params=["numpy", "blosc2"])
def backend(request, monkeypatch):
    pytest.importorskip(request.param)
    monkeypatch.setattr(exponential, "USE_BLOSC2", request.param == "blosc2")


@pytest.mark.parametrize("shape", [(5, 3), (50, 31), (71, 71), (300, 101), (701, 401)])
@pytest.mark.parametrize("order", "CF")
def test_results_match_numpy_including_zero_and_underflow(shape, order):
    x = np.asarray(np.random.default_rng(0).uniform(-800, 700, shape), order=order)
    x[0, :3] = 0, -1e300, -np.inf
    expected = np.exp(x)
    for overwrite in (False, True):
        actual = exponential.compute_exp(x, overwrite=overwrite)
        np.testing.assert_allclose(actual, expected, rtol=1e-15, atol=1e-306)
        assert actual[0, :3].tolist() == [1, 0, 0]


def test_overflow_is_reported():
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        exponential.compute_exp(np.linspace(0, 720, 50_000))
