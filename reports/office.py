"""`report.html`: the office's report on a revision. It names classes freely, and so stays in the office."""

from typing import Any

import numpy as np
import pandas as pd

from reports import cautions, charts
from reports.names import natural_order
from reports.rendering import render
from reports.rows import Row, records
from reports.tallies import grade_counts, tally
from scheme.channels import CHANNELS
from scheme.grades import Bands
from scheme.revision import Revision
from scheme.tables import UNIT

HISTORY_COLUMNS = ("term", "teacher_id", "score")
MOST_LISTED = 100


def office_report(revision: Revision, history: pd.DataFrame) -> str:
    """`history` has `HISTORY_COLUMNS` of the earlier terms' published grades, oldest first."""
    summary, bands = revision.summary, revision.summary.scheme.bands
    grades = cautions.with_cautions(revision.grades, bands)
    terms = tally(pd.concat([history, grades[list(HISTORY_COLUMNS)]]), "term")
    return render(
        "office.html",
        summary=summary,
        term=terms[-1],
        visited=_visited(grades, bands),
        agreement=_agreement(revision),
        lists=_to_look_at(grades, revision.changes),
        limits=cautions,
        most_dots=charts.MOST_DOTS,
        departments=_departments(grades, bands),
        influence=_influence(revision),
        rules=_rules(revision.set_aside),
        terms=terms,
        trend=charts.trend([term["name"] for term in terms], [term["mean"] for term in terms]),
        curves={name: charts.training_curve(curve) for name, curve in summary.curves.items() if curve},
    )


def _visited(grades: pd.DataFrame, bands: Bands) -> dict[str, dict[str, int]]:
    """The bands of the model's and the experts' scores, in the classes that have both."""
    both = grades[["score", "expert_score"]].dropna()
    return {
        name: grade_counts(pd.Series(np.array(bands.names)[bands.index(both[name].to_numpy())]), bands)
        for name in (both.columns if len(both) else ())
    }


def _agreement(revision: Revision) -> str:
    if revision.summary.held_out is None:
        return ""
    held_out = revision.held_out
    return charts.agreement(held_out["expert_score"].tolist(), held_out[revision.summary.method].tolist())


def _to_look_at(grades: pd.DataFrame, changes: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Each list's `total` and its first `rows`, the most pressing first."""
    # No list shows these, and making rows of them is slow.
    grades = grades.drop(columns=[f"{name}_{part}" for name in CHANNELS for part in ("score", "answers")])

    def flagged(flag: str, *order: str) -> pd.DataFrame:
        return grades[grades[flag]].sort_values(list(order), kind="stable")

    regraded = changes["old_grade"].fillna("") != changes["new_grade"].fillna("")
    lists = {
        "changed": pd.concat([changes[regraded], changes[~regraded]]),
        "overridden": flagged("overridden", "class_id"),
        "ungraded": grades[grades["grade"].isna()],
        "near": flagged("near", "margin", "score"),
        "thin": flagged("thin", "answers", "score"),
        "quiet": flagged("quiet", "response_rate"),
        "far": cautions.far_from_raw(grades),
    }
    return {
        name: {"total": len(rows), "rows": records(rows.head(MOST_LISTED))} for name, rows in lists.items()
    }


def _departments(grades: pd.DataFrame, bands: Bands) -> list[Row]:
    if grades["department"].isna().all():
        return []
    named = grades[["department", "teacher_id", "score", "grade"]].fillna({"department": ""})
    counts = named.groupby(["department", "grade"]).size().to_dict()
    return [
        row | {"grades": [counts.get((row["name"], grade), 0) for grade in reversed(bands.names)]}
        for row in sorted(
            tally(named, "department"), key=lambda row: (not row["name"], natural_order(row["name"]))
        )
    ]


def _influence(revision: Revision) -> list[Row]:
    """For each channel, the `classes` it was used in and the mean `size` of its part there, up or down."""
    parts = revision.contributions.groupby(["channel", *UNIT], sort=False)["part"].sum().abs()
    sizes = parts.groupby(level="channel").agg(classes="size", size="mean")
    return records(sizes.loc[[name for name in CHANNELS if name in sizes.index]].reset_index())


def _rules(set_aside: pd.DataFrame) -> list[Row]:
    """How many `rows` of the files each rule set aside. A team-taught class's row counts once."""
    rows = set_aside.drop_duplicates(["file", "row"]).groupby(["level", "reason", "detail"]).size()
    return records(rows.sort_values(ascending=False, kind="stable").reset_index(name="rows"))
