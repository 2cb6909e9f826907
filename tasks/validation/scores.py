"""The columns that hold answers or scores."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from expectations import rules
from expectations.suite import Rule
from scheme.arrays import Bools, Floats, Ints
from scheme.scales import Scale
from scheme.validated import Roster
from store.reading.raw_table import RawTable
from tasks.validation.cells import AnswerReader
from tasks.validation.ledger import Ledger
from tasks.validation.units import Link

REACHED = ((10, 0.5), (100, 0.7))
"""Among so many rows, some score should lie so far up its scale."""


class Scores:
    """Each item's distinct cells as numbers. Items on one scale share one expectation."""

    def __init__(self, raw: RawTable, scales: Mapping[str, Scale], reader: AnswerReader) -> None:
        self.columns = {item: raw.columns[item] for item in scales}
        self.numbers = {
            item: np.array([reader.read(text, scales[item]) for text in column.distinct], dtype=float)
            for item, column in self.columns.items()
        }
        self.items: dict[Scale, list[str]] = {}
        for item, scale in scales.items():
            self.items.setdefault(scale, []).append(item)

    def rules(self, what: str) -> dict[str, Rule]:
        """Keyed by scale."""
        return {
            repr(scale): rules.on_scale(what, np.concatenate([self.numbers[item] for item in items]), scale)
            for scale, items in self.items.items()
        }

    def off_scale(self, scale: Scale, failed: Mapping[str, Bools]) -> dict[str, Bools]:
        """For each item that broke this scale's rule, the rows that did."""
        items = self.items[scale]
        verdicts = np.split(failed[repr(scale)], np.cumsum([len(self.numbers[item]) for item in items[:-1]]))
        return {
            item: bad[self.columns[item].codes]
            for item, bad in zip(items, verdicts, strict=True)
            if bad.any()
        }

    def where(self, item: str, test: Callable[[Floats], Bools]) -> Bools:
        """(n,) the rows whose number passes."""
        rows: Bools = test(self.numbers[item])[self.columns[item].codes]
        return rows

    def blank(self) -> Bools:
        """(n,) rows without any answer."""
        first, *rest = self.columns
        blank = self.where(first, np.isnan)
        for item in rest:
            if blank.any():
                blank &= self.where(item, np.isnan)
        return blank

    def values(self, rows: Ints) -> Floats:
        """(len(rows), items)."""
        values = np.empty((len(rows), len(self.columns)), order="F")
        for place, (item, column) in enumerate(self.columns.items()):
            self.numbers[item].take(column.codes.take(rows), out=values[:, place], mode="clip")  # unbuffered
        return values


def read_rows(
    raw: RawTable, roster: Roster, scales: Mapping[str, Scale], reader: AnswerReader
) -> tuple[RawTable, Link, Scores]:
    """The table without the rest of its headers, and its ids and scores parsed."""
    link, scores = Link(raw, roster), Scores(raw, scales, reader)
    headers = _second_headers(raw, scores, link.known)
    if not headers.any():
        return raw, link, scores
    if (unsure := headers & raw.named_class).any():  # no class cell says that they are not answers
        cause = "a row of words under the header was taken for part of it"
        warning = raw.problem(unsure, cause, "", next(iter(scales)), fatal=False)
        raw = replace(raw, warnings=(*raw.warnings, warning))
    raw = raw.without(headers)
    return raw, Link(raw, roster), Scores(raw, scales, reader)


def _second_headers(raw: RawTable, scores: Scores, known_class: Bools) -> Bools:
    """(n,) rows just under a header that go on with it: words where answers belong, and no known class."""
    below = raw.row - np.array([source.header_row for source in raw.sources])[raw.file]
    near = np.flatnonzero(below <= 2)
    words = np.isinf(scores.values(near))
    if len(scores.columns) > 1:
        words |= _numbered_questions(scores, near, below > 1)[:, np.newaxis]
    found = np.zeros(len(raw), dtype=bool)
    found[near] = np.where(
        raw.named_class[near], words.all(axis=1), ~known_class[near] & (words.mean(axis=1) >= 0.5)
    )
    # The row after a real answer is no header.
    found[near[1:]] &= found[near[:-1]] | (raw.file[near[1:]] != raw.file[near[:-1]])
    return found


def _numbered_questions(scores: Scores, rows: Ints, later: Bools) -> Bools:
    """Rows such as "1. Clear aims", "2. Good pace", which would read as the answers 1 and 2."""
    numbers = scores.values(rows)
    numbers = np.sort(np.where(np.isinf(numbers), np.nan, numbers))
    found: Bools = (np.diff(numbers) != 0).all(axis=1)
    for column in scores.columns.values():
        if found.any():
            found &= column.take(rows).matches(r"\d+[.)、] ?\D+")
        if found.any():
            found &= ~np.isin(column.codes[rows], column.codes[later])
    return found


def check_percentages(ledger: Ledger, scores: Scores, *, fatal: bool = False) -> None:
    """A workbook holds 85% as 0.85, which is on a scale to 100 and would be read as nearly nothing."""
    for scale, items in scores.items.items():
        if scale.high == 100 and scale.low >= 0:
            shares = {item: scores.where(item, lambda value: (value > 0) & (value < 1)) for item in items}
            rows = np.logical_or.reduce(list(shares.values())) & ledger.open
            remedy = "Write 85 for 85%, in a cell that is not formatted as a percentage, or declare [0, 1]."
            ledger.invalid(
                rows, f"a score on the scale of {scale} is a fraction of 1", remedy, shares, fatal=fatal
            )


def check_range(ledger: Ledger, values: Floats, rows: int, scale: Scale, table: str) -> None:
    """Marks out of 5 all lie on a scale to 100, so only their range shows that the scale is wrong."""
    highest = np.fmax.reduce(values, axis=None, initial=-np.inf)
    remedy = f"Check scale under [{table}] in scheme.toml."
    if scale.high >= 20 and 0 < highest <= scale.high / 10:
        ledger.refuse(f"every score is in the lowest tenth of the scale of {scale}", remedy)
    elif any(rows >= many and -np.inf < highest < scale.low + reach * scale.span for many, reach in REACHED):
        ledger.warn(f"no score comes near the top of the scale of {scale}", remedy)
