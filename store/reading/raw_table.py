"""One kind of input as text, before any of it is believed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scheme.arrays import Bools, Ints
from scheme.errors import Problem
from store.text import tidy


class Column:
    """Text held once per distinct value, so that ten million answers are parsed as five."""

    def __init__(self, codes: NDArray[np.integer[Any]], texts: pa.Array) -> None:
        self.codes = codes
        """(n,) positions in `texts`."""
        self.texts = texts
        """Tidied, so two may be equal. Some may be in no row."""

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> Self:
        encoded = cells.dictionary_encode().combine_chunks()
        texts = encoded.dictionary
        untidy = pc.match_substring_regex(texts, r"[^ -~]|^ | $|  ")
        tidied = pa.array([tidy(text) for text in texts.filter(untidy).to_pylist()], pa.string())
        codes = encoded.indices.to_numpy().astype(np.min_scalar_type(len(texts)))
        return cls(codes, pc.replace_with_mask(texts, untidy, tidied))

    @cached_property
    def distinct(self) -> list[str]:
        return list(self.texts.to_pylist())

    @property
    def empty(self) -> Bools:
        empty: Bools = pc.equal(self.texts, "").to_numpy(zero_copy_only=False)[self.codes]
        return empty

    def where(self, test: Callable[[str], bool]) -> Bools:
        """(n,) the rows whose text passes."""
        return np.array([test(text) for text in self.distinct], dtype=bool)[self.codes]

    def text(self, row: int) -> str:
        return str(self.texts[int(self.codes[row])].as_py())

    def take(self, which: Bools | Ints) -> "Column":
        return Column(self.codes[which], self.texts)


@dataclass(frozen=True)
class Source:
    """A file or sheet that was read."""

    file: str
    """From the workspace. Where several sheets of a workbook are read, the sheet follows in brackets."""
    form: str
    header_row: int
    named_class: bool
    """Its class is its name."""
    ignored: tuple[str, ...]
    """The headings of the columns that were not read."""


@dataclass(frozen=True, repr=False)
class RawTable:
    """The rows of all files of one kind, in order, without empty rows. It holds rater ids."""

    kind: str
    origin: str
    """The file, or the folder of files."""
    sources: tuple[Source, ...]
    file: Ints
    """(n,) positions in `sources`."""
    row: Ints
    """(n,) as a spreadsheet shows it."""
    overlong: Bools
    """(n,) rows with more cells than their header."""
    columns: dict[str, Column]
    """By the scheme's names. An optional column is here only if some file has it."""
    headings: dict[str, str]
    """What the files call each column."""
    warnings: tuple[Problem, ...]

    def __len__(self) -> int:
        return len(self.row)

    def without(self, rows: Bools) -> Self:
        if not rows.any():
            return self
        kept = ~rows
        columns = {name: column.take(kept) for name, column in self.columns.items()}
        return replace(
            self, file=self.file[kept], row=self.row[kept], overlong=self.overlong[kept], columns=columns
        )
