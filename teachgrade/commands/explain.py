"""`teachgrade explain`."""

import json
from dataclasses import asdict
from pathlib import Path

from reports import wording
from reports.disclosure import screened_items
from reports.explanation import Explanation, explanations
from reports.rendering import render
from scheme.errors import InputError, Problem
from scheme.summary import Summary
from store.revisions import read_published
from store.text import nearest, tidy
from store.workspace import Workspace
from teachgrade.options import HERE, JsonOption, WorkspaceOption
from teachgrade.terminal import out

WIDEST = 100


def explain(
    term: str,
    class_id: str,
    /,
    *,
    teacher: str | None = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = HERE,
) -> None:
    """Say why a class got its grade.

    Args:
        term: A published term, such as 2025-fall.
        class_id: The class, as the classes file names it.
        teacher: The id of one teacher of a team-taught class. Without it, each is explained.
    """
    revision = read_published(Workspace(workspace), term, tidy(class_id))
    units = explanations(revision, screened_items(revision))
    if not units:
        raise _unknown_class(workspace, term, class_id)
    if teacher is not None:
        units = _of_teacher(units, tidy(teacher))
    if as_json:
        print(json.dumps(_document(revision.summary, units), indent=2))
    else:
        out.print(
            render("explanation.txt", summary=revision.summary, units=units, width=min(out.width, WIDEST))
        )


def _unknown_class(workspace: Path, term: str, class_id: str) -> InputError:
    known = read_published(Workspace(workspace), term).grades["class_id"]
    guess = nearest(class_id, known)
    remedy = f"Did you mean {guess!r}?" if guess else f"Its classes have ids such as {known.iloc[0]!r}."
    return InputError(Problem("", f"{term} has no class {class_id!r}", remedy))


def _of_teacher(units: list[Explanation], teacher: str) -> list[Explanation]:
    if chosen := [unit for unit in units if unit.teacher_id == teacher]:
        return chosen
    cause = f"class {units[0].class_id!r} has no teacher {teacher!r}"
    raise InputError(Problem("", cause, f"It is taught by {', '.join(unit.teacher_id for unit in units)}."))


def _document(summary: Summary, units: list[Explanation]) -> dict[str, object]:
    return {
        **summary.model_dump(include={"term", "revision", "method", "reason", "notes"}),
        "teachers": [
            asdict(unit) | {"in_words": [*wording.verdict(unit, summary), *wording.evidence(unit)]}
            for unit in units
        ],
        "caveat": wording.CAVEAT,
    }
