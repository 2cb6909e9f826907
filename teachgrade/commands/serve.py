"""`teachgrade serve`."""

from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from deployments.connection import Connection
from deployments.launch import read_password
from deployments.schedule import Schedule
from deployments.session import start_session, taking_turns
from store.scheme_file import load_scheme
from store.workspace import Workspace
from teachgrade.options import HERE, DaskOption, PrefectUrlOption, WorkspaceOption
from teachgrade.terminal import out


def serve(
    *,
    port: Annotated[int, Parameter(validator=Number(gte=0, lte=65535))] = 4200,
    workspace: WorkspaceOption = HERE,
    dask: DaskOption = None,
    prefect_url: PrefectUrlOption = None,
) -> None:
    """Run the Prefect server, its UI and the schedule, until stopped.

    Args:
        port: The UI's port on this machine; 0 takes any that is free.
    """
    place = Workspace(workspace.resolve())
    schedule = Schedule.of(load_scheme(place).calendar)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        with taking_turns(place):
            session = stack.enter_context(start_session(place, prefect_url, dask, port))
            from deployments.runner import Deployments

            stack.enter_context(session.connection.plain_errors())
            session.wait_until_ready()
        deployments = Deployments(place, schedule, session.connection)
        if missed := deployments.catch_up():
            out.print(f"Catching up on the end-of-term run of {missed:%d %B %Y, %H:%M}.")
        _welcome(session.connection, schedule)
        deployments.serve()
        schedule.missed_date(place)  # notes how long the schedule was kept


def _welcome(connection: Connection, schedule: Schedule) -> None:
    if connection.own:
        out.print(f"Prefect's UI: {connection.url.removesuffix('/api')}")
        out.print(f"Password:     {read_password(connection.home)}")
    else:
        out.print(f"Serving the deployments on {connection.url}")
    if date := schedule.next_after(datetime.now(UTC)):
        out.print(f"Next end-of-term run: {date:%d %B %Y, %H:%M} ({schedule.timezone})")
    else:
        out.print("No end-of-term run is scheduled.")
    out.print("Press Ctrl-C to stop.")
