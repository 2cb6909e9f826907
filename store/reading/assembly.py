"""Joins the sheets of one kind into a table, and drops the rows that are not data."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from scheme.arrays import Bools
from scheme.errors import Example, Problem
from store.reading.headers import Layout
from store.reading.parts import MARGIN, Part
from store.reading.raw_table import Column, RawTable
from store.text import fold

TOTALS = re.compile(
    r"(grand |overall |class )?(totals?|sum|averages?|avg\.?|means?|median|count|std\.? ?dev\.?)( ?\(.*\))? ?:?"
    r"|(合 ?计|总 ?计|小计|汇总|总分|平均[分值数]?|均值):?"
)
FOOTER_ROWS = 6


def assemble(kind: str, origin: str, parts: list[Part], layout: Layout, warnings: list[Problem]) -> RawTable:
    sizes = [len(part) for part in parts]
    names = [name for name in (*layout.headings, MARGIN) if any(name in part.columns for part in parts)]
    overlong = np.zeros(sum(sizes), dtype=bool)
    for part, start in zip(parts, np.cumsum([0, *sizes[:-1]]), strict=True):
        overlong[start:][part.overlong] = True
    table = RawTable(
        kind=kind,
        origin=origin,
        sources=tuple(part.source for part in parts),
        file=np.repeat(np.arange(len(parts)), sizes),
        row=np.concatenate([part.first_row + np.arange(len(part)) for part in parts]),
        overlong=overlong,
        columns={name: _joined(parts, name) for name in names},
        headings=dict(layout.headings),
        warnings=tuple(warnings),
    )
    table = _without_totals(table.without(_empty(table) | _repeated_headers(table, layout)))
    return replace(table, columns={name: table.columns[name] for name in names if name != MARGIN})


def _joined(parts: list[Part], name: str) -> Column:
    default = "1" if name == "answers" else ""  # a file without that column holds one rater a row
    chunks = []
    for part in parts:
        chunks += part.columns[name].chunks if name in part.columns else [pa.repeat(default, len(part))]
    return Column.of(pa.chunked_array(chunks, pa.string()))


def _named_class(table: RawTable) -> Bools:
    return np.array([source.named_class for source in table.sources])[table.file]


def _empty(table: RawTable) -> Bools:
    empty = (table.columns["class_id"].empty | _named_class(table)) & ~table.overlong
    for name, column in table.columns.items():
        if name not in ("class_id", "answers") and empty.any():
            empty &= column.empty
    return empty


def _repeated_headers(table: RawTable, layout: Layout) -> Bools:
    """Exports that were pasted under one another bring their headers along."""
    repeated = np.ones(len(table), dtype=bool)
    for name in layout.required:
        heading = fold(layout.headings[name])
        if repeated.any():
            same = table.columns[name].where(lambda text, heading=heading: fold(text) == heading)  # type: ignore[misc]
            repeated &= same | (_named_class(table) & (name == "class_id"))
    if all(layout.headings[name].isdecimal() for name in layout.required if name != "class_id"):
        repeated &= ~_named_class(table)  # answers may well read 1, 2, 3
    return repeated


def _without_totals(table: RawTable) -> RawTable:
    """Drop the last rows of a sheet that call themselves a total or a mean, and say so."""
    ends = np.searchsorted(table.file, np.arange(len(table.sources)), side="right")
    footer = np.flatnonzero(ends[table.file] - np.arange(len(table)) <= FOOTER_ROWS)
    totals = np.zeros(len(table), dtype=bool)
    examples = {}
    for name in {MARGIN, "class_id", "rater_id"}.intersection(table.columns):
        column = table.columns[name]
        for code in np.unique(column.codes[footer]):
            text = column.texts[int(code)].as_py()
            if TOTALS.fullmatch(fold(text)):
                rows = np.flatnonzero(column.codes == code)
                if len(np.unique(table.file[rows])) == len(rows):  # twice in a sheet, it is an id
                    totals[rows] = True
                    examples |= {
                        at: Example(table.sources[table.file[at]].file, int(table.row[at]), None, text)
                        for at in rows
                    }
    if not examples:
        return table
    shown = tuple(examples[at] for at in sorted(examples)[:5])
    warning = Problem(table.origin, "a row of totals was not read", "", shown, len(examples), fatal=False)
    return replace(table.without(totals), warnings=(*table.warnings, warning))
