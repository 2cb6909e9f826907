"""Each folder here is a simulated workspace as it was stored in that format. They are never written again."""

import json
from pathlib import Path

import pandas as pd
import pytest

from flows.backfill import backfill
from networks.hierarchy.model import Model
from scheme.tables import UNIT
from scheme.version import FORMAT
from store.revisions import latest_revision, published_terms, read_revision
from tasks.revise import stored_model
from tasks.score import score
from teachgrade.cli import main
from tests.offices import copy, prepared, published

TERMS = ["2025-spring", "2025-fall"]


@pytest.fixture(params=range(1, FORMAT + 1))
def workspace(request, tmp_path):
    return copy(Path(__file__).with_name(str(request.param)), tmp_path / "office")


def test_every_revision_opens_whole(workspace):
    assert sorted(published_terms(workspace)) == sorted(TERMS)
    revisions = [
        read_revision(workspace, term, number)
        for term in TERMS
        for number in range(1, latest_revision(workspace, term) + 1)
    ]
    assert [each.summary.method for each in revisions] == ["weights", "network", "network"]
    assert list(revisions[-1].changes["new_grade"]) == ["Excellent"]
    for revision in revisions:
        assert Model.model_validate(revision.model).subsystems.keys() == {"student", "supervisor"}


@pytest.mark.parametrize("term", TERMS)
def test_the_stored_model_still_gives_the_published_scores(workspace, term):
    answers, revision = prepared(workspace, term), read_revision(workspace, term, 1)
    scores = score(answers, stored_model(answers, revision)).scores
    columns = [*UNIT, "score", "score_low", "score_high"]
    pd.testing.assert_frame_equal(scores[columns], published(workspace, term)[columns], atol=0.0011)


def test_a_backfill_leaves_it_as_it_is(workspace, prefect_session):
    outcomes = prefect_session.run(backfill, str(workspace.root))
    assert [outcomes[term].state for term in TERMS] == ["unchanged", "unchanged"]


def test_it_is_explained_and_exported(workspace, tmp_path, capsys):
    assert main(["explain", TERMS[-1], "C01", "--json", "-w", str(workspace.root)]) == 0
    assert json.loads(capsys.readouterr().out)["teachers"][0]["override_reason"] == "A simulated appeal"
    assert main(["export", TERMS[-1], str(tmp_path / "pages"), "-w", str(workspace.root)]) == 0
    pages = list((tmp_path / "pages" / "teachers").iterdir())
    assert len(pages) == published(workspace, TERMS[-1])["teacher_id"].nunique()
