"""Plan the training: folds, which samples to doubt, and where adjusting for leniency helps."""

import numpy as np
from numpy.typing import NDArray

from networks.hierarchy.consensus import Outputs, fit_consensus
from networks.hierarchy.evaluation import beats
from networks.hierarchy.folds import FoldPlan, TrainingSet, assign_folds, omissions
from networks.hierarchy.lessons import Lessons
from networks.hierarchy.subsystem import FEWEST_FOR_NETWORK, averaging_subsystem
from scheme.arrays import Bools, Floats
from scheme.settings import Scheme

FEWEST_FOR_LINE = 10
FEWEST_FOLDS = 3
OUTLYING = 3.5
"""Robust standard deviations."""
CONTRADICTORY = 0.25
"""The range of one class's expert scores, on the scale of scores."""

DOUBTS = {
    "inconsistent": "the class's expert scores contradict one another",
    "too_high": "the expert score is far above what a fit on the other classes predicts",
    "too_low": "the expert score is far below what a fit on the other classes predicts",
}


def can_hold_out(lessons: Lessons) -> bool:
    """Whether there are enough expert scores, of enough teachers, to judge a fit on classes it never saw."""
    teachers = lessons.classes["teacher_id"][lessons.labelled]
    return len(teachers) >= FEWEST_FOR_LINE and teachers.nunique() >= FEWEST_FOLDS


def plan_training(lessons: Lessons, scheme: Scheme) -> FoldPlan:
    """Where nothing can be held out, the plan has no folds and no rows to learn from."""
    labelled = lessons.labelled
    fold = np.full(len(labelled), -1)
    if can_hold_out(lessons):
        scored = lessons.classes[labelled]
        teacher, taught = (
            scored.groupby(key).ngroup().to_numpy() for key in ("teacher_id", ["term", "class_id"])
        )
        fold[labelled] = assign_folds(teacher, taught)

    plain, adjusted = (_channel_means(lessons, scheme, each) for each in (False, True))
    summary = _summary(adjusted)
    training = {}
    for omitted in omissions(int(fold.max(initial=-1)) + 1):
        rows = (fold >= 0) & ~np.isin(fold, omitted)
        doubts = _doubts(lessons, summary, rows & scheme.cleaning.enabled)
        rows &= doubts == ""
        helped = [
            channel
            for channel, before, after in zip(
                lessons.evidence, plain.values.T, adjusted.values.T, strict=True
            )
            if _adjusting_helps(before, after, lessons.expert, rows)
        ]
        training[omitted] = TrainingSet(rows, frozenset(helped))
    return FoldPlan(lessons.expert, fold, training, doubts)  # the last set is the final one


def _channel_means(lessons: Lessons, scheme: Scheme, adjusted: bool) -> Outputs:
    return Outputs.side_by_side(
        [
            averaging_subsystem(evidence, scheme.channels[channel], adjusted).outputs(
                evidence.reading(adjusted)
            )
            for channel, evidence in lessons.evidence.items()
        ]
    )


def _summary(means: Outputs) -> Floats:
    """(n, channels + 2) regressors that know no expert score: enough to tell a wild score from a true one."""
    consensus = fit_consensus(means, np.full(len(means.values), np.nan), shrink=True)
    values = consensus.complete(means).values - consensus.centre
    return np.column_stack([np.ones(len(values)), values, values.mean(axis=1) ** 2])


def _doubts(lessons: Lessons, summary: Floats, rows: Bools) -> NDArray[np.str_]:
    doubts = np.full(len(rows), "", dtype=np.array(list(DOUBTS)).dtype)
    if rows.sum() < FEWEST_FOR_NETWORK:
        return doubts
    X, y = summary[rows], lessons.expert[rows]
    inverse = np.linalg.pinv(X)
    leverage = np.einsum("ij,ji->i", X, inverse).clip(max=0.9)
    # Each residual against the fit on all the other classes, over its standard error.
    residual = (y - X @ (inverse @ y)) / np.sqrt(1 - leverage)
    spread = max(float(np.quantile(np.abs(residual), 0.8)) / 1.2816, 0.01)

    ranges = lessons.classes["disagreement"].to_numpy()[rows]
    known = ranges[~np.isnan(ranges)]
    usual = np.median(known) if len(known) >= FEWEST_FOR_LINE else 0
    tests = [
        ranges > max(CONTRADICTORY, 5 * usual),
        residual > OUTLYING * spread,
        residual < -OUTLYING * spread,
    ]
    doubts[rows] = np.select(tests, list(DOUBTS), "")
    return doubts


def _adjusting_helps(plain: Floats, adjusted: Floats, expert: Floats, rows: Bools) -> bool:
    """Yes, unless it changes nothing or the plain means clearly predict the experts better."""
    if np.array_equal(plain, adjusted, equal_nan=True):
        return False
    rows = rows & ~np.isnan(plain)
    if rows.sum() < FEWEST_FOR_NETWORK:
        return True
    y = expert[rows]
    lines = [np.polyval(rising_line(means[rows], y), means[rows]) for means in (plain, adjusted)]
    return not beats(lines[0], lines[1], y)


def rising_line(x: Floats, y: Floats) -> tuple[float, float]:
    """The slope and intercept of least squares, where the slope may not be negative."""
    slope = max(float((x - x.mean()) @ (y - y.mean())) / max(float(x.var()) * len(x), 1e-12), 0)
    return slope, float(y.mean() - slope * x.mean())
