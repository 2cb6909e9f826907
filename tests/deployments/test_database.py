import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from deployments.database import EMPTY_DATABASE, create_if_absent


def test_the_shipped_script_is_what_prefect_s_migrations_make():
    code = "from deployments.database import migrated_script; print(migrated_script(), end='')"
    migrated = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    shipped = EMPTY_DATABASE.read_text(encoding="utf-8")
    if re.search('INSERT INTO "alembic_version".*', shipped)[0] not in migrated:
        pytest.skip("this Prefect has later migrations, which its server applies to the shipped script")

    def lines(script):  # constraints come in no fixed order
        return sorted(line.rstrip(",") for line in script.splitlines())

    assert lines(shipped) == lines(migrated)


def test_a_database_that_exists_is_left_alone(tmp_path):
    file = tmp_path / "prefect.db"
    create_if_absent(file)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'later'")
    create_if_absent(file)
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("SELECT * FROM alembic_version").fetchall() == [("later",)]
