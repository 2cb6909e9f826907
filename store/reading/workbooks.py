"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook

from store import limits
from store.reading.sheet import Body, Sheet, cell_text


def read_workbook(path: Path) -> list[Sheet]:
    sheets = []
    with CalamineWorkbook.from_path(path) as workbook:
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
            head = [[cell_text(cell) for cell in row] for row in rows[: limits.HEADER_ROWS]]
            sheets.append(Sheet(name, "a workbook", head, partial(_body, rows)))
    return sheets


def _body(rows: list[list[Any]], skip: int, wanted: Sequence[int]) -> Body:
    return Body([pa.chunked_array([[cell_text(row[p]) for row in rows[skip:]]], pa.string()) for p in wanted])
