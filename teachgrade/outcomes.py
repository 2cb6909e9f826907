"""Tell the user how grading went."""

from collections.abc import Mapping

import pandas as pd
from rich import box
from rich.table import Table

from flows.outcome import Outcome
from scheme.errors import InputError
from scheme.summary import Summary
from store.workspace import Workspace
from teachgrade.terminal import err, out, show_problems

MOST_MOVES = 30
BAR = 30
PREDICTORS = {"network": "networks", "weights": "weights", "mean": "guessing the mean"}


def show_outcome(workspace: Workspace, outcome: Outcome) -> None:
    """One term in full."""
    summary = outcome.summary
    show_problems(outcome.warnings)
    out.print(_headline(outcome), style="bold")
    if outcome.state != "unchanged":
        out.print(_funnels(summary))
        out.print(_distribution(summary))
        out.print(f"\nMethod: {summary.method}. {summary.reason}")
        if summary.held_out:
            errors = summary.held_out.overall.errors
            figures = [
                f"{title} {errors[name].rmse:.4f}" for name, title in PREDICTORS.items() if name in errors
            ]
            out.print(f"Held-out error (RMSE): {', '.join(figures)}")
        _show_news(outcome)
    if outcome.state != "dry run":
        out.print(f"\nGrades: {workspace.grades_file(summary.term)}")
        out.print(f"Report: {workspace.revisions(summary.term) / str(summary.revision) / 'report.html'}")


def show_outcomes(outcomes: Mapping[str, Outcome | InputError]) -> None:
    """Many terms, briefly."""
    for term, outcome in outcomes.items():
        if isinstance(outcome, InputError):
            err.print(f"{term}: refused, and nothing published for it", style="bold red")
            show_problems(outcome.problems)
        else:
            show_problems(outcome.warnings)
            out.print(_headline(outcome))
            if outcome.state != "unchanged":
                _show_news(outcome)


def _headline(outcome: Outcome) -> str:
    summary = outcome.summary
    graded = f"{sum(summary.grades.values()):,} graded by {summary.method}"
    return {
        "published": f"{summary.term}: published revision {summary.revision}, {graded}",
        "unchanged": f"{summary.term}: unchanged, so revision {summary.revision} stands",
        "dry run": f"{summary.term}: dry run of revision {summary.revision}, {graded}; nothing published",
    }[outcome.state]


def _show_news(outcome: Outcome) -> None:
    for note in outcome.summary.notes:
        out.print(f"  Note: {note}", style="yellow")
    if outcome.changes is None or outcome.summary.revision == 1:
        return
    changes, verb = outcome.changes, "would move" if outcome.state == "dry run" else "moved"
    regraded = changes["old_grade"].fillna("") != changes["new_grade"].fillna("")
    out.print(f"  Scores or grades that {verb}: {len(changes):,}, of which grades: {regraded.sum():,}")
    # A dry run leaves no file to look the rest up in.
    limit = len(changes) if outcome.state == "dry run" else max(MOST_MOVES, int(regraded.sum()))
    for move in pd.concat([changes[regraded], changes[~regraded]]).head(limit).to_dict("records"):
        name = f" ({move['teacher_name']})" if pd.notna(move["teacher_name"]) else ""
        before, after = (_result(move[f"{when}_score"], move[f"{when}_grade"]) for when in ("old", "new"))
        out.print(f"    class {move['class_id']}, teacher {move['teacher_id']}{name}: {before} -> {after}")
    if len(changes) > limit:
        out.print(f"    and {len(changes) - limit:,} more scores: see the revision's changes.parquet")


def _result(score: float, grade: str) -> str:
    return " ".join([f"{score:.3f}"] * pd.notna(score) + [grade] * pd.notna(grade)) or "no grade"


def _funnels(summary: Summary) -> Table:
    table = Table("Channel", box=box.SIMPLE_HEAD, pad_edge=False)
    for title in ("Read", "Unusable", "Careless", "Too few", "Kept"):
        table.add_column(title, justify="right")
    for channel, funnel in summary.funnels.items():
        unusable = funnel.filtered + funnel.blank + funnel.invalid + funnel.duplicate
        careless = funnel.too_high + funnel.too_low + funnel.inconsistent
        table.add_row(
            channel, *(f"{n:,}" for n in (funnel.read, unusable, careless, funnel.below_minimum, funnel.kept))
        )
    return table


def _distribution(summary: Summary) -> Table:
    table = Table.grid(padding=(0, 2), pad_edge=False)
    table.add_column()
    table.add_column(justify="right")
    most = max(*summary.grades.values(), 1)
    for name, count in summary.grades.items():
        table.add_row(f" {name}", f"{count:,}", "#" * round(BAR * count / most))
    return table
