"""A prepared term: class-level figures that hold no rater. Training and grading read nothing else."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scheme.arrays import Bools, Floats, Hashes, Ints
from scheme.channels import CHANNELS
from scheme.settings import Scheme
from scheme.summary import Check, Funnel, Record


@dataclass(frozen=True)
class Ratings:
    """One channel, with a row for each unit of the roster.

    Means are normalized to 0..1 and flipped where reversed. An item below `min_answers` has a NaN mean
    and no counts. `raw_` figures are from before cleaning.
    """

    answered: Bools
    """(units,) whether there was any valid answer, however few."""
    fingerprint: Hashes
    """(units,) of the valid answers, in any order."""
    raw_raters: Ints
    raw_answers: Ints
    """(units, items)"""
    raw_means: Floats
    raw_distribution: NDArray[np.int32]
    """(units, items, points); all zero where only class means were given."""
    raters: Ints
    answers: Ints
    means: Floats
    distribution: NDArray[np.int32]
    variance: Floats
    """(units,) the sampling variance of the mean over items."""
    adjusted_means: Floats
    """Without rater leniency."""
    adjusted_variance: Floats


class Provenance(Record):
    """Where a prepared term came from."""

    term: str
    scheme: Scheme
    inputs: dict[str, str]
    validation: dict[str, tuple[Check, ...]]
    funnels: dict[str, Funnel]


@dataclass(frozen=True)
class PreparedTerm:
    provenance: Provenance
    units: pd.DataFrame
    """The columns of `tables.ROSTER`."""
    experts: pd.DataFrame
    """A row per visit: `unit`, `score`, `file` and `row`."""
    overrides: pd.DataFrame
    """`unit`, `grade` and `reason`."""
    set_aside: pd.DataFrame
    ratings: dict[str, Ratings]

    @property
    def gradable(self) -> Bools:
        """(units,) whether a decisive channel has usable answers."""
        usable = [ratings.raters > 0 for name, ratings in self.ratings.items() if CHANNELS[name].decisive]
        return np.asarray(np.any([np.zeros(len(self.units), dtype=bool), *usable], axis=0))

    @property
    def usable_channels(self) -> list[str]:
        """The channels that have usable answers for some gradable unit."""
        gradable = self.gradable
        return [name for name, ratings in self.ratings.items() if ratings.raters[gradable].any()]

    @cached_property
    def expert_scores(self) -> pd.DataFrame:
        """Each unit's mean `expert_score`, and with several visits their range, `disagreement`."""
        visits = self.experts.sort_values("score").groupby("unit")["score"]
        spread = (visits.max() - visits.min()).where(visits.size() > 1)
        return pd.DataFrame({"expert_score": visits.mean(), "disagreement": spread}).reindex(self.units.index)
