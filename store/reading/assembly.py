"""Joins the sheets of one kind into a table, and drops the rows that are not data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from scheme.arrays import Bools
from scheme.errors import InputError, Problem
from store.reading.headers import Layout
from store.reading.parts import MARGIN, Part
from store.reading.raw_table import Column, RawTable
from store.text import squeeze

TOTALS = (
    r"((grand|overall|class) )?(totals?|sum|averages?|avg\.?|means?|median|count|std\.? ?dev\.?|summe|gesamt)"
    r"( score| rating)?( ?\(.*\))? ?:?|(合 ?计|总 ?计|小计|汇总|总分|平均[分值数]?|均值)[:：]?"
)
NOTE = r"#.*|\(?\d+ (rows?|records?).*|.*(: |：).*|(\S+ ){3}.*"
"""A comment, a count of rows, a caption with a colon, or a sentence."""
LABELS = (MARGIN, "class_id", "teacher_id", "rater_id")
FOOTER_ROWS = 8


def assemble(kind: str, origin: str, parts: list[Part], layout: Layout, warnings: list[Problem]) -> RawTable:
    names = [name for name in layout.headings if any(name in part.columns for part in parts)]
    table = RawTable(
        kind=kind,
        origin=origin,
        sources=tuple(part.source for part in parts),
        file=np.repeat(np.arange(len(parts)), [len(part) for part in parts]),
        row=np.concatenate([part.first_row + np.arange(len(part)) for part in parts]),
        overlong=_marked(parts, [part.overlong for part in parts]),
        columns=_columns(parts, names),
        headings=dict(layout.headings),
        warnings=(),
    )
    repeated, reordered = _later_headers(table, layout)
    if reordered.any():
        cause = "the header is repeated with its columns in another order"
        remedy = f"Save each export as a file of its own, in a folder named {kind}."
        raise InputError(*warnings, table.problem(reordered, cause, remedy, None, fatal=True))
    dropped = _empty(table) | repeated
    asides = (_totals(table, dropped) | _notes(table)) & (kind != "overrides")  # no decision is passed over
    if asides.any():
        cause = "a row of totals or a note was not read"
        warnings = [*warnings, table.problem(asides, cause, "", MARGIN, fatal=False)]
    dropped |= asides
    if (short := _marked(parts, [part.short for part in parts]) & ~dropped).any():
        cause = "a row has fewer cells than the header, and its last ones are read as blank"
        remedy = "Check that no cell is missing from its middle, and that the file is complete."
        warnings = [*warnings, table.problem(short, cause, remedy, None, fatal=False)]
    columns = {name: table.columns[name] for name in names}
    return replace(table, columns=columns, warnings=tuple(warnings)).without(dropped)


def _marked(parts: list[Part], positions: list[list[int]]) -> Bools:
    """(n,) the rows at each part's positions."""
    starts = np.cumsum([0, *map(len, parts)])
    rows = np.zeros(starts[-1], dtype=bool)
    rows[[start + at for start, marks in zip(starts, positions, strict=False) for at in marks]] = True
    return rows


def _columns(parts: list[Part], names: list[str]) -> dict[str, Column]:
    """The first column is mostly one of the others as well, and is then encoded only once."""
    columns = {name: _joined(parts, name) for name in names}
    same = (name for name in names if all(part.columns.get(name) is part.columns[MARGIN] for part in parts))
    return columns | {MARGIN: columns[twin] if (twin := next(same, None)) else _joined(parts, MARGIN)}


def _joined(parts: list[Part], name: str) -> Column:
    default = "1" if name == "answers" else ""  # a file without that column holds one rater a row
    chunks: list[pa.Array] = []
    for part in parts:
        chunks += part.columns[name].chunks if name in part.columns else [pa.repeat(default, len(part))]
    return Column.of(pa.chunked_array(chunks, pa.string()))


def _empty(table: RawTable) -> Bools:
    empty = (table.columns["class_id"].empty | table.named_class) & ~table.overlong
    for name, column in table.columns.items():
        if name not in ("class_id", "answers") and empty.any():
            empty &= column.empty
    return empty


def _later_headers(table: RawTable, layout: Layout) -> tuple[Bools, Bools]:
    """The headers of exports pasted below: those like the first, and those in another order."""
    names = [name for name in layout.required if name != "class_id" and not layout.headings[name].isdecimal()]
    names = names or ["class_id"]  # answers may well read 1, 2, 3
    headings = {squeeze(layout.headings[name]) for name in layout.required}
    in_place, anywhere = np.zeros((2, len(table)), dtype=np.int16)
    for name in names:
        column = table.columns[name]
        texts = np.array([squeeze(text) for text in column.distinct], dtype=object)
        if (
            known := np.array([text in headings and not text.isdecimal() for text in texts], dtype=bool)
        ).any():
            anywhere += known[column.codes]
            in_place += (texts == squeeze(layout.headings[name]))[column.codes]
    return in_place == len(names), (anywhere > in_place) & (anywhere > 1)


def _totals(table: RawTable, dropped: Bools) -> Bools:
    """The last rows of a sheet that call themselves a total or a mean, and name no class or teacher."""
    labels = {name: column.matches(TOTALS) for name, column in table.columns.items() if name in LABELS}
    totals: Bools = np.logical_or.reduce(list(labels.values()))
    if not totals.any():
        return totals
    totals &= labels["class_id"] | table.columns["class_id"].empty | table.named_class
    if "teacher_id" in labels:
        totals &= labels["teacher_id"] | table.columns["teacher_id"].empty
    at = np.flatnonzero(totals)
    words = pd.DataFrame({name: table.columns[name].codes[at] for name in (MARGIN, "class_id")})
    repeated = words.assign(file=table.file[at]).duplicated(keep=False).to_numpy()  # then it is an id
    before = np.cumsum(~dropped)
    last = np.searchsorted(table.file, table.file[at], side="right") - 1
    totals[at] = ~repeated & (before[last] - before[at] < FOOTER_ROWS)
    return totals


def _notes(table: RawTable) -> Bools:
    """Rows that hold nothing but a remark. Among answers they count as blank, so they need no rule there."""
    if table.kind != "classes":
        return np.zeros(len(table), dtype=bool)
    filled = np.sum([~column.empty for name, column in table.columns.items() if name != MARGIN], axis=0)
    remark = table.columns[MARGIN].matches(NOTE) & table.columns["class_id"].matches(f"|{NOTE}")
    # Such as "(students)" under enrolled, or a department's name above its classes.
    caption = table.columns["class_id"].empty & table.columns["teacher_id"].empty & (filled == 1)
    notes: Bools = (remark & (filled <= 1)) | caption
    return notes
