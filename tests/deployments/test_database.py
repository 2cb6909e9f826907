import os
import sqlite3
import subprocess
import sys
from contextlib import closing

from deployments.database import create_if_absent

MIGRATE = """
import asyncio
from prefect.server.database import provide_database_interface
asyncio.run(provide_database_interface().create_db())
"""


def contents(file):
    """As lines of SQL. A table's constraints come in no fixed order."""
    with closing(sqlite3.connect(file)) as database:
        return sorted(
            line.rstrip(", ") for statement in database.iterdump() for line in statement.splitlines()
        )


def test_a_new_database_is_just_what_prefect_s_own_migrating_makes(tmp_path):
    subprocess.run(
        [sys.executable, "-c", MIGRATE], env=os.environ | {"PREFECT_HOME": str(tmp_path)}, check=True
    )
    create_if_absent(tmp_path / "ours.db")
    assert contents(tmp_path / "ours.db") == contents(tmp_path / "prefect.db")


def test_a_database_that_exists_is_left_alone(tmp_path):
    file = tmp_path / "prefect.db"
    with closing(sqlite3.connect(file)) as database:
        database.execute("CREATE TABLE flow_run (name)")
    before = contents(file)
    create_if_absent(file)
    assert contents(file) == before
