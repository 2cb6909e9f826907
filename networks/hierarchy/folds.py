"""The fold plan: which classes each fit may learn from.

The ninth network learns from out-of-fold outputs, and is itself judged on folds that it never saw. So
subsystems are fitted without each pair of folds, without each fold, and on everything. Every choice
that looks at expert scores is made anew for each of these sets.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from scheme.arrays import Bools, Floats, Ints

FOLDS, FOLDS_OF_MANY, MANY = 5, 3, 1000
"""Three folds take 7 fits a channel, not 16. With so many expert scores, a third of them is enough to fit."""

Omitted: TypeAlias = tuple[int, ...]
"""Names a training set by the folds that it leaves out."""
FINAL: Omitted = ()


@dataclass(frozen=True)
class TrainingSet:
    rows: Bools
    """(n,) the scored classes outside the omitted folds, less the doubtful samples."""
    adjusted: frozenset[str]
    """The channels to read without rater leniency."""


@dataclass(frozen=True)
class FoldPlan:
    expert: Floats
    fold: Ints
    """(n,) from 0, or -1 for a class without an expert score."""
    training: dict[Omitted, TrainingSet]
    """Smallest first."""
    doubts: NDArray[np.str_]
    """(n,) why the final fit leaves a sample out: a key of `samples.DOUBTS`, or empty."""

    @property
    def folds(self) -> int:
        return int(self.fold.max(initial=-1)) + 1

    @property
    def outer(self) -> list[Omitted]:
        return [omitted for omitted in self.training if len(omitted) < 2]


def omissions(folds: int) -> list[Omitted]:
    return [omitted for size in (2, 1, 0) for omitted in combinations(range(folds), size)]


def assign_folds(teacher: Ints, taught: Ints) -> Ints:
    """(n,) folds of even size that keep a teacher's classes together.

    Teachers who share a class share its answers and its expert, so they stay together too, unless
    such links join more classes than a fold can hold.
    """
    folds, teachers = FOLDS if len(teacher) < MANY else FOLDS_OF_MANY, int(teacher.max()) + 1
    size = teachers + int(taught.max()) + 1
    links = coo_array((np.ones(len(teacher)), (teacher, teachers + taught)), shape=(size, size))
    team = connected_components(links, directed=False)[1][teacher]
    too_big = np.bincount(team)[team] > len(team) / folds
    _, group, sizes = np.unique(
        np.where(too_big, size + teacher, team), return_inverse=True, return_counts=True
    )
    shuffled = np.random.default_rng(0).permutation(len(sizes))
    fold_of = np.empty(len(sizes), dtype=np.int64)
    fold_of[shuffled[np.argsort(-sizes[shuffled], kind="stable")]] = np.arange(len(sizes)) % folds
    return fold_of[group]
