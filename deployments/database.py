"""The SQLite database of a workspace's server."""

import os
import sqlite3
import warnings
from contextlib import AbstractAsyncContextManager, closing
from pathlib import Path
from typing import Any

from alembic.config import Config
from alembic.runtime.environment import EnvironmentContext
from alembic.runtime.migration import MigrationStep
from alembic.script import ScriptDirectory
from prefect.server.database.configurations import AioSqliteConfiguration
from prefect.server.database.dependencies import set_database_config, set_query_components
from prefect.server.database.orm_models import AioSqliteORMConfiguration, Base
from prefect.server.database.query_components import AioSqliteQueryComponents
from prefect.server.schemas.graph import Graph
from sqlalchemy import create_engine
from sqlalchemy.exc import SAWarning
from sqlalchemy.ext.asyncio import AsyncSession, AsyncSessionTransaction


class OneWriter(AioSqliteConfiguration):
    """Takes the write lock as a transaction begins.

    One that takes it later fails at once if it is held, and the client sleeps two seconds before retrying.
    """

    def begin_transaction(  # type: ignore[override]
        self, session: AsyncSession, with_for_update: bool = False
    ) -> AbstractAsyncContextManager[AsyncSessionTransaction]:
        return super().begin_transaction(session, with_for_update=True)


class SingleEdges(AioSqliteQueryComponents):
    """Prefect's query lists each edge of a run's graph many times, and above 500 the UI hides them all."""

    async def flow_run_graph_v2(self, *args: Any, **kwargs: Any) -> Graph:
        graph: Graph = await super().flow_run_graph_v2(*args, **kwargs)  # type: ignore[attr-defined]
        for _, node in graph.nodes:
            node.parents = list({edge.id: edge for edge in node.parents}.values())
            node.children = list({edge.id: edge for edge in node.children}.values())
        return graph


def use_database(file: Path) -> None:
    """Point Prefect's server at this file, which need not exist."""
    os.chdir(file.parent)  # a folder's name may not fit in a URL: what follows a "?" would be dropped
    set_database_config(OneWriter(connection_url=f"sqlite+aiosqlite:///{file.name}"))
    set_query_components(SingleEdges())


def create_if_absent(file: Path) -> None:
    """Run Prefect's migrations in memory, and store the result in one transaction.

    The server's own way takes twice as long, and a kill during it leaves a database half made.
    """
    with closing(sqlite3.connect(file)) as database, closing(sqlite3.connect(":memory:")) as draft:
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            _migrate(draft)
            draft.backup(database)


def _migrate(database: sqlite3.Connection) -> None:
    folder = AioSqliteORMConfiguration().versions_dir
    scripts = ScriptDirectory(folder, version_locations=[folder])
    steps = [
        MigrationStep.upgrade_from_script(scripts.revision_map, each) for each in scripts.walk_revisions()
    ]
    with (
        create_engine("sqlite://", creator=lambda: database).connect() as connection,
        EnvironmentContext(Config(), scripts, fn=lambda *_: reversed(steps)) as alembic,
        warnings.catch_warnings(action="ignore", category=SAWarning),
    ):
        alembic.configure(connection, target_metadata=Base.metadata, transaction_per_migration=True)
        alembic.run_migrations()
        connection.commit()
