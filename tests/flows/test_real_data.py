import numpy as np

from networks.rivals.catalogue import peers
from networks.rivals.comparison import cross_predict
from tests.offices import copy, prepared, published, stored


def test_talis_is_graded_by_the_networks_no_worse_than_ridge(shared_data, tmp_path, grade):
    workspace = copy(shared_data / "talis", tmp_path / "talis")
    summary = grade(workspace, "2018-1").summary
    errors = summary.held_out.overall.errors
    assert summary.method == "network"
    assert errors["network"].rmse < errors["weights"].rmse
    assert summary.held_out.within_departments.errors["mean"].rmse < errors["mean"].rmse

    term, held_out = prepared(workspace, "2018-1"), stored(workspace, "held_out", term="2018-1")
    X = np.hstack([each.raw_means for each in term.ratings.values()])[
        term.units["class_id"].isin(held_out["class_id"])
    ]
    y = held_out["expert_score"].to_numpy()
    ridge, _ = cross_predict(peers()["Ridge"], X, y, held_out["fold"].to_numpy())
    assert errors["network"].rmse < 1.05 * np.sqrt(np.mean((ridge - y) ** 2))


def test_insteval_is_graded_by_the_weights(shared_data, tmp_path, grade):
    workspace = copy(shared_data / "insteval", tmp_path / "insteval")
    summary = grade(workspace, "2000-1").summary
    assert (summary.method, summary.adjusted, sum(summary.grades.values())) == ("weights", ("student",), 1128)


def test_turkiye_keeps_its_flat_answers_and_grades_class_13_once_per_teacher(shared_data, tmp_path, grade):
    workspace = copy(shared_data / "turkiye", tmp_path / "turkiye")
    summary = grade(workspace, "2013-1").summary
    assert summary.method == "weights"
    assert summary.funnels["student"].kept > 0.98 * 5820
    assert published(workspace, "2013-1").query("class_id == '13'")["score"].nunique() == 2
