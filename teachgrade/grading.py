"""What the grading commands share: their options, and a session that shows its progress."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.status import Status
from rich.text import Text

from deployments.session import Session, open_session
from flows.progress import progress
from store.scheme_file import load_scheme
from store.workspace import Workspace
from teachgrade.terminal import err

RefitOption = Annotated[
    bool,
    Parameter(negative="", help="Train again although the term is published. This may move anyone's grade."),
]
DryRunOption = Annotated[bool, Parameter(negative="", help="List who would move, and publish nothing.")]


class _Display(logging.Handler):
    """A spinner's text on a terminal, and plain lines in a log."""

    def __init__(self, status: Status) -> None:
        super().__init__()
        self.status = status

    def emit(self, record: logging.LogRecord) -> None:
        if err.is_terminal:
            self.status.update(Text(record.getMessage()))
        else:
            err.print(record.getMessage())


@contextmanager
def showing_progress() -> Iterator[None]:
    with err.status("Starting") as status:
        display = _Display(status)
        progress.addHandler(display)
        try:
            yield
        finally:
            progress.removeHandler(display)


@contextmanager
def session_with_progress(
    folder: Path, prefect_url: str | None = None, dask: str | None = None
) -> Iterator[tuple[Workspace, Session]]:
    """Import flows inside the block, while the server starts."""
    workspace = Workspace(folder.resolve())
    load_scheme(workspace)  # refuse a wrong folder before any state is put there
    with showing_progress(), open_session(workspace, prefect_url, dask) as session:
        yield workspace, session
