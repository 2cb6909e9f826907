"""The workbook: every class, every teacher, the departments, and a sheet for each of those."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xlsxwriter

from reports import wording
from reports.disclosure import FEWEST_RATERS
from reports.handout import Handout
from reports.names import sheet_name
from reports.rendering import render
from reports.rows import tuples
from reports.tallies import tally
from scheme.channels import CHANNELS
from scheme.grades import rounded
from scheme.tables import UNIT

TEXT, SCORE, RATING, COUNT, PERCENT = "@", "0.000", "0.00", "#,##0", "0%"
HEADER = {"bold": True, "font_color": "white", "bg_color": "#1f5a8c", "text_wrap": True, "valign": "top"}


class Column(NamedTuple):
    name: str
    title: str
    format: str = TEXT
    width: int = 12


TEACHER = [Column("teacher_id", "Teacher id"), Column("teacher_name", "Teacher", width=22)]
DEPARTMENT = Column("department", "Department", width=22)
CLASSES = [
    Column("class_id", "Class id"),
    *TEACHER,
    Column("course", "Course", width=26),
    DEPARTMENT,
    Column("grade", "Grade"),
    Column("score", "Score", SCORE, 9),
    Column("score_low", "90% interval from", SCORE),
    Column("score_high", "90% interval to", SCORE),
    Column("grade_probability", "Chance of this grade", PERCENT),
    Column("response_rate", "Response rate", PERCENT),
    Column("status", "Status", width=16),
    Column("cautions", "Look at", width=30),
]
APPEAL = Column("override_reason", "Why a person set the grade", width=40)
TERM_COUNTS = [Column("classes", "Classes", COUNT, 10), Column("scored", "With a score", COUNT, 10)]


def workbook(handout: Handout) -> bytes:
    file, summary = BytesIO(), handout.summary
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": f"Teaching grades, {summary.term}", "created": summary.created})
        classes, detail = _classes(handout)
        _write(book, "Classes", classes, [*CLASSES, *detail, APPEAL])
        _write(book, "Teachers", *_teachers(handout))
        if handout.department_files:
            _write(book, "Departments", *_departments(handout))
        about = render(
            "about.txt", summary=summary, year=_year(summary.term), fewest_raters=FEWEST_RATERS
        ).splitlines()
        _write(
            book, "About", pd.DataFrame({"text": about}), [Column("text", "About this workbook", width=110)]
        )
        for number, name in enumerate(handout.department_files, start=1):
            _write(book, sheet_name(number, name), classes[classes["department"] == name], CLASSES)
    return file.getvalue()


def _classes(handout: Handout) -> tuple[pd.DataFrame, list[Column]]:
    """The table, and its columns for the channels in use."""
    ratings = handout.ratings.pivot(index=UNIT, columns="channel", values="value").round(2)
    classes = handout.classes.merge(ratings.reset_index(), on=UNIT, how="left")
    columns = []
    for name, channel in CHANNELS.items():
        if name in ratings:
            columns.append(Column(name, f"{channel.title}: mean", RATING, 16))
        if name in handout.summary.funnels:
            columns.append(Column(f"{name}_answers", f"{channel.title}: answers", COUNT, 16))
    return classes.assign(status=classes["status"].map(wording.STATUSES)), columns


def _year(term: str) -> str:
    """2025 of 2025-fall, and 2024-2025 of 2024-2025-2."""
    return term.rpartition("-")[0]


def _teachers(handout: Handout) -> tuple[pd.DataFrame, list[Column]]:
    term, scores, classes = handout.summary.term, handout.scores, handout.classes
    this_year = [name for name in scores["term"].unique() if _year(name) == _year(term)]
    year = scores[scores["term"].isin(this_year)].groupby("teacher_id")["score"]
    departments: dict[str, set[str]] = {}
    for teacher, department in tuples(classes.dropna(subset="department"), ["teacher_id", "department"]):
        departments.setdefault(teacher, set()).add(department)
    teachers = _tallied(classes, "teacher_id", handout.teacher_files).assign(
        teacher_name=classes.groupby("teacher_id")["teacher_name"].first(),
        department=pd.Series(
            {id_: ", ".join(sorted(names)) for id_, names in departments.items()}, dtype=str
        ),
        year_scored=year.count(),
        year_mean=year.mean().pipe(_rounded),
    )
    return teachers, [
        *TEACHER,
        DEPARTMENT,
        *TERM_COUNTS,
        Column("mean", f"Mean score, term {term}", SCORE, 16),
        Column("year_scored", f"With a score, year {_year(term)}", COUNT, 16),
        Column("year_mean", f"Mean score, year {_year(term)}", SCORE, 16),
        Column("page", "Page", width=32),
    ]


def _departments(handout: Handout) -> tuple[pd.DataFrame, list[Column]]:
    classes, names = handout.classes, handout.summary.scheme.bands.names[::-1]
    counts = {
        f"grade {name}": (classes["grade"] == name).groupby(classes["department"]).sum() for name in names
    }
    return _tallied(classes, "department", handout.department_files).assign(**counts), [
        DEPARTMENT._replace(width=32),
        Column("teachers", "Teachers", COUNT, 11),
        *TERM_COUNTS,
        Column("mean", "Mean score", SCORE),
        *(Column(f"grade {name}", name, COUNT) for name in names),
        Column("page", "Page", width=44),
    ]


def _tallied(classes: pd.DataFrame, by: str, pages: dict[str, str]) -> pd.DataFrame:
    """A row for each page, indexed by its subject."""
    table = pd.DataFrame(tally(classes, by)).set_index("name").loc[list(pages)]
    return table.assign(**{by: list(pages)}, page=list(pages.values()), mean=_rounded(table["mean"]))


def _rounded(means: "pd.Series[float]") -> "pd.Series[float]":
    return pd.Series(rounded(means.to_numpy(np.float64)), means.index)


def _write(book: Any, name: str, table: pd.DataFrame, columns: Sequence[Column]) -> None:
    sheet, header = book.add_worksheet(name), book.add_format(HEADER)
    for place, column in enumerate(columns):
        wraps = column.width >= APPEAL.width
        style = book.add_format({"num_format": column.format, "text_wrap": wraps, "valign": "top"})
        sheet.set_column(place, place, column.width, style)
        _write_text(sheet, 0, place, column.title, header)
        for row, (value,) in enumerate(tuples(table, [column.name]), start=1):
            if isinstance(value, str) and value:
                _write_text(sheet, row, place, value, style)
            elif isinstance(value, int | float):
                sheet.write_number(row, place, value, style)
    sheet.ignore_errors({"number_stored_as_text": "A:XFD"})
    if len(columns) > 1:
        sheet.set_row(0, 48)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(table), len(columns) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1 if len(columns) <= len(CLASSES) else 2, 0)
    sheet.repeat_rows(0)
    sheet.set_footer(f"&L{wording.CAVEAT}&R&P / &N")


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    """Never as a formula, a link or a number."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
