"""From tables to plain Python, for the loops in which pandas would be slow."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from scheme.tables import UNIT

Row = dict[str, Any]
Unit = tuple[str, str]
"""A class and one of its teachers."""


def records(frame: pd.DataFrame) -> list[Row]:
    """A missing value of any type is None."""
    rows: list[Row] = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1).to_pylist()
    return rows


def tuples(frame: pd.DataFrame, columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """A missing value of any type is None."""
    return zip(*(pa.array(frame[name], from_pandas=True).to_pylist() for name in columns), strict=True)


def by_unit(frame: pd.DataFrame, columns: Sequence[str]) -> defaultdict[Unit, list[tuple[Any, ...]]]:
    """Each unit's rows, in the table's order."""
    groups: defaultdict[Unit, list[tuple[Any, ...]]] = defaultdict(list)
    for row in tuples(frame, [*UNIT, *columns]):
        groups[row[0], row[1]].append(row[2:])
    return groups
