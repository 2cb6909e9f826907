"""Runs the ingest and validate stages on their own, and goes on past a refusal to find the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scheme.errors import InputError, Problem
from scheme.summary import Check
from scheme.validated import Roster, Validated
from store.reading.raw_table import Source
from store.sources import TermFiles, list_terms, misnamed_folders, survey
from store.workspace import Workspace
from tasks.ingest import ingest
from tasks.validate import validate


@dataclass
class InputReport:
    """How one kind of input was read. Its counts are None if it was refused."""

    kind: str
    origin: str
    sources: tuple[Source, ...]
    rows: int
    valid: int | None = None
    classes: int | None = None
    """Pairs of class and teacher with a valid row."""
    left_out: dict[str, int] = field(default_factory=dict)
    checks: tuple[Check, ...] = ()


@dataclass
class TermReport:
    term: str
    inputs: list[InputReport] = field(default_factory=list)
    absent: tuple[str, ...] = ()
    """Declared channels without a file."""


@dataclass(frozen=True)
class Report:
    ok: bool
    """No problem is fatal."""
    terms: list[TermReport]
    problems: list[Problem]


def check_workspace(workspace: Workspace, term: str | None) -> Report:
    """Check one term, or all."""
    problems: list[Problem] = []
    terms = []
    with _collecting(problems):
        names = [term] if term else list_terms(workspace)
        if not term:
            problems += misnamed_folders(workspace)
        if not names:
            remedy = "Put a term's files in a folder such as data/2025-fall."
            problems.append(Problem("", "no term under data/ has any files", remedy))
        terms = [_check_term(workspace, name, problems) for name in names]
    distinct: dict[tuple[str, str], Problem] = {}
    for problem in problems:  # those of the workspace come up in every term
        distinct.setdefault((problem.file, problem.cause), problem)
    return Report(not any(problem.fatal for problem in problems), terms, list(distinct.values()))


def _check_term(workspace: Workspace, term: str, problems: list[Problem]) -> TermReport:
    report = TermReport(term)
    with _collecting(problems):
        files, doubts = survey(workspace, term)
        problems += doubts
        report.absent = () if doubts else files.absent
        roster = None
        for kind in files.paths:  # classes comes first
            with _collecting(problems):
                validated = _check_input(files, kind, roster, report)
                problems += validated.warnings
                roster = validated if kind == "classes" else roster
    return report


@contextmanager
def _collecting(problems: list[Problem]) -> Iterator[None]:
    """Note a refusal's problems in place of ending with it."""
    try:
        yield
    except InputError as error:
        problems += error.problems


def _check_input(
    files: TermFiles, kind: str, roster: Validated[Roster] | None, report: TermReport
) -> Validated[Any]:
    raw = ingest(files, kind)
    entry = InputReport(kind, raw.origin, raw.sources, len(raw))
    report.inputs.append(entry)
    validated = validate(raw, files.scheme, roster)
    entry.rows, entry.checks = validated.read, validated.checks
    if kind == "classes":
        entry.valid = entry.classes = validated.read
    elif roster:
        _count(entry, validated)
    return validated


def _count(entry: InputReport, validated: Validated[Any]) -> None:
    rows = validated.value
    # A row that counts for two teachers stands twice, side by side.
    entry.valid = int(np.count_nonzero(np.diff(rows.file, prepend=-1) | np.diff(rows.row, prepend=-1)))
    entry.classes = int(np.count_nonzero(np.bincount(rows.unit)))
    reasons = validated.set_aside.drop_duplicates(["file", "row"])["reason"].value_counts()
    counts = {"filtered": validated.filtered, **reasons}
    entry.left_out = {str(reason): int(count) for reason, count in counts.items() if count}
