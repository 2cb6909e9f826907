"""`teachgrade check`."""

import json
from collections import Counter
from typing import TYPE_CHECKING

from pydantic_core import to_jsonable_python

from deployments.environment import keep_private
from deployments.imports import importing
from scheme.errors import Problem
from scheme.words import counted
from store.workspace import Workspace
from teachgrade.options import HERE, JsonOption, WorkspaceOption
from teachgrade.terminal import out, show_problems

if TYPE_CHECKING:
    from teachgrade.checking import InputReport, TermReport

MOST_NAMED = 6


def check(
    term: str | None = None, /, *, as_json: JsonOption = False, workspace: WorkspaceOption = HERE
) -> int:
    """Read and validate the files, and list every problem. Nothing is written.

    Args:
        term: The term's folder under data/, such as 2025-fall. Without it, every term.
    """
    with importing():
        keep_private()
        from teachgrade.checking import check_workspace
    report = check_workspace(Workspace(workspace), term)
    if as_json:
        print(json.dumps(to_jsonable_python(report), indent=2))
    else:
        for each in report.terms:
            _show_term(each)
        show_problems(report.problems)
        out.print(("\n" if report.problems else "") + _verdict(report.problems, term), style="bold")
    return 0 if report.ok else 2


def _show_term(report: "TermReport") -> None:
    if not report.inputs:
        return
    out.print(report.term, style="bold")
    for entry in report.inputs:
        out.print(f"  {entry.origin.rpartition('/')[2]}: {_outcome(entry)}")
        for line in _reading(entry):
            out.print(f"    {line}", style="dim")
    if report.absent:
        out.print(f"  No file for: {', '.join(report.absent)}")
    out.print()


def _outcome(entry: "InputReport") -> str:
    read = counted(entry.rows, "row")
    if entry.valid is None or entry.kind == "classes" or not entry.rows:
        return read
    left_out = "".join(f", {count:,} {reason}" for reason, count in entry.left_out.items())
    return f"{read}, {entry.valid:,} valid{left_out}; for {entry.classes:,} of the classes"


def _reading(entry: "InputReport") -> list[str]:
    """How the files were read: one line for all that were read alike."""
    forms = Counter(
        f"{source.form}, header in row {source.header_row}"
        + (", class from the file's name" if source.named_class else "")
        for source in entry.sources
    )
    lines = [
        f"{counted(count, 'file')}: {form}" if len(entry.sources) > 1 else form
        for form, count in forms.most_common(MOST_NAMED)
    ]
    if len(forms) > MOST_NAMED:
        lines.append(f"and {len(forms) - MOST_NAMED} more, which --json lists")
    if ignored := list(dict.fromkeys(heading[:30] for source in entry.sources for heading in source.ignored)):
        more = f" and {len(ignored) - MOST_NAMED} more" if ignored[MOST_NAMED:] else ""
        lines.append(f"columns not read: {', '.join(ignored[:MOST_NAMED])}{more}")
    return lines


def _verdict(problems: list[Problem], term: str | None) -> str:
    errors = sum(problem.fatal for problem in problems)
    warnings = counted(len(problems) - errors, "warning")
    if errors:
        return f"{counted(errors, 'error')} to fix{f', and {warnings}' if len(problems) > errors else ''}."
    found = f"No errors, and {warnings}." if problems else "No problems."
    return f"{found} Next: teachgrade {f'run {term}' if term else 'backfill'}"
