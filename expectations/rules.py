"""The expectations that the scheme and the roster put on a file.

A rule is given a column's distinct values, not its rows, so its cost does not grow with the file.
Numbers arrive parsed: NaN where there is none, and infinite where a cell is not a number.
"""

from collections.abc import Iterable, Sequence

import great_expectations.expectations as gxe
import pandas as pd

from expectations.suite import Rule
from scheme.arrays import Floats
from scheme.grades import Bands
from scheme.scales import Scale

MOST_PEOPLE = 1_000_000


def on_scale(what: str, numbers: Floats, scale: Scale) -> Rule:
    description = f"{what} lie between {scale.low:g} and {scale.high:g}"
    bounds = {"min_value": scale.low, "max_value": scale.high}
    return Rule(description, pd.Series(numbers), gxe.ExpectColumnValuesToBeBetween, bounds)


def head_counts(column: str, numbers: Floats) -> Rule:
    bounds = {"min_value": 0, "max_value": MOST_PEOPLE}
    description = f"{column} is a number of people"
    return Rule(description, pd.Series(numbers), gxe.ExpectColumnValuesToBeBetween, bounds)


def filled(description: str, texts: Sequence[str]) -> Rule:
    return Rule(description, _texts(texts), gxe.ExpectColumnValueLengthsToBeBetween, {"min_value": 1})


def unique(description: str, keys: Sequence[str | None]) -> Rule:
    return Rule(description, _texts(keys), gxe.ExpectColumnValuesToBeUnique, {})


def among(description: str, texts: Sequence[str | None], known: Iterable[str]) -> Rule:
    return Rule(description, _texts(texts), gxe.ExpectColumnValuesToBeInSet, {"value_set": list(known)})


def known_grades(texts: Sequence[str], bands: Bands) -> Rule:
    return among("each grade is one of the scheme's", texts, bands.names)


def _texts(texts: Sequence[str | None]) -> "pd.Series[str]":
    return pd.Series(texts, dtype="str")
