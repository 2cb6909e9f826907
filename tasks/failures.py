"""How a failure reaches Prefect: as one line, without a traceback or a cell's value."""

import logging
import os
import traceback
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from prefect.context import FlowRunContext, TaskRunContext
from prefect.states import Failed

from scheme.errors import TeachgradeError

P = ParamSpec("P")
R = TypeVar("R")

# The engine logs a failure once with the exception's whole `repr`, and again as the state's one line.
for name in ("prefect.task_runs", "prefect.flow_runs"):
    logging.getLogger(name).addFilter(lambda record: not record.exc_info)


def safe_line(error: Exception) -> str:
    """The cause of a failure. An unexpected exception may quote a cell, so its text is left out."""
    if isinstance(error, TeachgradeError):
        return str(error)
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    place = traceback.extract_tb(error.__traceback__)[-1]
    file = "/".join(Path(place.filename).parts[-2:])
    return f"Unexpected {type(error).__name__} in {file}, line {place.lineno}"


def failing_in_one_line(function: Callable[P, R]) -> Callable[P, R]:
    """Under Prefect's engine, return a failed state in place of raising, which it would log in full.

    The state carries the exception in memory only, and the caller gets it raised again.
    """

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> Any:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            if _engine_function() is not guarded:  # called as `.fn`
                raise
            return Failed(message=safe_line(error), data=error)

    return guarded


def _engine_function() -> object:
    """The function that Prefect is running, if any."""
    if task_run := TaskRunContext.get():
        return task_run.task.fn
    flow_run = FlowRunContext.get()
    return flow_run.flow.fn if flow_run and flow_run.flow else None
