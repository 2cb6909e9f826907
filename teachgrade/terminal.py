"""The terminal. Markup is off, so that users' text stays text."""

from collections.abc import Iterable

from rich.console import Console

from scheme.errors import Problem

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def show_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        err.print(problem.summary, style="bold red" if problem.fatal else "yellow")
        for example in problem.examples:
            err.print(f"  {example.file}, row {example.row}: {example.value!r}")
        if problem.remedy:
            err.print(f"  {problem.remedy}")
