import re
from dataclasses import replace

import pandas as pd
import pytest

from reports.cautions import far_from_raw, with_cautions
from reports.charts import training_curve
from reports.office import HISTORY_COLUMNS, office_report
from scheme import tables
from store.revisions import read_history, read_published
from tests.pages import words_of

TERM = "2025-fall"


@pytest.fixture(scope="module")
def revision(graded_campus):
    return read_published(graded_campus, TERM)


@pytest.fixture
def report(graded_campus, revision):
    """The words of the campus's report, with some of its summary or tables replaced."""

    def words(summary=None, **frames):
        changed = replace(revision, summary=revision.summary.model_copy(update=summary), **frames)
        page = office_report(changed, read_history(graded_campus, revision.summary, HISTORY_COLUMNS))
        return words_of(page)

    return words


def test_it_gives_the_revisions_own_figures(graded_campus, revision, report):
    page, summary = report(), revision.summary
    assert all(f"{name} {count} " in page for name, count in summary.grades.items())
    assert f"The {revision.grades['expert_score'].count()} classes that experts scored" in page
    assert f"(in use) {summary.held_out.overall.errors[summary.method].rmse:.3f}" in page
    assert f"Students' ratings {summary.funnels['student'].read:,} " in page
    assert f"{summary.funnels['student'].too_high} too high" in page
    for term, scores in pd.read_parquet(graded_campus.results / "grades").groupby("term")["score"]:
        assert f"{term} {scores.count()} {scores.mean():.3f}" in page
    for name, rows in revision.grades.groupby("department"):
        assert f"{name} {rows['teacher_id'].nunique()} {len(rows)} " in page
    assert "The integrated network" in page


def test_without_held_out_errors_it_claims_no_accuracy_and_says_why(report):
    page = report({"held_out": None, "reason": "The reason.", "notes": ("One note.", "Another note.")})
    assert all(
        text in page for text in ("No accuracy is claimed", "The reason.", "One note.", "Another note.")
    )
    assert not re.search("gap|Same grade|Predicted", page)


def test_trials_that_were_not_used_are_not_passed_off_as_the_scores_accuracy(report):
    page = report({"method": "weights", "learned_from": ()})
    assert "not those of the published scores" in page
    assert not re.search("in use|gap to an expert", page)


def test_it_lists_who_moved(report):
    moved = {"class_id": ["C9"], "teacher_id": "T9", "old_score": 0.79, "new_score": 0.81}
    changes = tables.conform(pd.DataFrame(moved).assign(old_grade="Medium", new_grade="Good"), tables.CHANGES)
    assert "C9 T9 0.790 Medium → 0.810 Good" in report(changes=changes)


def test_classes_are_flagged_by_their_rules(revision):
    grades = revision.grades.head(5).assign(
        score=[0.795, 0.794, 0.85, 0.85, None],
        student_answers=[20, 20, 9, 10, 0],
        peer_answers=0,
        supervisor_answers=0,
        response_rate=[0.4, None, 0.9, 0.39, None],
    )
    flags = with_cautions(grades, revision.summary.scheme.bands)["cautions"].tolist()
    assert flags == ["near a boundary", "", "thinly rated", "low response rate", ""]


def test_only_a_change_of_rank_is_far_from_the_raw_score():
    grades = pd.DataFrame({"score": [n / 40 for n in range(40)]}).eval("raw_score = score / 2")
    assert far_from_raw(grades).empty
    grades.loc[0, "raw_score"] = 1
    assert far_from_raw(grades)[["rank", "raw_rank"]].to_numpy().tolist() == [[40, 1]]


@pytest.mark.parametrize("errors", [[0.0], [0.01], [0.3 / epoch for epoch in range(1, 10_001)]])
def test_any_training_curve_makes_a_small_chart(errors):
    chart = training_curve(errors)
    assert "<circle" in chart
    assert len(chart) < 5000
