"""One kind of input as text, before any of it is believed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scheme.arrays import Bools, Ints
from scheme.errors import Example, Problem
from store.text import tidy

EXAMPLES = 5
FORCED_TEXT = re.compile(r'^="(.*)"$')
"""How exports keep a spreadsheet from taking the id 007 for a number."""

Blame: TypeAlias = str | Mapping[str, Bools] | None
"""The column to quote, or for each of several the rows in which it is at fault."""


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
        untidy = pc.match_substring_regex(texts, r"[^ -~]|^ | $|  |^=")
        tidied = pa.array(
            [tidy(FORCED_TEXT.sub(r"\1", text)) for text in texts.filter(untidy).to_pylist()], pa.string()
        )
        codes = encoded.indices.to_numpy().astype(np.min_scalar_type(len(texts)))
        return cls(codes, pc.replace_with_mask(texts, untidy, tidied))

    @cached_property
    def distinct(self) -> list[str]:
        return list(self.texts.to_pylist())

    @property
    def empty(self) -> Bools:
        return np.isin(self.codes, np.flatnonzero(pc.equal(self.texts, "").to_numpy(zero_copy_only=False)))

    def where(self, test: Callable[[str], bool]) -> Bools:
        """(n,) the rows whose text passes."""
        rows: Bools = np.array([test(text) for text in self.distinct], dtype=bool)[self.codes]
        return rows

    def matches(self, pattern: str) -> Bools:
        """(n,) the rows whose whole text fits a regular expression, in any letter case."""
        fits = pc.match_substring_regex(self.texts, f"^(?:{pattern})$", ignore_case=True)
        return np.isin(self.codes, np.flatnonzero(fits.to_numpy(zero_copy_only=False)))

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

    @property
    def named_class(self) -> Bools:
        """(n,) rows whose class is their file's name."""
        return np.array([source.named_class for source in self.sources])[self.file]

    def problem(self, rows: Bools, cause: str, remedy: str, blame: Blame, *, fatal: bool) -> Problem:
        """A problem of these rows, with the first few as examples."""
        examples = tuple(self._example(row, blame) for row in np.flatnonzero(rows)[:EXAMPLES])
        return Problem(self.origin, cause, remedy, examples, int(rows.sum()), fatal)

    def _example(self, row: int, blame: Blame) -> Example:
        example = Example(self.sources[self.file[row]].file, int(self.row[row]))
        if blame is None:
            return example
        name = blame if isinstance(blame, str) else next(name for name, rows in blame.items() if rows[row])
        return replace(example, column=self.headings.get(name), value=self.columns[name].text(row))

    def without(self, rows: Bools) -> Self:
        if not rows.any():
            return self
        kept = ~rows
        columns = {name: column.take(kept) for name, column in self.columns.items()}
        return replace(
            self, file=self.file[kept], row=self.row[kept], overlong=self.overlong[kept], columns=columns
        )
