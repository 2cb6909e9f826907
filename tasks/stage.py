"""What every stage's Prefect task has in common."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from prefect import State, Task
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext

from tasks.failures import failing_in_one_line

P = ParamSpec("P")
R = TypeVar("R")


class Stage(Task[P, R]):
    """A task that is a plain function outside a flow."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not FlowRunContext.get():
            return self.fn(*args, **kwargs)
        result = super().__call__(*args, **kwargs)
        # Prefect hands back a failed state as if it were the value; its `result` raises the cause.
        return result.result() if isinstance(result, State) else result

    def __reduce__(self) -> str:
        """Travel to Dask's workers by name, as a plain function does."""
        return self.fn.__qualname__


def stage(run_name: str) -> Callable[[Callable[P, R]], Task[P, R]]:
    """Make a function a task that stores nothing. `run_name` may name its arguments: "clean {channel}"."""

    def decorate(function: Callable[P, R]) -> Task[P, R]:
        guarded = failing_in_one_line(function)
        return Stage(guarded, task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False)

    return decorate
