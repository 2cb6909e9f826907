"""The two ways to turn the subsystems' outputs into one score, each tried on every outer fold."""

from dataclasses import dataclass

import numpy as np

from networks.hierarchy.consensus import Consensus, Outputs, fit_consensus
from networks.hierarchy.folds import FINAL, FoldPlan
from networks.hierarchy.intervals import conformal, normal_shape
from networks.hierarchy.lessons import Lessons
from networks.hierarchy.model import Model
from networks.hierarchy.pooling import train_pooled
from networks.hierarchy.samples import rising_line
from networks.hierarchy.stored import Linear
from networks.hierarchy.subsystem import SubsystemFit, averaging_subsystem
from scheme.arrays import Floats
from scheme.channels import CHANNELS
from scheme.settings import Scheme

TRUSTED_FROM = 10
"""Classes with a channel, from which it is filled in fully for the others."""
LAST_RESORT = 1e-12
"""A weight that counts only where there is no other."""


@dataclass(frozen=True)
class Candidate:
    model: Model
    held_out: Floats
    """(n,) each scored class's prediction by a model that never saw its fold; NaN for other classes."""
    curve: tuple[float, ...] = ()


def fit_integrated(fits: dict[str, SubsystemFit], plan: FoldPlan, scheme: Scheme) -> Candidate:
    """The ninth network, on out-of-fold outputs with their gaps filled."""
    held_out, doubt = np.full((2, len(plan.fold)), np.nan)
    for omitted in plan.outer:
        outputs = Outputs.side_by_side([fit.outputs[omitted] for fit in fits.values()])
        rows, tested = plan.training[omitted].rows, np.isin(plan.fold, omitted)
        consensus = fit_consensus(outputs, np.where(rows, plan.expert, np.nan), shrink=True)
        completion = consensus.complete(outputs)
        X, y = completion.values[rows], plan.expert[rows]
        head = train_pooled(X, y, consensus.centre, consensus.weights, scheme.model, plan.fold[rows])
        held_out[tested] = head.network.predict(completion.values[tested]).clip(0, 1)
        doubt[tested] = completion.doubt[tested]

    scored = plan.fold >= 0
    spread, shape = conformal(
        (plan.expert - held_out)[scored], doubt[scored], float(plan.expert[scored].var())
    )
    subsystems = {channel: fit.subsystem for channel, fit in fits.items()}
    model = Model(
        subsystems=subsystems, consensus=consensus, head=head.network, shape=shape, expert_spread=spread
    )
    return Candidate(model, held_out, tuple(head.fit.curve))


def weighted_mean(
    lessons: Lessons, scheme: Scheme, adjusted: frozenset[str], slope: float = 1, intercept: float = 0
) -> Model:
    """The scheme's weights over the channels' means, with missing channels filled from the others."""
    subsystems = {
        channel: averaging_subsystem(evidence, scheme.channels[channel], channel in adjusted)
        for channel, evidence in lessons.evidence.items()
    }
    outputs = Outputs.side_by_side(
        [part.outputs(lessons.evidence[name].reading(part.adjusted)) for name, part in subsystems.items()]
    )
    weights = np.array([scheme.channels[channel].weight for channel in subsystems])
    weights = weights if weights.any() else np.ones(len(weights))
    # A channel without weight has no say in filling a gap either, unless a class may be graded on it alone.
    fallback = weights + LAST_RESORT * np.array([CHANNELS[channel].decisive for channel in subsystems])
    return Model(
        subsystems=subsystems,
        consensus=_cautious_consensus(outputs, fallback),
        head=Linear(coefficients=slope * weights / weights.sum(), intercept=intercept),
        shape=normal_shape(),
    )


def _cautious_consensus(outputs: Outputs, weights: Floats) -> Consensus:
    """No experts set the level here, so a channel that few classes have must not set it for all the others.

    One visit counts for the visited class alone. From there a channel's trust rises, slowly at first.
    """
    fitted = fit_consensus(outputs, np.full(len(outputs.values), np.nan), shrink=False)
    trust = (((~np.isnan(outputs.values)).sum(axis=0) - 1) / (TRUSTED_FROM - 1)).clip(0, 1) ** 2
    level = np.average(fitted.centre, weights=weights * (trust + LAST_RESORT))
    changes = {
        "centre": trust * fitted.centre + (1 - trust) * level,
        "loading": fitted.loading * (weights > 0),
        "trust": trust,
        "fallback": weights,
    }
    return fitted.model_copy(update=changes)


def fit_weights(lessons: Lessons, plan: FoldPlan, scheme: Scheme) -> Candidate:
    """The weighted mean, put on the experts' scale by a rising straight line."""
    readings = {plan.training[omitted].adjusted for omitted in plan.outer}
    models = {adjusted: weighted_mean(lessons, scheme, adjusted) for adjusted in readings}
    scores = {
        adjusted: model.score(model.readings(lessons.evidence)).score for adjusted, model in models.items()
    }
    held_out = np.full(len(plan.fold), np.nan)
    for omitted in plan.outer:
        training, tested = plan.training[omitted], np.isin(plan.fold, omitted)
        score = scores[training.adjusted]
        line = rising_line(score[training.rows], plan.expert[training.rows])
        held_out[tested] = np.polyval(line, score[tested]).clip(0, 1)
    return Candidate(weighted_mean(lessons, scheme, plan.training[FINAL].adjusted, *line), held_out)
