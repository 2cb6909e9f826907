import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
from hatchling.builders.wheel import WheelBuilder


def test_the_demo_runs_from_a_wheel_in_a_folder_with_its_own_tasks_and_flows(tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[2])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    folder = tmp_path / "office"
    (folder / "flows").mkdir(parents=True)
    for decoy in ("tasks.py", "flows/__init__.py"):
        (folder / decoy).write_text("raise SystemExit('the wrong module was imported')", encoding="utf-8")

    environment = {name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"}
    done = subprocess.run(
        [sys.executable, "-m", "teachgrade", "demo"],
        cwd=folder,
        env=environment | {"PYTHONPATH": str(tmp_path / "installed")},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert "Held-out error" in done.stdout
    grades = pd.read_parquet(folder / "demo" / "results" / "grades")
    assert (grades["term"].nunique(), set(grades["method"])) == (3, {"network"})
