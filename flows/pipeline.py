"""What every flow has in common."""

import os
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from prefect import Flow
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.task_runners import ThreadPoolTaskRunner

from tasks.failures import failing_in_one_line

P = ParamSpec("P")
R = TypeVar("R")


def pipeline(name: str, run_name: str | Callable[[], str]) -> Callable[[Callable[P, R]], Flow[P, R]]:
    """Make a function a flow that stores no result. `run_name` may name its parameters: "{term}"."""

    def decorate(function: Callable[P, R]) -> Flow[P, R]:
        return Flow(
            failing_in_one_line(function),
            name=name,
            flow_run_name=run_name,
            task_runner=ThreadPoolTaskRunner(max_workers=os.cpu_count()),
            persist_result=False,
        )

    return decorate


def send_records() -> None:
    """Wait until the server has this process's task runs and logs, which travel in the background."""
    EventsWorker.drain_all(timeout=30)
    APILogWorker.drain_all(timeout=30)
