"""`kill_at_each_write.py WORKSPACE TERM FOLDER` grades copies of a workspace, killing each one step later.

A step is a rename, or a series of writes or of removals. The copies are left in FOLDER, numbered from 1.
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

from flows.grade import grade_term
from store.revisions import published_revision
from store.workspace import Workspace


def die_at(step):
    steps = []

    def count(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in ("os.rename", "os.rmdir")) and steps[-1:] != [event]:
            steps.append(event)
        if len(steps) == step:
            signal.raise_signal(signal.SIGKILL)

    sys.addaudithook(count)


def main(source, term, folder):
    before = published_revision(Workspace(source), term)
    for step in itertools.count(1):
        copy = shutil.copytree(source, folder / str(step))
        if not (child := os.fork()):  # a fork saves importing everything again
            die_at(step)
            grade_term.fn(str(copy), term)
            os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        if published_revision(Workspace(copy), term) > before:
            return


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
