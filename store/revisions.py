"""Revisions on disk, and the publishing of one."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from scheme.errors import InputError, Problem, TeachgradeError
from scheme.revision import TABLES, Revision
from scheme.summary import Summary
from scheme.tables import GRADES, empty, to_arrow, to_frame
from scheme.terms import TERM_NAME, in_order
from scheme.version import FORMAT
from store.files import staged
from store.workspace import Workspace

ROW_GROUP = 50_000
"""Tables are sorted by class, so one class is read without the rest."""


def latest_revision(workspace: Workspace, term: str) -> int:
    """The highest complete revision, published or not; 0 if there is none.

    The published one counts even if its folder is gone, so that no run takes its term for a new one.
    """
    stored = (int(path.name) for path in workspace.revisions(term).glob("*") if path.name.isdecimal())
    return max([published_revision(workspace, term), *stored])


def published_revision(workspace: Workspace, term: str) -> int:
    """The revision that `results/grades` shows; 0 if there is none."""
    if not (TERM_NAME.fullmatch(term) and workspace.grades_file(term).exists()):
        return 0
    return int(_read_grades(workspace, term, ["revision"])["revision"][0].as_py())


def published_terms(workspace: Workspace) -> list[str]:
    """In no particular order."""
    return [
        path.stem
        for path in (workspace.results / "grades").glob("*.parquet")
        if TERM_NAME.fullmatch(path.stem)
    ]


def read_summary(workspace: Workspace, term: str, number: int) -> Summary:
    with _opening(workspace, term, number, "summary.json") as path:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise TeachgradeError(
                f"revision {number} of {term} was written by a later teachgrade: upgrade to open it"
            )
        return Summary.model_validate(stored)


def read_revision(workspace: Workspace, term: str, number: int, class_id: str | None = None) -> Revision:
    """All of a revision, or only its rows for one class."""
    summary = read_summary(workspace, term, number)
    rows = None if class_id is None else [("class_id", "=", class_id)]

    def table(name: str) -> pd.DataFrame:
        with _opening(workspace, term, number, f"{name}.parquet") as path:
            return to_frame(pq.read_table(path, filters=rows, partitioning=None))

    frames = {name: table(name) if _is_stored(name, number) else empty(TABLES[name]) for name in TABLES}
    with _opening(workspace, term, number, "model.json") as path:
        return Revision(summary, json.loads(path.read_bytes()), **frames)


def read_published(workspace: Workspace, term: str, class_id: str | None = None) -> Revision:
    if number := published_revision(workspace, term):
        return read_revision(workspace, term, number, class_id)
    others = ", ".join(sorted(published_terms(workspace))) or "none"
    remedy = f"Grade it with `teachgrade run`. Published terms: {others}."
    raise InputError(Problem("", f"{term!r} has no published grades in {workspace.root.resolve()}", remedy))


def read_history(workspace: Workspace, summary: Summary, columns: Sequence[str]) -> pd.DataFrame:
    """These columns of the published grades of the terms before the summary's, oldest first."""
    terms = in_order({*published_terms(workspace), summary.term}, summary.scheme.calendar.seasons)
    parts = [_read_grades(workspace, term, columns) for term in terms[: terms.index(summary.term)]]
    return to_frame(pa.concat_tables([GRADES.empty_table().select(columns), *parts]))


def _read_grades(workspace: Workspace, term: str, columns: Sequence[str]) -> pa.Table:
    remedy = f"Delete it and run `teachgrade run {term}`, which publishes the latest revision again."
    with _readable(workspace, workspace.grades_file(term), remedy) as path, pq.ParquetFile(path) as file:
        return file.read(columns)


def _opening(workspace: Workspace, term: str, number: int, file: str) -> AbstractContextManager[Path]:
    remedy = (
        f"Restore it from a backup. Failing that, move results/grades/{term}.parquet and "
        f"results/revisions/{term} elsewhere, and grade the term anew."
    )
    return _readable(workspace, workspace.revisions(term) / str(number) / file, remedy)


@contextmanager
def _readable(workspace: Workspace, path: Path, remedy: str) -> Iterator[Path]:
    try:
        yield path
    except (OSError, ValueError, KeyError) as error:
        if isinstance(error, PermissionError):
            raise
        cause = "it is damaged" if path.exists() else "it is missing"
        raise InputError(Problem(workspace.relative(path), cause, remedy)) from error


def write_revision(workspace: Workspace, revision: Revision, report: str) -> None:
    """The folder appears whole or not at all, and never changes again."""
    summary = revision.summary
    texts = {
        "summary.json": summary.model_dump_json(indent=1),
        "model.json": json.dumps(revision.model, allow_nan=False),
        "report.html": report,
    }
    with staged(workspace.revisions(summary.term) / str(summary.revision), _staging(workspace)) as draft:
        draft.mkdir()
        for name, text in texts.items():
            (draft / name).write_text(text, encoding="utf-8")
        for name, schema in TABLES.items():
            if _is_stored(name, summary.revision):
                table = to_arrow(getattr(revision, name), schema)
                pq.write_table(table, draft / f"{name}.parquet", row_group_size=ROW_GROUP)


def publish_revision(workspace: Workspace, term: str, number: int) -> None:
    """Replacing this one file is the whole act of publishing."""
    with staged(workspace.grades_file(term), _staging(workspace)) as draft:
        shutil.copyfile(workspace.revisions(term) / str(number) / "grades.parquet", draft)


def _is_stored(table: str, number: int) -> bool:
    return table != "changes" or number > 1


def _staging(workspace: Workspace) -> Path:
    workspace.results.mkdir(mode=0o770, exist_ok=True)  # for the office, not for every user of the machine
    return workspace.results / ".staging"
