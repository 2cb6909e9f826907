"""What every flow has in common."""

import os
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from joblib import cpu_count
from prefect import Flow
from prefect.context import FlowRunContext
from prefect.task_runners import ThreadPoolTaskRunner

from tasks.failures import failing_in_one_line

P = ParamSpec("P")
R = TypeVar("R")


class Pipeline(Flow[P, R]):
    def __reduce__(self) -> str:
        """Travel to Dask's workers by name, as a plain function does."""
        return self.fn.__qualname__


class Trainers(ThreadPoolTaskRunner[Any]):
    """Where submitted tasks run. Prefect calls `duplicate` as each flow run starts."""

    def duplicate(self) -> Any:
        dask = os.environ.get("TEACHGRADE_DASK")  # `--dask`, passed on to any process that runs flows
        if not dask:
            return ThreadPoolTaskRunner(max_workers=cpu_count())  # heeds affinity and a container's quota
        from flows.cluster import Cluster

        parent = FlowRunContext.get()
        return parent.task_runner if parent else Cluster(dask)


def pipeline(name: str, run_name: str | Callable[[], str]) -> Callable[[Callable[P, R]], Flow[P, R]]:
    """Make a function a flow that stores no result. `run_name` may name its parameters: "{term}"."""

    def decorate(function: Callable[P, R]) -> Flow[P, R]:
        guarded = failing_in_one_line(function)
        return Pipeline(
            guarded, name=name, flow_run_name=run_name, task_runner=Trainers(), persist_result=False
        )

    return decorate
