"""How sure a score is: a symmetric distribution about it, with a spread for each class."""

from statistics import NormalDist

import numpy as np

from networks.hierarchy.stored import Part, Vector
from scheme.arrays import Floats

COVERAGE = 0.9
KNOTS = 200


class Shape(Part):
    """The distribution of a miss, in units of the class's spread."""

    misses: Vector
    """Absolute, and rising from 0."""
    chances: Vector
    """Of a miss no larger, rising from 0 to 1."""

    def half_width(self, spread: Floats) -> Floats:
        return np.interp(COVERAGE, self.chances, self.misses) * spread

    def chance_between(self, low: Floats, high: Floats, spread: Floats) -> Floats:
        """The chance of a signed miss from `low` to `high`."""
        ends = np.array([low, high]) / spread
        below = np.sign(ends) * np.interp(np.abs(ends), self.misses, self.chances) / 2
        return np.asarray(below[1] - below[0])


class ExpertSpread(Part):
    """An expert's distance from the score: a variance for all classes, and more where evidence is thin."""

    base: float
    per_doubt: float

    def of(self, doubt: Floats) -> Floats:
        return np.sqrt(self.base + self.per_doubt * doubt)


def normal_shape() -> Shape:
    misses = np.linspace(0, 5, KNOTS + 1)
    return Shape(misses=misses, chances=np.array([2 * NormalDist().cdf(miss) - 1 for miss in misses]))


def conformal(residual: Floats, doubt: Floats, expert_variance: float) -> tuple[ExpertSpread, Shape]:
    """Calibrate on held-out residuals, so that thinly and richly rated classes are covered alike.

    The squared residual is regressed on doubt. A few dozen classes say little of that slope, so it is
    drawn towards its value in theory: what the score would lose with no evidence at all.
    """
    squares = residual**2
    mean = max(float(squares.mean()), 1e-8)
    theory = max((expert_variance - mean) / max(1 - float(doubt.mean()), 0.05), mean / 10)
    centred, noise = doubt - doubt.mean(), max(float(squares.var()), 1e-16)
    slope = (centred @ squares / noise + 1 / theory) / (centred @ centred / noise + 1 / theory**2)
    slope = np.clip(slope, theory / 4, None)
    spread = ExpertSpread(base=max(mean - slope * doubt.mean(), mean / 10), per_doubt=slope)

    misses = np.sort(np.abs(residual) / spread.of(doubt))
    ranks = np.unique(np.linspace(1, len(misses), KNOTS).round().astype(int))
    return spread, Shape(
        misses=np.array([0, *misses[ranks - 1], 2 * misses[-1]]) + 1e-9 * np.arange(len(ranks) + 2),
        chances=np.array([0, *(ranks / (len(misses) + 1)), 1]),
    )
