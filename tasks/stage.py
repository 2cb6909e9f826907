"""What every stage's Prefect task has in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar, cast

from prefect import State, Task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import TaskRunResult
from prefect.context import FlowRunContext
from prefect.futures import PrefectFuture
from prefect.task_engine import run_task_sync
from prefect.utilities.annotations import quote
from prefect.utilities.callables import get_call_parameters

from tasks.failures import failing_in_one_line
from tasks.lineage import makers_of, note_result

P = ParamSpec("P")
R = TypeVar("R")


class Quoted(quote):
    """An argument that Prefect leaves alone. Its own `quote` comes out of a pickle wrapped twice."""

    def __getnewargs__(self) -> tuple[object]:
        return (self.unwrap(),)


@dataclass(frozen=True)
class Submitted(Generic[R]):
    """A stage that runs in the background."""

    future: PrefectFuture[R]

    def result(self) -> R:
        """Wait, and return its value or raise what it raised."""
        value = self.future.result()
        note_result(value, self.future.task_run_id)
        return value


class Stage(Task[P, R]):
    """A task that is a plain function outside a flow."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:  # type: ignore[override]
        if not FlowRunContext.get():
            return self.fn(*args, **kwargs)
        state = cast(State[R], run_task_sync(self, return_type="state", **self._inputs(args, kwargs)))
        # `result()` raises a failure. For a value it would queue behind the events on Prefect's loop.
        value: R = cast(Any, state.data).result if state.is_completed() else state.result()
        assert state.state_details.task_run_id
        note_result(value, state.state_details.task_run_id)
        return value

    def submit(self, *args: P.args, **kwargs: P.kwargs) -> Submitted[R]:  # type: ignore[override]
        """Start on the flow's thread pool, or on Dask."""
        flow_run = FlowRunContext.get()
        assert flow_run, "only a flow can submit a stage"
        return Submitted(flow_run.task_runner.submit(self, **self._inputs(args, kwargs)))

    def _inputs(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """The arguments, and the task runs that they came from."""
        parameters = get_call_parameters(self.fn, args, kwargs)
        return {
            "parameters": {name: Quoted(value) for name, value in parameters.items()},
            "dependencies": {
                name: {TaskRunResult(id=run) for run in makers_of(value)}
                for name, value in parameters.items()
            },
        }

    def __reduce__(self) -> str:
        """Travel to Dask's workers by name, as a plain function does."""
        return self.fn.__qualname__


def stage(run_name: str) -> Callable[[Callable[P, R]], Stage[P, R]]:
    """Make a function a task that stores nothing. `run_name` may name its arguments: "clean {channel}"."""

    def decorate(function: Callable[P, R]) -> Stage[P, R]:
        guarded = failing_in_one_line(function)
        return Stage(guarded, task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False)

    return decorate
