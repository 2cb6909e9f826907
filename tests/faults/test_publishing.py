"""Whenever a run dies, `results/grades` is whole, and the next run finishes the job."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from store.revisions import latest_revision, published_revision, read_revision
from store.workspace import Workspace
from tests.running import TERM, small_workspace, teachgrade

resource = pytest.importorskip("resource", reason="needs POSIX signals and file size limits")


def grades(workspace):
    return pd.read_parquet(workspace.results / "grades")


@pytest.fixture(scope="module")
def correction(tmp_path_factory, grade):
    """A published term whose answers have since changed, and the grades that it is due."""
    workspace = small_workspace(tmp_path_factory.mktemp("published"), classes=8, channels=("student",))
    grade(workspace, TERM)
    answers = workspace.data / TERM / "student.csv"
    answers.write_bytes(b"".join(answers.read_bytes().splitlines(keepends=True)[:-3]))
    undisturbed = Workspace(shutil.copytree(workspace.root, tmp_path_factory.mktemp("due") / "copy"))
    grade(undisturbed, TERM)
    assert published_revision(undisturbed, TERM) == 2
    return workspace, grades(undisturbed)


def assert_the_next_run_finishes(workspace, due, grade):
    grade(workspace, TERM)
    pd.testing.assert_frame_equal(grades(workspace), due)
    assert latest_revision(workspace, TERM) == 2
    assert len(read_revision(workspace, TERM, 2).changes)


def test_sigkill_at_each_write(correction, grade, tmp_path):
    workspace, due = correction
    script = Path(__file__).with_name("kill_at_each_write.py")
    subprocess.run([sys.executable, script, workspace.root, TERM, tmp_path], check=True)

    stages = set()
    for copy in map(Workspace, tmp_path.iterdir()):
        stages.add((latest_revision(copy, TERM), published_revision(copy, TERM)))
        assert grades(copy).equals(grades(workspace)) or grades(copy).equals(due)
        assert_the_next_run_finishes(copy, due, grade)
    assert stages == {(1, 1), (2, 1), (2, 2)}


@pytest.mark.parametrize("room", [1_000, 12_000], ids=["in the cache", "in the revision"])
def test_a_disk_that_fills_during_the_run(correction, grade, tmp_path, room):
    workspace, due = correction
    copy = Workspace(shutil.copytree(workspace.root, tmp_path / "copy"))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(OSError, match="File too large"):
            grade(copy, TERM)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    pd.testing.assert_frame_equal(grades(copy), grades(workspace))
    assert_the_next_run_finishes(copy, due, grade)


def test_a_disk_too_full_for_the_server_gets_a_plain_message(correction, tmp_path):
    copy = Workspace(shutil.copytree(correction[0].root, tmp_path / "copy"))
    status, output = teachgrade(
        copy, "run", TERM, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    )
    assert status == 1
    assert "disk" in output
    assert published_revision(copy, TERM) == 1
