"""A term's files after validation: typed values, tied to the roster.

A *unit* is one teacher of one class, and its number is its row in `Roster.units`.
"""

from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

import pandas as pd

from scheme.arrays import Bools, Floats, Hashes, Ints
from scheme.errors import Problem
from scheme.summary import Check

NO_RATER = 0

T = TypeVar("T")


@dataclass(frozen=True)
class Roster:
    """Who taught what."""

    units: pd.DataFrame
    """The columns of `tables.ROSTER`, sorted by class and teacher, with a default index."""


@dataclass(frozen=True)
class Rows:
    """Valid rows of a file, each tied to a unit. A row that counts for two teachers stands twice."""

    files: tuple[str, ...]
    """Relative to the workspace, with forward slashes."""
    file: Ints
    """(n,) positions in `files`."""
    row: Ints
    """(n,) as a spreadsheet shows it."""
    unit: Ints

    def take(self, which: Bools | Ints) -> Self:
        arrays = {name: array[which] for name, array in vars(self).items() if name != "files"}
        return replace(self, **arrays)


@dataclass(frozen=True)
class Answers(Rows):
    """One channel's valid answers."""

    rater: Hashes
    """(n,) a hash of the rater's id, equal in every channel and run, or `NO_RATER`."""
    values: Floats
    """(n, items) as answered: on each item's own scale, not yet flipped, NaN for no answer."""
    count: Ints
    """(n,) how many raters a row stands for: 1, unless the file holds class means."""


@dataclass(frozen=True)
class ExpertScores(Rows):
    """One row per expert's visit."""

    score: Floats
    """(n,) as a share of the scale's top."""


@dataclass(frozen=True)
class Overrides(Rows):
    """At most one row per unit."""

    grade: "pd.Series[str]"
    """Spelt as in the scheme."""
    reason: "pd.Series[str]"


@dataclass(frozen=True)
class Validated(Generic[T]):
    """What passed validation, and an account of the rest."""

    value: T
    read: int
    """Rows of data in the files."""
    filtered: int
    """Rows that the scheme's `keep` left out."""
    set_aside: pd.DataFrame
    """The columns of `tables.SET_ASIDE`."""
    checks: tuple[Check, ...]
    warnings: tuple[Problem, ...]
    """They quote cells, so they go to the terminal and are never stored."""
