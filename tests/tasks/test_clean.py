"""Cleaning finds careless raters and never silences a critic."""

import numpy as np
import pandas as pd
import pytest

from tests.offices import answers, campus_office, form, items, office, prepared

STUDENTS = {"channels": ("student",), "expert_share": 0}
CAREFUL = STUDENTS | {"straight_liners": 0, "random_tickers": 0}


def removed_rows(term, channel="student"):
    """Positions in the channel's file."""
    return set(term.set_aside.query("channel == @channel and reason != 'blank'")["row"] - 2)


def honest(random, level, shape, noise=0.5):
    return np.clip(np.round(level + random.normal(0, noise, shape)), 1, 5).astype(int)


def cohort(seed, students=25, classes=6, level=4.1, leniency=0.35, width=12):
    """Every student rates every class: (classes, students, items)."""
    random = np.random.default_rng(seed)
    levels = level + random.normal(0, 0.3, (classes, 1, 1)) + random.normal(0, leniency, (1, students, 1))
    return honest(random, levels, (classes, students, width))


def cohort_term(folder, values, ids=True, extra=""):
    taught, student = np.indices(values.shape[:2]).reshape(2, -1)
    table = answers(values.reshape(len(taught), -1), taught, student if ids else None)
    return prepared(office(folder, form(items=items(values.shape[2]), extra=extra), student=table))


@pytest.mark.parametrize("dials", [{}, {"straight_liners": 0.12}, {"random_tickers": 0.12, "nested": True}])
def test_careless_students_are_found(tmp_path, dials):
    workspace, truth = campus_office(tmp_path, classes=150, seed=3, **STUDENTS, **dials)
    found, careless = removed_rows(prepared(workspace)), set(np.flatnonzero(truth.careless))
    assert len(found & careless) >= 0.9 * len(found)
    assert len(found & careless) >= 0.9 * len(careless)


@pytest.mark.parametrize(
    "dials",
    [{}, {"rater_ids": False}, {"ceiling": 1.2}, {"ceiling": 1.6, "leniency": 1.5}, {"leniency": 2.5}],
)
def test_a_campus_of_careful_students_keeps_its_answers(tmp_path, dials):
    workspace, truth = campus_office(tmp_path, classes=150, seed=4, **CAREFUL, **dials)
    assert len(removed_rows(prepared(workspace))) <= 0.02 * len(truth.careless)


@pytest.mark.parametrize(
    "shape",
    [
        {"classes": 10},
        {"students": 200, "classes": 8, "level": 5.2, "leniency": 0.5},
        {"students": 200, "classes": 8, "width": 1},
        {"students": 200, "classes": 8, "width": 3, "level": 4.6, "leniency": 0.6},
    ],
    ids=["ordinary", "ceiling", "one item", "three items"],
)
def test_a_cohort_that_shares_all_its_classes_keeps_its_answers(tmp_path, shape):
    values = cohort(5, **shape)
    assert len(removed_rows(cohort_term(tmp_path, values))) <= 0.02 * values[..., 0].size


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize(
    "criticism",
    [[1] * 12, [1, 2] * 6, [5, 5, 5, 1, 1, 1, 5, 4, 5, 1, 2, 1], [5, 1, 4, 5, 1, 5, 5, 2, 4, 1, 5, 5]],
    ids=["flat", "low", "two topics", "scattered items"],
)
def test_three_critics_among_25_are_kept(tmp_path, criticism, ids):
    values = cohort(6, classes=3)
    values[0, :3] = criticism
    assert not removed_rows(cohort_term(tmp_path, values, ids))


@pytest.mark.parametrize("ids", [True, False])
def test_a_class_split_between_ones_and_fives_is_kept(tmp_path, ids):
    values = cohort(7)
    values[0, :12], values[0, 12:] = 1, 5
    assert not removed_rows(cohort_term(tmp_path, values, ids))


def test_a_straight_liner_is_named_by_the_column_ticked(tmp_path):
    values = cohort(8, level=3.8)
    values[:, 0], values[:, 1], values[:, 2] = 5, 1, 3
    rows = cohort_term(tmp_path, values).set_aside
    reasons = rows.groupby((rows["row"] - 2) % 25)["reason"].agg(list).to_dict()
    assert reasons == {0: ["too_high"] * 6, 1: ["too_low"] * 6, 2: ["inconsistent"] * 6}


def test_without_ids_most_long_random_answers_are_found(tmp_path):
    values = cohort(9, classes=20, width=24)
    values[:, 0] = np.random.default_rng(0).integers(1, 6, (20, 24))
    found = removed_rows(cohort_term(tmp_path, values, ids=False))
    assert found <= set(range(0, 500, 25))
    assert len(found) >= 14


@pytest.mark.parametrize(
    ("keyed", "expected"), [(True, {0}), (False, set())], ids=["one rater", "a wrong key"]
)
def test_contradicting_the_reversed_items_counts_only_when_it_is_rare(tmp_path, keyed, expected):
    values = cohort(10, classes=2, width=6, level=4.8)
    values[..., :2] = 6 - values[..., :2] if keyed else values[..., :2]
    values[0, 0] = 5
    assert removed_rows(cohort_term(tmp_path, values, ids=False, extra='reversed = ["q1", "q2"]')) == expected


@pytest.mark.parametrize(("students", "left"), [(5, 5), (6, 5), (7, 5), (12, 6)])
def test_cleaning_leaves_five_answers_and_half_of_a_class(tmp_path, students, left):
    values = cohort(11, students=60)
    values[:, :7] = np.random.default_rng(1).integers(1, 6, (6, 7, 12))
    taught, student = np.indices(values.shape[:2]).reshape(2, -1)
    table = answers(values.reshape(len(taught), -1), taught, student)[(taught > 0) | (student < students)]
    assert (
        prepared(office(tmp_path, form(items=items(12)), student=table)).ratings["student"].raters[0] == left
    )


def test_a_careless_student_is_careless_in_the_other_student_channels(tmp_path):
    values = cohort(12)
    values[:, 0] = 1
    taught, student = np.indices(values.shape[:2]).reshape(2, -1)
    workspace = office(
        tmp_path,
        form(items=items(12)) + form("student_self", ["q1"]),
        student=answers(values.reshape(len(taught), -1), taught, student),
        student_self=pd.DataFrame({"class_id": 0, "rater_id": range(25), "q1": 4}),
    )
    assert removed_rows(prepared(workspace), "student_self") == {0}


def test_cleaning_can_be_switched_off(tmp_path):
    values = cohort(13)
    values[:, 0] = 1
    assert not removed_rows(cohort_term(tmp_path, values, extra="[cleaning]\nenabled = false"))


def test_the_funnel_accounts_for_every_row_once(tmp_path):
    workspace, truth = campus_office(tmp_path, classes=100, class_size=12, seed=2)
    term = prepared(workspace)
    for channel, funnel in term.provenance.funnels.items():
        counts = funnel.model_dump()
        assert counts.pop("read") == sum(counts.values()) == len(truth.files[channel])
        assert min(counts.values()) >= 0
    assert term.provenance.funnels["student_self"].below_minimum > 0
