"""The merged cells of an OpenDocument workbook, which calamine does not report."""

import re
from typing import TypeAlias
from xml.parsers.expat import ParserCreate

from store.reading.sheet import UnreadableError

Merge: TypeAlias = tuple[tuple[int, int], tuple[int, int]]
"""The first and last cell, as (row, column) from zero."""


def ods_merges(content: bytes) -> dict[str, list[Merge]]:
    """For each sheet of `content.xml`, the cells that span rows."""
    merges: dict[str, list[Merge]] = {}
    if not re.search(rb'number-rows-spanned="(?!1")', content):
        return merges
    sheet, row, next_row, column = "", 0, 0, 0

    def count(attributes: dict[str, str], what: str) -> int:
        text = attributes.get(f"table:number-{what}", "1")
        if not text.isdecimal():
            raise UnreadableError("it is damaged", "Open it in a spreadsheet and save it again.")
        return int(text)

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, row, next_row, column
        if tag == "table:table":
            sheet, next_row = attributes.get("table:name", ""), 0
        elif tag == "table:table-row":
            row, next_row, column = next_row, next_row + count(attributes, "rows-repeated"), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            if (span := count(attributes, "rows-spanned")) > 1:
                merges.setdefault(sheet, []).append(((row, column), (row + span - 1, column)))
            column += count(attributes, "columns-repeated")

    parser = ParserCreate()
    parser.StartElementHandler = visit
    parser.Parse(content, True)
    return merges
