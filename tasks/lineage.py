"""Which task run made a value: the edges of the DAG that the UI draws.

Prefect's own search visits every nested value of every argument, and takes any string that two tasks share
for an edge. That is slow, and gives so many false edges that the UI hides them all.
"""

import weakref
from collections.abc import Iterator
from uuid import UUID

_makers: dict[int, UUID | None] = {}
"""By the `id` of a live object. None for one that the flow itself made."""


def makers_of(argument: object) -> set[UUID]:
    """The task runs that made this value or, if it is a container, its members."""
    return {maker for value in _members(argument) if (maker := _first_maker(value, None))}


def note_result(result: object, task_run: UUID) -> None:
    """The task run made this value, and those of its fields that have not been seen before."""
    for value in [*_members(result), *getattr(result, "__dict__", {}).values()]:
        _first_maker(value, task_run)
    if id(result) in _makers:  # a value that it only passed on leads through it too
        _makers[id(result)] = task_run


def _members(value: object) -> Iterator[object]:
    yield value
    if isinstance(value, dict | list | tuple):
        yield from value.values() if isinstance(value, dict) else value


def _first_maker(value: object, maker: UUID | None) -> UUID | None:
    if id(value) not in _makers:
        try:
            weakref.finalize(value, _makers.pop, id(value))
        except TypeError:  # a number, string or container, whose identity means nothing
            return None
        _makers[id(value)] = maker
    return _makers[id(value)]
