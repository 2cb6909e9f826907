"""`teachgrade export`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from reports.department import department_page
from reports.handout import HISTORY_COLUMNS, Handout
from reports.teacher import TeacherPages
from reports.workbook import workbook
from scheme.words import counted
from store.exports import write_export
from store.revisions import read_history, read_published
from store.workspace import Workspace
from teachgrade.options import HERE, WorkspaceOption
from teachgrade.terminal import out


def export(term: str, folder: Path, /, *, workspace: WorkspaceOption = HERE) -> None:
    """Write the workbook, and a page per teacher and department.

    Args:
        term: A published term, such as 2025-fall.
        folder: Where to write. An earlier export there is replaced, and no other file is touched.
    """
    place = Workspace(workspace)
    revision = read_published(place, term)
    handout = Handout.of(revision, read_history(place, revision.summary, HISTORY_COLUMNS))
    book, teachers = f"grades-{term}.xlsx", TeacherPages(handout)
    files: dict[str, Callable[[], bytes]] = {book: partial(workbook, handout)}
    for department, name in handout.department_files.items():
        files[name] = partial(_encoded, partial(department_page, handout), department)
    for teacher, name in handout.teacher_files.items():
        files[name] = partial(_encoded, teachers.page, teacher)
    write_export(place, folder, files)

    out.print(f"{term}: exported revision {revision.summary.revision}", style="bold")
    out.print(f"  For the dean: {folder / book}")
    if handout.department_files:
        pages = counted(len(handout.department_files), "page")
        out.print(f"  For each head of department, their own: {pages} in {folder / 'departments'}")
    pages = counted(len(handout.teacher_files), "page")
    out.print(f"  For each teacher, their own: {pages} in {folder / 'teachers'}")


def _encoded(page: Callable[[str], str], subject: str) -> bytes:
    return page(subject).encode("utf-8")
