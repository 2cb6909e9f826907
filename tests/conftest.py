from pathlib import Path

import pytest
from hypothesis import settings

from store.workspace import Workspace
from teachgrade.campus.design import Campus
from teachgrade.campus.simulate import write_campus

pytest_plugins = ["tests.servers"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Real public data, which is kept beside the project and not in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def grade(prefect_session):
    """`grade(workspace, term, refit=..., dry_run=...)` runs the real flow and returns its outcome."""
    from flows.grade import grade_term

    return lambda workspace, term, **options: prefect_session.run(
        grade_term, str(workspace.root), term, **options
    )


@pytest.fixture(scope="session")
def graded_campus(tmp_path_factory, grade):
    """A small simulated university with three graded terms. Copy it before changing anything."""
    campus, workspace = Campus(classes=160, seed=1), Workspace(tmp_path_factory.mktemp("campus"))
    write_campus(campus, workspace.root)
    for term in campus.terms:
        grade(workspace, term)
    return workspace
