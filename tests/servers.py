"""A real Prefect server for tests that call flows in their own process."""

import pytest

from deployments.environment import keep_private
from deployments.session import open_session
from store.workspace import Workspace

keep_private()  # before any test module imports Prefect


@pytest.fixture(scope="session")
def prefect_session(tmp_path_factory):
    """`prefect_session.run(flow, **parameters)` runs a flow on any workspace."""
    with open_session(Workspace(tmp_path_factory.mktemp("server"))) as session:
        yield session
