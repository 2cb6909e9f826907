"""A revision as it may leave the office. The pages and the workbook are made from this, and nothing else."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from reports.cautions import with_cautions
from reports.comparison import Comparison, compare
from reports.disclosure import OWN_FORMS, screened_items, shown_means
from reports.explanation import Explanation, explanations
from reports.names import file_stems, natural_order
from reports.rows import tuples
from scheme.channels import CHANNELS
from scheme.revision import Revision
from scheme.summary import Summary
from scheme.tables import UNIT

HISTORY_COLUMNS = ("term", *UNIT, "department", "score")
CLASS_COLUMNS = [
    *UNIT,
    *("teacher_name", "course", "department", "status", "score", "score_low", "score_high", "grade"),
    *("grade_probability", "override_reason", "response_rate", "cautions"),
    *(f"{name}_answers" for name in CHANNELS),
]
"""No raw score, expert's score or channel's score: each can be one person's, or give one away."""


@dataclass(frozen=True)
class Handout:
    summary: Summary
    classes: pd.DataFrame
    """`CLASS_COLUMNS`."""
    explanations: list[Explanation]
    items: pd.DataFrame
    """Others' answers to the items that may be shown."""
    indicators: pd.DataFrame
    """Each unit's `value` of each `channel`'s `indicator`."""
    ratings: pd.DataFrame
    """Each unit's `value` of each `channel`."""
    scores: pd.DataFrame
    """`HISTORY_COLUMNS` of this term and the earlier ones, oldest first."""
    indicator_means: Comparison
    """The measure is `indicator_measure`."""
    score_means: Comparison
    """The measure is the term."""
    teacher_files: dict[str, str]
    department_files: dict[str, str]

    @classmethod
    def of(cls, revision: Revision, history: pd.DataFrame) -> Self:
        """`history` has `HISTORY_COLUMNS` of the earlier terms' published grades, oldest first."""
        summary, grades, items = revision.summary, revision.grades, screened_items(revision)
        indicators = shown_means(items, summary, ["channel", "indicator"])
        indicators = indicators.merge(grades[[*UNIT, "department"]], on=UNIT)
        measures = [indicator_measure(*names) for names in tuples(indicators, ["channel", "indicator"])]
        scores = pd.concat([history, grades[list(HISTORY_COLUMNS)]], ignore_index=True)
        score_means = compare(scores.rename(columns={"term": "measure", "score": "value"}))
        explained = explanations(revision, items)
        if summary.term not in score_means.university:  # a typical class is one more mean of the university
            explained = [replace(unit, parts=()) for unit in explained]
        return cls(
            summary=summary,
            classes=with_cautions(grades, summary.scheme.bands)[CLASS_COLUMNS],
            explanations=explained,
            items=items[items["shown"] & ~items["channel"].isin(OWN_FORMS)],
            indicators=indicators,
            ratings=shown_means(items, summary, ["channel"]),
            scores=scores,
            indicator_means=compare(indicators.assign(measure=measures)),
            score_means=score_means,
            teacher_files=_pages("teachers", grades["teacher_id"]),
            department_files=_pages("departments", grades["department"]),
        )


def indicator_measure(channel: str, indicator: str) -> str:
    return f"{channel}/{indicator}"


def _pages(folder: str, names: "pd.Series[str]") -> dict[str, str]:
    stems = file_stems(sorted(set(names.dropna()), key=natural_order))
    return {name: f"{folder}/{stem}.html" for name, stem in stems.items()}
