"""Counts and means of groups of classes."""

from typing import Any

import pandas as pd

from reports.rows import Row, records
from scheme.grades import Bands


def grade_counts(grades: "pd.Series[Any]", bands: Bands) -> dict[str, int]:
    """Best first."""
    counts = grades.value_counts()
    return {name: int(counts.get(name, 0)) for name in reversed(bands.names)}


def tally(grades: pd.DataFrame, by: str) -> list[Row]:
    """For each value of `by`, in the order met: its `name`, and the classes, scores and teachers it has."""
    groups = grades.groupby(by, sort=False, dropna=False).agg(
        classes=("teacher_id", "size"),
        scored=("score", "count"),
        teachers=("teacher_id", "nunique"),
        mean=("score", "mean"),
    )
    return records(groups.reset_index(names="name"))
