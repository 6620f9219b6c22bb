import numpy as np
import pytest

from rbfsym.estimators.selection import pilot as pilot_module
from rbfsym.estimators.selection import width_search
from rbfsym.estimators.selection.config import SearchConfig
from rbfsym.estimators.selection.extrapolation import exceeds_target_range, generate_probes
from rbfsym.estimators.selection.pilot import fit_pilot, select_scaling


@pytest.mark.parametrize("initial_width", [0.011, 2.8])
def test_the_search_reaches_a_good_width_from_either_side(
    initial_width, solver, build_dataset, rng
):
    X = rng.uniform(-2, 2, (300, 2))
    dataset = build_dataset(X, np.exp(-8 * (X**2).sum(axis=1)) + 0.01 * rng.normal(size=300))
    losses = [fit_pilot(solver, dataset, None, 2.8 / 2**step, None).loss for step in range(9)]
    assert fit_pilot(solver, dataset, None, initial_width).loss < 1.2 * min(losses)


def test_the_narrow_start_escapes_a_plateau(solver, build_dataset, rng):
    X = rng.uniform(size=(600, 1))
    dataset = build_dataset(X, np.sin(120 * X[:, 0]) + 0.3 * rng.normal(size=600))
    assert fit_pilot(solver, dataset, None).loss < 0.2
    assert fit_pilot(solver, dataset, None, width=0.7).loss > 0.5


def test_the_extrapolation_check_rejects_unstable_widths(solver, build_dataset, rng, monkeypatch):
    X = rng.lognormal(size=(300, 3))
    dataset = build_dataset(X, np.sqrt(X).sum(axis=1) + 0.4 * rng.normal(size=300))
    probes = generate_probes(X)
    assert probes.max() > X.max()
    assert not exceeds_target_range(fit_pilot(solver, dataset, None), probes, dataset.Y)
    monkeypatch.setattr(width_search, "exceeds_target_range", lambda *_: False)
    assert exceeds_target_range(fit_pilot(solver, dataset, None), probes, dataset.Y)


@pytest.mark.parametrize(("n_samples", "is_standardized"), [(1000, True), (1001, False)])
def test_only_a_small_dataset_needs_a_significant_gain_to_change_the_scaling(
    n_samples, is_standardized, solver, build_dataset, rng, monkeypatch
):
    monkeypatch.setattr(pilot_module, "CONFIG", SearchConfig(scaling_z_score=1e3))
    X = rng.normal(size=(n_samples, 6)) * ([1, 1] + [0.01] * 4)
    dataset = build_dataset(X, np.sin(2 * X[:, 0]) * X[:, 1])
    pilot, _ = select_scaling(solver, dataset, allow_transform=False)
    assert np.allclose(pilot.layer.metric.covariance, X.var(axis=0)) == is_standardized


def test_raw_units_are_kept_if_the_narrow_columns_are_noise(solver, build_dataset, rng):
    X = rng.normal(size=(200, 12)) * ([1, 1] + [0.01] * 10)
    pilot, _ = select_scaling(
        solver, build_dataset(X, np.sin(2 * X[:, 0]) * X[:, 1]), allow_transform=True
    )
    assert pilot.layer.metric.covariance.tolist() == [1] * 12


def test_the_center_count_grows_with_the_degrees_of_freedom(
    solver, build_dataset, build_initializer, rng
):
    X, center_counts = rng.normal(size=(600, 3)), []
    for y in (X[:, 0] + rng.normal(size=600), np.sin(2 * X).prod(axis=1)):
        dataset = build_dataset(X, y)
        candidate = build_initializer(dataset).fit_candidate(
            dataset, None, fit_pilot(solver, dataset, None)
        )
        center_counts.append(len(candidate.layer.centers))
    assert center_counts == [120, 500]  # the size of the pilot, and the cap
