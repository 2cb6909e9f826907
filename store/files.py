"""Writing that is all or nothing, whenever the process dies or the disk fills up."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(target: Path, staging: Path) -> Iterator[Path]:
    """A path at which to make a file or folder, which then becomes `target` in one step.

    `staging` is a scratch folder on the same disk. The workspace's lock makes it this process's alone.
    """
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        draft = staging / target.name
        yield draft
        for file in draft.iterdir() if draft.is_dir() else [draft]:
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
