"""Reads a kind's files without a scheme to say where the header is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from scheme.errors import Problem
from store.reading.formats import noting, read_sheets
from store.reading.headers import last_header_row
from store.reading.sheet import Sheet
from store.text import fold, squeeze, tidy
from store.workspace import Workspace
from tasks.validation.cells import NUMBER
from teachgrade.drafting.vocabulary import HEADINGS, LABELS

MOST_ROWS = 100_000
"""Taken from one kind of one term, evenly."""
KNOWN_HEADINGS = {squeeze(heading) for headings in HEADINGS.values() for heading in headings}
KNOWN_LABELS = {fold(label) for labels in LABELS for label in labels}
FILLERS = ("", "response", "open-ended response")
"""SurveyMonkey's second header, under a question that has no parts."""


@dataclass(frozen=True)
class Sample:
    """Rows of text, under the headings as the first file spells them."""

    rows: pd.DataFrame
    wording: dict[str, str]
    """The question that a second header gives for a heading."""
    in_folder: bool = False
    """Then the files' names may stand for a class column."""


def read_sample(workspace: Workspace, paths: Sequence[Path], problems: list[Problem]) -> Sample | None:
    """None if no file can be read."""
    samples = []
    for path in paths:
        with noting(problems, workspace.relative(path)):
            sheet = max(read_sheets(path, None), key=_promise)
            samples.append(_sample(sheet, MOST_ROWS // len(paths) + 1))
    in_folder = len(paths[0].relative_to(workspace.data).parts) > 2
    return replace(pooled(samples), in_folder=in_folder) if samples else None


def pooled(samples: Sequence[Sample]) -> Sample:
    """The rows of all under the first one's headings. A cell is null where its file lacks the column."""
    headings = {fold(heading): heading for heading in samples[0].rows.columns}
    frames = [sample.rows.rename(columns=lambda name: headings.get(fold(name), name)) for sample in samples]
    rows = pd.concat([frame.loc[:, ~frame.columns.duplicated()] for frame in frames], ignore_index=True)
    return replace(samples[0], rows=rows[list(samples[0].rows.columns)])


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _known(row: list[str]) -> int:
    return len({squeeze(cell) for cell in row} & KNOWN_HEADINGS)


def _promise(sheet: Sheet) -> tuple[bool, int]:
    """The sheet with the data has a heading that is known, and more cells than a cover sheet."""
    return _known(sheet.head[_header_row(sheet.head)]) > 0, sum(map(_filled, sheet.head))


def _header_row(head: list[list[str]]) -> int:
    """The first row that is nearly as full as any, or half as full with a known heading in it."""
    fullest = max(map(_filled, head))
    full = next(place for place, row in enumerate(head) if _filled(row) > 0.7 * fullest)
    if not _known(head[full]):
        above = full - 1
        if above >= 0 and _filled(head[above]) > 1 and (_known(head[above]) or not head[full][0].strip()):
            return above
    return full


def _is_wording(row: list[str]) -> bool:
    """Whether a row goes on with the header: it has words, and not one answer."""
    return _filled(row) > 1 and not any(
        NUMBER.fullmatch(fold(cell)) or fold(cell) in KNOWN_LABELS for cell in row
    )


def _sample(sheet: Sheet, most_rows: int) -> Sample:
    top = _header_row(sheet.head)
    upper = [tidy(cell) for cell in sheet.head[top]]
    below = sheet.head[top + 1] if top + 1 < len(sheet.head) else []
    lower = [tidy(cell) for cell in [*below, *[""] * len(upper)][: len(upper)]]
    last = last_header_row(sheet.head, top)
    headings, wording = upper, dict(zip(upper, lower, strict=True)) if last > top else {}
    if last == top and _is_wording(lower) and (not lower[0] or lower[0] == upper[0] or not all(upper)):
        headings = [up if fold(low) in FILLERS else low for up, low in zip(upper, lower, strict=True)]
        last += 1

    positions = [place for place, heading in enumerate(headings) if heading and headings.count(heading) == 1]
    columns = sheet.body(last + 1, positions).columns if positions else []
    table = pa.table(columns, names=[headings[place] for place in positions])
    table = table.take(pa.array(range(0, len(table), len(table) // most_rows + 1), pa.int64()))
    return Sample(table.to_pandas(), wording)
