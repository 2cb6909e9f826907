"""One writer at a time in a workspace."""

from filelock import FileLock

from store.workspace import Workspace


def writing(workspace: Workspace) -> FileLock:
    """Hold this to touch the cache or the results. The system releases it if the process dies."""
    return FileLock(workspace.private("locks") / "writing.lock")
