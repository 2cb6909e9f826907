import numpy as np
import pytest

from networks.hierarchy.consensus import Consensus, Outputs, fit_consensus
from networks.hierarchy.intervals import normal_shape

CENTRE, LOADING, OWN = (
    np.array([0.8, 0.6, 0.7]),
    np.array([0.05, 0.08, 0.03]),
    np.array([0.03, 0.02, 0.04]) ** 2,
)


def test_completion_is_the_gaussian_conditional_mean():
    full = np.ones(3)
    consensus = Consensus(
        centre=CENTRE, loading=LOADING, own_variance=OWN, shrink=True, trust=full, fallback=full
    )
    seen, noise = np.array([0.9, np.nan, 0.65]), np.array([0.002, 1, 0.0005])
    covariance, known = np.outer(LOADING, LOADING) + np.diag(OWN), [0, 2]
    observed = (covariance + np.diag(noise))[np.ix_(known, known)]
    expected = CENTRE + covariance[:, known] @ np.linalg.solve(observed, (seen - CENTRE)[known])
    assert consensus.complete(Outputs(seen[None], noise[None])).values[0] == pytest.approx(expected)


def test_a_channel_seen_mostly_in_weak_classes_keeps_its_true_level():
    random = np.random.default_rng(0)
    values = (
        CENTRE + np.outer(random.normal(size=2000), LOADING) + random.normal(size=(2000, 3)) * np.sqrt(OWN)
    )
    values[values[:, 0] > 0.8, 1] = np.nan
    fitted = fit_consensus(Outputs(values, np.zeros_like(values)), np.full(2000, np.nan), shrink=False)
    assert np.nanmean(values[:, 1]) < 0.56
    assert fitted.centre == pytest.approx(CENTRE, abs=0.012)
    assert fitted.loading == pytest.approx(LOADING, abs=0.012)


def test_the_interval_and_the_chance_of_a_grade_come_from_one_distribution():
    shape, spread = normal_shape(), np.array([0.02])
    half = shape.half_width(spread)
    assert half == pytest.approx(1.645 * spread, rel=1e-3)
    assert shape.chance_between(-half, half, spread) == pytest.approx(0.9)
    assert shape.chance_between(half, np.array([np.inf]), spread) == pytest.approx(0.05, abs=1e-5)
