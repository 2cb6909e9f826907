"""Takes from one file the sheets that hold data, and from each the columns in use."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import pyarrow as pa

from scheme.errors import Problem
from scheme.tables import UNIT
from store.reading.formats import noting, read_sheets
from store.reading.headers import Header, Layout, find_header, header_problems
from store.reading.raw_table import Source
from store.reading.sheet import Sheet
from store.text import tidy

MARGIN = "first column"
"""Read whatever it holds, because it is where a row of totals says what it is."""
TABLE_ROWS = 10
SPREADSHEET_ROWS = (2**16, 2**20)


@dataclass(frozen=True)
class Part:
    """The rows of one sheet."""

    source: Source
    first_row: int
    columns: dict[str, pa.ChunkedArray]
    overlong: list[int]
    short: list[int]

    def __len__(self) -> int:
        return len(self.columns[MARGIN])


def read_parts(
    path: Path, file: str, layout: Layout, encoding: str | None, *, may_name_class: bool
) -> tuple[list[Part], list[Problem]]:
    """The file's data and its problems. `file` is its name in messages."""
    required = tuple(name for name in layout.required if not (may_name_class and name == "class_id"))
    parts: list[Part] = []
    problems: list[Problem] = []
    with noting(problems, file):
        found = [(sheet, find_header(sheet.head, layout, required)) for sheet in read_sheets(path, encoding)]
        named = [sum(name in header.positions for name in required) for _, header in found]
        # A sheet with most of the columns is data with a fault, not a cover sheet to pass over.
        chosen = [pair for pair, count in zip(found, named, strict=True) if count > len(required) / 2]
        for sheet, header in chosen or [found[named.index(max(named))]]:
            label = f"{file} [{sheet.name}]" if len(chosen) > 1 else file
            faults = list(header_problems(label, header, layout, required))
            problems += faults
            if not any(fault.fatal for fault in faults):
                parts.append(_part(label, sheet, header, path.stem, layout))
        if chosen:
            problems += _passed_over(file, [pair[0] for pair in found if pair not in chosen], len(required))
    return parts, [*problems, *_overlaps(file, parts), *_cut_off(parts)]


def _passed_over(file: str, sheets: list[Sheet], width: int) -> Iterator[Problem]:
    """Sheets without the header that are large enough to be the rest of the data."""
    for sheet in sheets:
        if sum(sum(map(bool, row)) >= max(width, 2) for row in sheet.head) >= TABLE_ROWS:
            remedy = "If its rows should count, give it the same header. If not, hide it."
            yield Problem(file, f"the sheet {sheet.name!r} was not read", remedy, fatal=False)


def _cut_off(parts: list[Part]) -> Iterator[Problem]:
    for part in parts:
        if (last := part.first_row + len(part) - 1) in SPREADSHEET_ROWS:
            cause = f"it ends at row {last:,}, where a spreadsheet cuts a longer file off"
            yield Problem(part.source.file, cause, "Check that it is complete.", fatal=False)


def _part(file: str, sheet: Sheet, header: Header, name: str, layout: Layout) -> Part:
    positions = {column: places[0] for column, places in header.positions.items()}
    ignored = tuple(
        tidy(cell) for at, cell in enumerate(header.cells) if cell and at not in positions.values()
    )
    positions[MARGIN] = next(place for place, cell in enumerate(header.cells) if cell.strip())
    wanted = sorted(set(positions.values()))
    body = sheet.body(header.last_row, wanted)
    columns = {column: body.columns[wanted.index(place)] for column, place in positions.items()}
    items = [positions[column] for column in layout.required if column not in UNIT]
    if positions[MARGIN] in items:  # "Average" is then an answer
        columns[MARGIN] = pa.chunked_array([pa.repeat("", len(columns[MARGIN]))])
    if named_class := "class_id" not in columns:
        columns["class_id"] = pa.chunked_array([pa.repeat(name, len(columns[MARGIN]))])
    form = f"sheet {sheet.name!r} of {sheet.form}" if sheet.name else sheet.form
    source = Source(file, form, header.row, named_class, ignored)
    return Part(source, header.last_row + 1, columns, list(body.overlong), list(body.short))


def copies(parts: list[Part]) -> Iterator[Problem]:
    """A file that was downloaded twice. Without rater ids, nothing else would keep it from counting twice."""
    seen: dict[tuple[int, str], list[Part]] = {}
    for part in parts:
        if len(part) > 2:  # one or two rows may agree by chance
            alike = seen.setdefault((len(part), part.columns["class_id"][0].as_py()), [])
            if twin := next((other for other in alike if other.columns == part.columns), None):
                cause = f"it holds the same rows as {twin.source.file}"
                yield Problem(part.source.file, cause, "Keep one of the two.")
            else:
                alike.append(part)


def _overlaps(file: str, parts: list[Part]) -> list[Problem]:
    """Sheets for different classes add up. Sheets for the same ones may be a draft and its copy."""
    if len(parts) < 2:
        return []
    classes = [
        {tidy(text) for text in part.columns["class_id"].unique().to_pylist()} - {""} for part in parts
    ]
    for one, other in combinations(range(len(parts)), 2):
        if classes[one] & classes[other]:
            sheets = " and ".join(parts[at].source.file.removeprefix(f"{file} ") for at in (one, other))
            remedy = "Delete or hide the sheet that should not count, or join the two into one."
            return [Problem(file, f"the sheets {sheets} hold rows for the same class", remedy)]
    return []
