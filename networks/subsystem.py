"""One channel's subsystem: from a class's item means to the score that an expert would give."""

from dataclasses import dataclass

import numpy as np

from networks.consensus import Outputs
from networks.evidence import Evidence, Reading
from networks.folds import FINAL, FoldPlan, Omitted
from networks.pooling import PooledFit, train_pooled
from networks.stored import Linear, Mapping, Part, Vector
from scheme.arrays import Floats
from scheme.scales import shares
from scheme.settings import ModelSettings, Questionnaire

FEWEST_FOR_NETWORK = 30
STEP = 0.05


class Subsystem(Part):
    adjusted: bool
    """Whether it reads the means without rater leniency."""
    typical: Vector
    """(items,) a typical class's means."""
    item_offsets: Vector
    """(items,) an unanswered item is filled with its offset plus the mean of the others beyond theirs."""
    rater_variance: float
    """Between the raters of one class, on the items' 0..1 scale."""
    mapping: Mapping

    @property
    def gain(self) -> float:
        """The rise in output per unit of rise in every item, for a typical class."""
        above, below = self.mapping.predict(self.typical + np.array([[STEP], [-STEP]]))
        return float(above - below) / (2 * STEP)

    def outputs(self, reading: Reading) -> Outputs:
        values = np.full(len(reading.raters), np.nan)
        values[reading.present] = self.mapping.predict(
            filled(reading.means[reading.present], self.item_offsets)
        )
        return Outputs(values, self.gain**2 * self.rater_variance / reading.raters.clip(1))


@dataclass(frozen=True)
class SubsystemFit:
    subsystem: Subsystem
    curve: tuple[float, ...]
    outputs: dict[Omitted, Outputs]
    """For the final model and each outer fold's: every class's output, from a network that never saw
    the expert scores of that fold, nor of the class's own."""


def filled(means: Floats, offsets: Floats) -> Floats:
    """(n, items) without gaps, for classes with at least one item. Raising any item lowers none."""
    gaps = np.isnan(means)
    if not gaps.any():
        return means
    return np.where(gaps, offsets + np.nanmean(means - offsets, axis=1, keepdims=True), means)


def mean_share(form: Questionnaire, shift: float = 0) -> Linear:
    """The mean over the items of each one's share of its scale's top."""
    bottoms = shares(np.zeros(len(form.items)), form.item_scales)
    return Linear(coefficients=(1 - bottoms) / len(bottoms), intercept=bottoms.mean() + shift)


def averaging_subsystem(evidence: Evidence, form: Questionnaire, adjusted: bool) -> Subsystem:
    """The subsystem that learns nothing: the mean of the answered items."""
    reading = evidence.reading(adjusted).take(evidence.plain.present)
    answered = (~np.isnan(reading.means)).sum(axis=0)
    overall = np.nansum(reading.means) / max(answered.sum(), 1)
    return Subsystem(
        adjusted=adjusted,
        typical=np.where(answered, np.nansum(reading.means, axis=0) / answered.clip(1), overall),
        item_offsets=np.zeros(len(form.items)),
        rater_variance=reading.variance @ reading.raters / max(len(reading.raters), 1),
        mapping=mean_share(form),
    )


def fit_subsystem(
    channel: str, evidence: Evidence, form: Questionnaire, plan: FoldPlan, settings: ModelSettings
) -> SubsystemFit:
    """Fit the channel's network on each training set of the plan, smallest first."""
    present = evidence.plain.present
    bases = {adjusted: averaging_subsystem(evidence, form, adjusted) for adjusted in (False, True)}
    bases = {key: base.model_copy(update={"item_offsets": base.typical}) for key, base in bases.items()}
    inputs = {key: filled(evidence.reading(key).means[present], base.typical) for key, base in bases.items()}
    expert, fold = plan.expert[present], plan.fold[present]

    fits: dict[Omitted, PooledFit] = {}
    subsystems: dict[Omitted, Subsystem] = {}
    for omitted, training in plan.training.items():
        adjusted, rows = channel in training.adjusted, training.rows[present]
        base, X, y = bases[adjusted], inputs[adjusted][rows], expert[rows]
        if (present & plan.training[FINAL].rows).sum() < FEWEST_FOR_NETWORK or not rows.any():
            shift = float(np.mean(y - base.mapping.predict(X))) if rows.any() else 0
            mapping: Mapping = mean_share(form, shift)
        else:
            # A fit that omits all that this one does has seen nothing forbidden, so it may be the start.
            start = next((fits[key] for key in reversed(fits) if set(key) > set(omitted)), None)
            folds = fold[rows] if omitted in plan.outer else None
            fits[omitted] = train_pooled(X, y, np.ones(X.shape[1]), settings, folds, start)
            mapping = fits[omitted].network
        subsystems[omitted] = base.model_copy(update={"mapping": mapping})

    outputs = {key: each.outputs(evidence.reading(each.adjusted)) for key, each in subsystems.items()}
    return SubsystemFit(
        subsystems[FINAL],
        tuple(fits[FINAL].fit.curve) if fits else (),
        {outer: _out_of_fold(outputs, outer, plan) for outer in plan.outer},
    )


def _out_of_fold(outputs: dict[Omitted, Outputs], outer: Omitted, plan: FoldPlan) -> Outputs:
    """Each fold's outputs are moved to the level and spread of the outer model's, over all classes.

    Otherwise a fold of good classes would get the lower level of a network trained on the worse rest.
    """
    values = outputs[outer].values.copy()
    level, spread = np.nanmean(values), np.nanstd(values)
    for fold in range(plan.folds):
        inner, rows = outputs[tuple(sorted({*outer, fold}))].values, plan.fold == fold
        values[rows] = level + (inner[rows] - np.nanmean(inner)) * spread / max(np.nanstd(inner), 1e-12)
    return Outputs(values, outputs[outer].noise)
