"""The three deployments, and the runner that starts their runs."""

import asyncio
import re
from contextlib import chdir, redirect_stderr
from datetime import UTC, datetime
from typing import Any, cast
from uuid import UUID

from prefect import Flow, get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from deployments import entrypoints
from deployments.connection import Connection
from deployments.environment import NEUTRAL
from deployments.processes import stopping_promptly
from deployments.schedule import Schedule
from scheme.errors import TeachgradeError
from scheme.version import VERSION
from store.watch import keep_watch
from store.workspace import Workspace


class Deployments:
    """Creating this registers them with the server."""

    def __init__(self, workspace: Workspace, schedule: Schedule, connection: Connection) -> None:
        self._workspace, self._schedule, self._connection = workspace, schedule, connection
        # One run at a time, as the workspace has one writer.
        self._runner = Runner(query_seconds=1, prefetch_seconds=0, limit=1, pause_on_shutdown=False)
        crons = [Cron(cron, timezone=schedule.timezone) for cron in schedule.crons]
        self._end_of_term = self._add(entrypoints.end_of_term, schedules=crons)
        self._add(entrypoints.grade_term)
        self._add(entrypoints.backfill)

    def catch_up(self) -> datetime | None:
        """Ask for one run in answer to all the dates that were missed, and return the first of them."""
        now = datetime.now(UTC)
        with get_client(sync_client=True) as client:
            # The scheduler has queued some of them, with the folder that the workspace then had.
            for overdue in client.get_scheduled_flow_runs_for_deployments([self._end_of_term], now):
                client.delete_flow_run(overdue.id)
            deployment = client.read_deployment(self._end_of_term)
            if deployment.paused or not any(each.active for each in deployment.schedules):
                keep_watch(self._workspace, now)  # it is switched off
            if missed := self._schedule.missed_date(self._workspace):
                client.create_flow_run_from_deployment(self._end_of_term, name="end of term")
        return missed

    def serve(self) -> None:
        """Start runs as they fall due, each in a process of its own, until asked to stop."""
        # Those processes start in this one's folder, and what they print goes where this one's does.
        with (
            (self._connection.home / "runner.log").open("w", encoding="utf-8") as log,
            redirect_stderr(log),
            chdir(NEUTRAL),
            stopping_promptly(self._runner.handle_sigterm),
        ):
            try:
                asyncio.run(self._runner.start())
            except ExceptionGroup as error:
                raise TeachgradeError(f"lost the Prefect server at {self._connection.url}") from error

    def _add(self, flow: Flow[..., Any], **options: Any) -> UUID:
        folder = str(self._workspace.root)
        # On a shared server the folder tells workspaces apart, less the characters that a name cannot have.
        suffix = f" in {re.sub('[/%&<>]+', ' ', folder).strip()}" if self._connection.shared_by else ""
        deployment = RunnerDeployment.from_flow(
            flow,
            name=flow.name + suffix,
            description=(flow.description or "").partition("\n")[0],
            parameters={"workspace": folder},
            version=VERSION,
            entrypoint_type=EntrypointType.MODULE_PATH,
            **options,
        )
        deployment.entrypoint = f"{entrypoints.__name__}.{flow.fn.__name__}"
        deployment._parameter_openapi_schema.properties["workspace"]["enum"] = [folder]
        return cast(UUID, self._runner.add_deployment(deployment))
