"""Rating scales, and the one scale on which every score is published."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scheme.arrays import Floats

MOST_POINTS = 11


class Scale(NamedTuple):
    """The lowest and highest answer. Methods take values on this scale unless they say otherwise."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def points(self) -> Floats:
        """Where a distribution is counted: each whole answer, or eleven even steps of a longer scale."""
        whole = float(self.span).is_integer() and self.span < MOST_POINTS
        return np.linspace(self.low, self.high, int(self.span) + 1 if whole else MOST_POINTS)

    def share(self, values: Floats) -> Floats:
        """The share of the top, so 3 of 5 is 0.6. A scale that starts below zero is moved to start at 1."""
        shift = 1 - self.low if self.low < 0 else 0
        return (values + shift) / (self.high + shift)


def shares(normalized: Floats, scales: Sequence[Scale]) -> Floats:
    """(n, items) values that run from 0 to 1 on each item's scale, as shares of its top."""
    bottoms = np.array([scale.share(np.array(scale.low)) for scale in scales])
    return bottoms + normalized * (1 - bottoms)
