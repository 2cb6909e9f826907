"""Runs that a killed process left unfinished on the server."""

from pathlib import Path

from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.states import Crashed

UNFINISHED = {"type": {"any_": [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]}}
CUT_SHORT = {"type": {"any_": [StateType.CRASHED, StateType.CANCELLED]}}
CAUSE = "Its process ended before it had finished. Running it again finishes the job."


def close_leftovers(only_of: Path | None, serving: bool) -> None:
    """Mark unfinished runs as crashed. The caller must be the only command at work in its workspace.

    `only_of` names that workspace where the server is shared. While `serving`, a deployment's run is alive.
    """

    def ours(runs: list[FlowRun]) -> list[FlowRun]:
        return [run for run in runs if only_of is None or run.parameters.get("workspace") == str(only_of)]

    with get_client(sync_client=True) as client:
        unfinished = ours(client.read_flow_runs(flow_run_filter=FlowRunFilter(state=UNFINISHED)))
        if serving and any(run.deployment_id for run in unfinished):
            return
        for run in unfinished:
            client.set_flow_run_state(run.id, Crashed(message=CAUSE), force=True)

        open_tasks = TaskRunFilter(state=UNFINISHED)
        cut_short = FlowRunFilter(state=CUT_SHORT)
        for run in ours(client.read_flow_runs(flow_run_filter=cut_short, task_run_filter=open_tasks)):
            this_run = FlowRunFilter(id={"any_": [run.id]})
            for task in client.read_task_runs(flow_run_filter=this_run, task_run_filter=open_tasks):
                client.set_task_run_state(task.id, Crashed(message=CAUSE), force=True)
