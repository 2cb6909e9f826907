"""Up to when the schedule has been kept, so that a date missed while `serve` was down can be told."""

from datetime import datetime
from pathlib import Path

from store.workspace import Workspace


def watched_until(workspace: Workspace) -> datetime | None:
    """None if the workspace has never been served."""
    file = _file(workspace)
    return datetime.fromisoformat(file.read_text(encoding="utf-8")) if file.exists() else None


def keep_watch(workspace: Workspace, until: datetime) -> None:
    """Note that no scheduled date before this moment still needs a run."""
    draft = _file(workspace).with_suffix(".draft")
    draft.write_text(until.isoformat(), encoding="utf-8")
    draft.replace(_file(workspace))


def _file(workspace: Workspace) -> Path:
    return workspace.private("schedule") / "watched-until"
