"""What every stage's Prefect task has in common."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE

P = ParamSpec("P")
R = TypeVar("R")


def stage(run_name: str) -> Callable[[Callable[P, R]], Task[P, R]]:
    """Make a function a task that stores nothing. `run_name` may name its arguments: "clean {channel}"."""

    def decorate(function: Callable[P, R]) -> Task[P, R]:
        return Task(function, task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False)

    return decorate
