"""What the channels agree on: a one-factor model that fills gaps and steadies thinly rated classes.

    output = centre + loading × quality + the channel's own view + sampling noise

Loadings are not negative, so neither is any coefficient that follows from them: a better rating in one
channel never lowers what is expected of another. A missing channel is one with infinite noise.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from networks.hierarchy.stored import Part, Vector
from scheme.arrays import Floats

MOST_SWEEPS = 40
TOLERANCE = 0.002
MOST_ROWS = 3000
PRIOR_ROWS = 3
"""Imagined classes, in which each channel shares half its variance. They steady a channel seldom seen."""


@dataclass(frozen=True)
class Outputs:
    """The subsystems' outputs, (n, channels)."""

    values: Floats
    """NaN where a class lacks the channel."""
    noise: Floats
    """The sampling variance of each."""

    @classmethod
    def side_by_side(cls, columns: list[Self]) -> Self:
        return cls(np.column_stack([c.values for c in columns]), np.column_stack([c.noise for c in columns]))


@dataclass(frozen=True)
class Completion:
    """The outputs with gaps filled, and how that was done. All are (n, channels) but `doubt`."""

    values: Floats
    own: Floats
    """How far each value rests on its own output rather than on the consensus."""
    say: Floats
    """The weight of each output in the consensus."""
    doubt: Floats
    """(n,) the variance of the class's quality given its outputs: 1 with no evidence, 0 with certainty."""
    waived: Floats
    """How far a missing value is not guessed, and the class's weighted mean stands in for it."""
    share: Floats
    """The weight of each value in that mean."""

    def before_waiving(self, slopes: Floats) -> Floats:
        """Slopes with respect to the values, as they were before the weighted mean stood in for any."""
        return np.asarray(
            slopes * (1 - self.waived) + (slopes * self.waived).sum(axis=1)[:, None] * self.share
        )


class Consensus(Part):
    centre: Vector
    loading: Vector
    own_variance: Vector
    shrink: bool
    """Whether noisy outputs are drawn towards the consensus, or only missing ones replaced."""
    trust: Vector
    """From 0 to 1, how far the model may speak for each channel in a class that lacks it."""
    fallback: Vector
    """The channels' weights in the mean that stands in for the rest."""

    @property
    def weights(self) -> Floats:
        """The proportions in which the completed values make up the consensus."""
        return self.loading / self.own_variance

    def complete(self, outputs: Outputs) -> Completion:
        present = ~np.isnan(outputs.values)
        deviation = np.where(present, outputs.values - self.centre, 0)
        precision = np.where(present, 1 / (self.own_variance + outputs.noise), 0)
        doubt = 1 / (1 + precision @ self.loading**2)
        say = precision * self.loading * doubt[:, None]
        expected = np.outer((say * deviation).sum(axis=1), self.loading)
        own = precision * self.own_variance if self.shrink else present.astype(np.float64)
        moves = own * deviation + (1 - own) * expected

        waived = ~present * (1 - self.trust)
        share = self.fallback * (1 - waived)
        share /= share.sum(axis=1, keepdims=True).clip(1e-300)
        moves += waived * ((share * moves).sum(axis=1, keepdims=True) - moves)
        return Completion(self.centre + moves, own, say, doubt, waived, share)

    def back(self, completion: Completion, slopes: Floats) -> Floats:
        """Slopes with respect to the completed values, as slopes with respect to the outputs."""
        slopes = completion.before_waiving(slopes)
        through_consensus = (slopes * (1 - completion.own)) @ self.loading
        return np.asarray(slopes * completion.own + through_consensus[:, None] * completion.say)


def fit_consensus(outputs: Outputs, expert: Floats, shrink: bool) -> Consensus:
    """Fit by EM, which is not misled when visitors are sent mostly to weak classes.

    `expert` (n,), NaN where unknown, joins as one more channel, so that quality means what experts mean.
    """
    rows = slice(None, None, len(expert) // MOST_ROWS + 1)
    values = np.vstack([outputs.values[rows].T, expert[rows]]).T
    present = ~np.isnan(values)
    values = np.where(present, values, 0)
    noise = np.where(present, np.vstack([outputs.noise[rows].T, np.zeros(len(values))]).T, 0)
    seen = present.sum(axis=0).clip(1)
    mean = values.sum(axis=0) / seen
    values = np.where(present, values - mean, 0)
    total = (values**2).sum(axis=0) / seen + 1e-12
    prior = np.sqrt(total / 2)

    offset, loading, own = np.zeros(len(mean)), prior, total / 2
    for _ in range(MOST_SWEEPS):
        before = loading
        precision = present / (own + noise)
        doubt = 1 / (1 + precision @ loading**2)
        quality = doubt * ((precision * (values - offset)) @ loading)

        weight, first, second = np.array([np.ones(len(doubt)), quality, quality**2 + doubt]) @ precision
        level, product = np.array([np.ones(len(doubt)), quality]) @ (precision * values)
        weight, imagined = weight + 1e-12, PRIOR_ROWS * 2 / total
        covariance = product - level * first / weight + imagined * prior
        loading = (covariance / (second - first**2 / weight + imagined)).clip(0)
        offset = (level - loading * first) / weight

        squares = (values - offset - np.outer(quality, loading)) ** 2 + np.outer(doubt, loading**2)
        trust, imagined = precision**2, PRIOR_ROWS * (2 / total) ** 2
        own = ((trust * (squares - noise)).sum(axis=0) + imagined * total / 2) / (
            trust.sum(axis=0) + imagined
        )
        own = own.clip(total / 50)
        if (np.abs(loading - before) < TOLERANCE * prior).all():
            break
    full = np.ones(len(mean) - 1)
    centre, loading, own = (mean + offset)[:-1], loading[:-1], own[:-1]
    return Consensus(
        centre=centre, loading=loading, own_variance=own, shrink=shrink, trust=full, fallback=full
    )
