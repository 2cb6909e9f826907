import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from networks.hierarchy.attribution import item_parts, typical_score
from networks.hierarchy.evidence import Evidence, Reading
from networks.hierarchy.folds import assign_folds
from networks.hierarchy.learning import learn
from networks.hierarchy.lessons import Lessons, gather
from networks.hierarchy.model import Model
from networks.hierarchy.samples import plan_training
from scheme.errors import InputError
from tests.offices import campus_office, prepared


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    workspace, _ = campus_office(tmp_path_factory.mktemp("campus"), classes=700, class_size=16, seed=8)
    return prepared(workspace)


@pytest.fixture(scope="module")
def lessons(term):
    return gather(term, [])


@pytest.fixture(scope="module")
def scheme(term):
    return term.provenance.scheme


@pytest.fixture(scope="module")
def learned(lessons, scheme):
    return learn(lessons, scheme)


@pytest.fixture(scope="module")
def exacting(lessons, scheme):
    """What is learnt from experts who score a class by its worst item in the students' eyes."""
    means = lessons.evidence["student"].adjusted.means
    worst = np.fmin.reduce(means - np.nanmean(means, axis=0), axis=1)
    scores = 0.8 + 0.4 * worst + np.random.default_rng(0).normal(0, 0.02, len(worst))
    return learn(with_experts(lessons, np.where(lessons.labelled, scores, np.nan)), scheme)


@pytest.fixture(scope="module", params=["network", "extreme", "weights", "few classes"])
def model(request, learned, exacting, lessons, scheme):
    if request.param == "few classes":  # so that no channel is fully trusted
        few = np.arange(len(lessons.expert)) < 8
        evidence = {channel: each.take(few) for channel, each in lessons.evidence.items()}
        return learn(Lessons(lessons.classes[few], evidence), scheme).model
    if request.param == "weights":
        return learn(lessons, insisting(scheme, "weights")).model
    return learned.model if request.param == "network" else exacting.model


def insisting(scheme, method, **settings):
    return scheme.model_copy(update={"model": scheme.model.model_copy(update={"method": method, **settings})})


def with_experts(lessons, scores, **columns):
    return replace(lessons, classes=lessons.classes.assign(expert_score=scores, **columns))


def random_readings(model, random, rows=50):
    """Classes of every kind: any means, gaps among the items, missing channels, few raters or many."""
    readings = {}
    for channel, subsystem in model.subsystems.items():
        means = random.random((rows, len(subsystem.typical))) ** random.uniform(0.2, 2)
        means[(random.random(means.shape) < 0.2) | (random.random((rows, 1)) < 0.3)] = np.nan
        raters = random.integers(1, 60, rows) * ~np.isnan(means).all(axis=1)
        readings[channel] = Reading(means, 0.02 / raters.clip(1), raters)
    return readings


def test_nine_networks_beat_the_weights_which_beat_guessing(learned):
    errors = learned.training.held_out.overall.errors
    assert learned.training.method == "network"
    assert errors["network"].rmse < errors["weights"].rmse < errors["mean"].rmse
    assert len(learned.training.curves) == 9
    assert learned.model.subsystems["student"].mapping.hidden_weights.shape == (12, 7)
    assert learned.model.head.hidden_weights.shape == (8, 7)
    assert sum(each.classes for each in learned.training.held_out.by_class_size.values()) == len(
        learned.held_out
    )


def test_experts_who_mind_the_weakest_side_give_the_network_that_input(exacting):
    assert exacting.model.subsystems["student"].mapping.extreme.lowest
    assert exacting.training.held_out.overall.errors["network"].rmse < 0.027


@given(st.integers(0, 2**32), st.integers(0, 7), st.floats(0, 1))
def test_raising_any_item_mean_never_lowers_the_score(model, seed, channel, step):
    random = np.random.default_rng(seed)
    readings = random_readings(model, random)
    name = list(readings)[channel]
    means = readings[name].means.copy()
    means[:, random.integers(means.shape[1])] += step
    raised = readings | {name: replace(readings[name], means=means.clip(0, 1))}
    assert (model.score(raised).score >= model.score(readings).score - 1e-12).all()


@given(st.integers(0, 2**32))
def test_the_parts_add_up_to_the_score(model, seed):
    readings = random_readings(model, np.random.default_rng(seed))
    scores = model.score(readings)
    parts = np.nansum(np.hstack(list(item_parts(model, readings, scores).values())), axis=1)
    assert (typical_score(model) + parts).clip(0, 1) == pytest.approx(scores.score, abs=1e-9)


def test_a_model_scores_the_same_after_a_trip_through_json(model):
    readings = random_readings(model, np.random.default_rng(0))
    restored = Model.model_validate(json.loads(json.dumps(model.model_dump())))
    assert np.array_equal(restored.score(readings).score, model.score(readings).score)
    assert np.array_equal(restored.score(readings).spread, model.score(readings).spread)


@pytest.mark.parametrize("channel", ["student", "peer", "supervisor"])
@pytest.mark.parametrize("model", ["network", "extreme", "weights"], indirect=True)
def test_a_missing_channel_widens_the_interval(model, lessons, channel):
    readings = model.readings(lessons.evidence)
    rated = np.flatnonzero(readings[channel].present)[::2]
    means, raters = readings[channel].means.copy(), readings[channel].raters.copy()
    means[rated], raters[rated] = np.nan, 0
    without = readings | {channel: replace(readings[channel], means=means, raters=raters)}
    assert (model.score(without).spread[rated] > model.score(readings).spread[rated]).all()


def test_intervals_cover_the_experts_who_never_came(tmp_path):
    # Coverage is as uncertain as its calibration: 600 scored classes hold it within about 1.5 points.
    channels = ("student", "peer", "supervisor")
    workspace, simulated = campus_office(tmp_path, classes=2000, class_size=12, channels=channels, gaps=2)
    term = prepared(workspace)
    model = learn(gather(term, []), term.provenance.scheme).model
    scores = model.score(model.readings({name: Evidence.of(each) for name, each in term.ratings.items()}))
    covered = np.abs(simulated.truth["expert"] - scores.score) <= model.shape.half_width(scores.spread)
    unseen = term.gradable & term.expert_scores["expert_score"].isna()
    answers = sum(each.raters for each in term.ratings.values())
    assert 0.87 <= covered[unseen].mean() <= 0.94
    assert covered[unseen & (answers <= np.quantile(answers, 1 / 3))].mean() >= 0.85


def test_no_held_out_prediction_depends_on_its_own_folds_expert_scores(lessons, scheme, learned):
    fold = plan_training(lessons, scheme).fold
    noise = np.random.default_rng(0).random(len(fold))
    again = learn(with_experts(lessons, np.where(fold == 2, noise, lessons.expert)), scheme).held_out
    inside = learned.held_out["fold"] == 2
    for predictor in ("mean", "weights", "network"):
        assert again[predictor][inside].equals(learned.held_out[predictor][inside])
        assert not again[predictor][~inside].equals(learned.held_out[predictor][~inside])


@pytest.mark.parametrize(("scored", "folds"), [(999, 5), (1000, 3)])
def test_folds_are_even_and_fewer_where_expert_scores_abound(scored, folds):
    sizes = np.bincount(assign_folds(np.arange(scored) // 2, np.arange(scored)))
    assert len(sizes) == folds
    assert np.ptp(sizes) <= 2


def test_folds_keep_a_teachers_classes_and_a_classs_teachers_together(learned):
    for key in ("teacher_id", "class_id"):
        assert (learned.held_out.groupby(key)["fold"].nunique() == 1).all()
    assert learned.held_out["fold"].value_counts().min() > len(learned.held_out) / 6


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_expert_scores_claim_no_skill_and_shape_no_score(lessons, scheme, seed):
    shuffled = learn(with_experts(lessons, np.random.default_rng(seed).permutation(lessons.expert)), scheme)
    assert shuffled.training.method == "weights"
    assert "do not predict the experts" in shuffled.training.reason
    assert (shuffled.model.head.intercept, shuffled.model.head.coefficients.sum()) == (0, pytest.approx(1))


@pytest.mark.parametrize(("scored", "fitted"), [(0, False), (9, False), (29, True)])
def test_few_expert_scores_give_the_weights_with_a_line_from_ten_on(lessons, scheme, scored, fitted):
    few = learn(lessons.latest(scored), scheme)
    assert (few.training.method, few.training.curves) == ("weights", {})
    assert (few.model.head.intercept != 0) == (few.training.held_out is not None) == fitted


def test_insisting_on_the_networks_without_expert_scores_is_refused(lessons, scheme):
    with pytest.raises(InputError, match="needs expert scores"):
        learn(lessons.latest(5), insisting(scheme, "network"))


def test_a_channel_with_few_scored_classes_uses_its_mean_on_the_experts_scale(lessons, scheme):
    present = lessons.evidence["peer"].plain.present
    few = with_experts(lessons, np.where(present & (np.arange(len(present)) > 50), np.nan, lessons.expert))
    peer = learn(few, insisting(scheme, "network")).model.subsystems["peer"]
    outputs = peer.outputs(few.evidence["peer"].reading(peer.adjusted)).values
    assert np.ptp(peer.mapping.coefficients) == 0
    assert np.nanmean(outputs - few.expert) == pytest.approx(0, abs=0.01)


def test_wild_expert_scores_are_left_out_of_training_but_not_of_the_error(lessons, scheme, learned):
    low, split = np.flatnonzero(lessons.labelled)[:2]
    scores, ranges = lessons.expert.copy(), np.full(len(lessons.expert), np.nan)
    scores[low], ranges[split] = 0.08, 0.5
    wild = learn(with_experts(lessons, scores, disagreement=ranges), scheme)
    assert list(wild.held_out["doubt"][:2]) == ["too_low", "inconsistent"]
    assert wild.held_out["doubt"].count() <= 4
    before, after = (each.training.held_out.overall for each in (learned, wild))
    assert after.classes == before.classes
    assert after.errors["network"].rmse > 1.2 * before.errors["network"].rmse


def test_a_channel_that_copies_the_experts_is_reported_and_no_accuracy_claimed(lessons, scheme):
    copied = np.where(lessons.labelled, lessons.evidence["supervisor"].plain.means.mean(axis=1), np.nan)
    training = learn(with_experts(lessons, copied), scheme).training
    assert training.held_out is None
    assert "supervisor ratings are nearly a copy" in training.notes[0]


def test_leniency_is_left_in_where_taking_it_out_predicts_worse(lessons, scheme):
    supervisor = lessons.evidence["supervisor"]
    swapped = replace(
        lessons, evidence=lessons.evidence | {"supervisor": Evidence(supervisor.adjusted, supervisor.plain)}
    )
    assert "supervisor" in plan_training(lessons, scheme).training[()].adjusted
    assert "supervisor" not in plan_training(swapped, scheme).training[()].adjusted


@pytest.mark.parametrize(
    "settings",
    [
        {"trainer": "gd"},
        {"trainer": "momentum"},
        {"trainer": "adaptive"},
        {"monotone": False},
        {"hidden": "search"},
    ],
    ids=str,
)
def test_every_trainer_and_setting_gives_a_usable_model(lessons, scheme, settings):
    two = replace(lessons, evidence={name: lessons.evidence[name] for name in ("student", "supervisor")})
    errors = learn(two, insisting(scheme, "network", **settings)).training.held_out.overall.errors
    assert errors["network"].rmse < 1.05 * errors["weights"].rmse
