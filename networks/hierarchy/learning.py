"""Choose between the networks and the weights by held-out error, and say why."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from networks.hierarchy.evaluation import beats, held_out_accuracy
from networks.hierarchy.folds import FINAL, FoldPlan
from networks.hierarchy.integrated import Candidate, fit_integrated, fit_weights, weighted_mean
from networks.hierarchy.lessons import Lessons
from networks.hierarchy.model import Model
from networks.hierarchy.samples import FEWEST_FOLDS, FEWEST_FOR_LINE, plan_training
from networks.hierarchy.subsystem import FEWEST_FOR_NETWORK, SubsystemFit, fit_subsystem
from scheme import tables
from scheme.arrays import Floats
from scheme.errors import InputError, Problem
from scheme.settings import Scheme
from scheme.summary import Method, Training
from scheme.words import counted

NEARLY_A_COPY = 0.95
NO_SKILL = (
    "The ratings do not predict the experts: no method beat guessing the experts' mean on held-out classes"
)


@dataclass(frozen=True)
class Learned:
    model: Model | None
    """None if no class can be graded."""
    training: Training
    held_out: pd.DataFrame
    """The columns of `tables.HELD_OUT`."""


NOTHING_TO_LEARN = Learned(
    None,
    Training(
        method="weights", reason="No class has enough student, peer or supervisor answers to be graded."
    ),
    tables.empty(tables.HELD_OUT),
)


def learn(lessons: Lessons, scheme: Scheme) -> Learned:
    """The whole hierarchy in one thread. The flow takes the same steps as tasks."""
    plan = plan_training(lessons, scheme)
    fits = {
        channel: fit_subsystem(
            channel, lessons.evidence[channel], scheme.channels[channel], plan, scheme.model
        )
        for channel in channels_to_train(lessons, plan, scheme)
    }
    return conclude(lessons, plan, fits, scheme)


def channels_to_train(lessons: Lessons, plan: FoldPlan, scheme: Scheme) -> list[str]:
    """All of them, or none where the networks could not be used."""
    if scheme.model.method == "network" and not plan.folds:
        cause = (
            f'method = "network" needs expert scores for {FEWEST_FOR_LINE} classes of {FEWEST_FOLDS} '
            f"teachers, and there are {lessons.labelled.sum()}"
        )
        raise InputError(
            Problem("scheme.toml", cause, 'Add expert scores, or set method = "auto" under [model].')
        )
    enough = (plan.fold >= 0).sum() >= FEWEST_FOR_NETWORK
    wanted = {"network": True, "auto": enough, "weights": False}[scheme.model.method]
    return list(lessons.evidence) if wanted else []


def conclude(lessons: Lessons, plan: FoldPlan, fits: dict[str, SubsystemFit], scheme: Scheme) -> Learned:
    """Train the integrated network on `fits`, if there are any, and settle on the model that grades."""
    network = fit_integrated(fits, plan, scheme) if fits else None
    weights = fit_weights(lessons, plan, scheme) if plan.folds else None
    held_out = _held_out(lessons, plan, weights, network)
    chosen, reason = _choose(held_out, weights, network, scheme, int(lessons.labelled.sum()))
    model = chosen.model if chosen else weighted_mean(lessons, scheme, plan.training[FINAL].adjusted)
    if not chosen:
        held_out = tables.conform(held_out.drop(columns="doubt"), tables.HELD_OUT)

    copies = _copies_of_the_expert(lessons, plan)
    method: Method = "network" if network and chosen is network else "weights"
    training = Training(
        method=method,
        reason=reason + ".",
        notes=tuple(copies),
        learned_from=tuple(held_out["term"].unique()) if chosen else (),
        expert_classes=int(lessons.labelled.sum()),
        held_out=held_out_accuracy(held_out, scheme.bands) if weights and not copies else None,
        curves={name: fit.curve for name, fit in fits.items() if fit.curve}
        | ({"integrated": network.curve} if network else {}),
        adjusted=tuple(channel for channel, part in model.subsystems.items() if part.adjusted),
    )
    return Learned(model, training, held_out)


def _held_out(
    lessons: Lessons, plan: FoldPlan, weights: Candidate | None, network: Candidate | None
) -> pd.DataFrame:
    """Every scored class, the doubtful samples too: leaving them out would flatter."""
    scored = plan.fold >= 0
    others = np.array([plan.expert[scored & (plan.fold != fold)].mean() for fold in range(plan.folds)])
    table = lessons.classes.assign(
        answers=sum(evidence.plain.raters for evidence in lessons.evidence.values()),
        fold=plan.fold,
        doubt=pd.Series(plan.doubts).where(plan.doubts != ""),
        weights=weights.held_out if weights else np.nan,
        network=network.held_out if network else np.nan,
    )
    return tables.conform(table[scored].assign(mean=others[plan.fold[scored]]), tables.HELD_OUT)


def _choose(
    held_out: pd.DataFrame, weights: Candidate | None, network: Candidate | None, scheme: Scheme, scored: int
) -> tuple[Candidate | None, str]:
    """The candidate that grades, or None for the weights with nothing fitted to the experts; and why."""
    if not weights:
        few = f"Expert scores for {counted(scored, 'class', 'classes')} are too few"
        amount = few if scored else "There are no expert scores"
        return None, f"{amount} to learn from, so scores are the weighted mean of the ratings"
    expert, guess = held_out["expert_score"].to_numpy(), held_out["mean"].to_numpy()
    tried: dict[str, Floats] = {name: held_out[name].to_numpy() for name in ("weights", "network")}
    skill = any(beats(prediction, guess, expert) for prediction in tried.values())
    if scheme.model.method == "network":
        return network, "The scheme insists on the networks" + ("" if skill else f". {NO_SKILL}")
    if not skill:
        return (
            None,
            f"{NO_SKILL}. Scores are the weighted mean of the ratings, with nothing fitted to the experts",
        )
    on_their_scale = "scores are the weighted mean of the ratings, put on the experts' scale"
    if scheme.model.method == "weights":
        return weights, f"The scheme insists on the weights, so {on_their_scale}"
    if not network:
        return (
            weights,
            f"Expert scores for {scored} classes are too few for the networks, so {on_their_scale}",
        )
    if np.mean((tried["network"] - expert) ** 2) < np.mean((tried["weights"] - expert) ** 2):
        return (
            network,
            f"The networks came nearer to the experts than the weights, on {scored} held-out classes",
        )
    return weights, f"The networks did not beat the weights on held-out classes, so {on_their_scale}"


def _copies_of_the_expert(lessons: Lessons, plan: FoldPlan) -> list[str]:
    """A note for each channel whose mean, or any item, all but repeats the expert score."""
    notes = []
    for channel, evidence in lessons.evidence.items():
        means = pd.DataFrame(evidence.plain.means[plan.fold >= 0])
        # Among many items, a few classes would give such a correlation by chance.
        items = means.loc[:, means.count() >= FEWEST_FOR_NETWORK]
        table = items.assign(overall=means.mean(axis=1), expert=plan.expert[plan.fold >= 0])
        likeness = table.corr(min_periods=FEWEST_FOR_LINE)["expert"].drop("expert").max()
        if likeness > NEARLY_A_COPY:
            notes.append(
                f"The {channel} ratings are nearly a copy of the expert scores (correlation {likeness:.2f}), "
                "so no accuracy is claimed. Expert scores should come from visits of their own."
            )
    return notes
