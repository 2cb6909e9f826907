"""Score every unit of a term with one model, and record what each score is made of."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.util import hash_array

from networks.hierarchy.evidence import Evidence
from networks.hierarchy.learning import Learned
from networks.threads import one_blas_thread
from scheme import tables
from scheme.arrays import Bools, Floats, Hashes
from scheme.channels import CHANNELS
from scheme.grades import rounded
from scheme.prepared import PreparedTerm
from scheme.scales import shares
from tasks.breakdown import contributions_table, items_table
from tasks.raters.grouping import ratio
from tasks.stage import stage

NOISE_DECIMALS = 12


@dataclass(frozen=True)
class Scored:
    """What a unit's own evidence decides. Every table has the columns of `tables.UNIT`."""

    scores: pd.DataFrame
    """`tables.SCORE_COLUMNS`."""
    evidence: pd.DataFrame
    items: pd.DataFrame
    contributions: pd.DataFrame


@stage("score")
def score(term: PreparedTerm, learned: Learned) -> Scored:
    graded, model = term.gradable, learned.model
    answered = np.any([ratings.answered for ratings in term.ratings.values()], axis=0)
    scores = term.units[tables.UNIT].assign(
        status=np.select([graded, answered], ["graded", "too_few_answers"], "no_answers"),
        **{
            f"{name}_answers": term.ratings[name].raters * graded if name in term.ratings else 0
            for name in CHANNELS
        },
    )
    evidence = term.units[tables.UNIT].assign(fingerprint=_fingerprints(term))
    if model is None or not graded.any():
        return Scored(scores, evidence, tables.empty(tables.ITEMS), tables.empty(tables.CONTRIBUTIONS))

    given = {channel: Evidence.of(term.ratings[channel]).take(graded) for channel in model.subsystems}
    readings = model.readings(given)
    with one_blas_thread():
        result = model.score(readings)
        unadjusted = model.score({channel: each.plain for channel, each in given.items()})
        contributions = contributions_table(term, model, readings, result)
    half_width = model.shape.half_width(result.spread)
    outputs = result.outputs.values.clip(0, 1).round(NOISE_DECIMALS)
    figures = {
        "score": rounded(result.score),
        "score_low": rounded((result.score - half_width).clip(0, 1)),
        "score_high": rounded((result.score + half_width).clip(0, 1)),
        **{f"{channel}_score": column for channel, column in zip(model.subsystems, outputs.T, strict=True)},
        "raw_score": _raw_scores(term, graded).round(NOISE_DECIMALS),
    }
    rows = term.units.index[graded]
    certainty = {"spread": result.spread, "leniency": result.score - unadjusted.score}
    return Scored(
        scores.join(pd.DataFrame(figures, index=rows)),
        evidence.join(pd.DataFrame(certainty, index=rows)),
        items_table(term, model),
        contributions,
    )


def _fingerprints(term: PreparedTerm) -> Hashes:
    combined = np.zeros(len(term.units), dtype=np.uint64)
    for ratings in term.ratings.values():
        combined = hash_array(combined ^ ratings.fingerprint)
    return combined


def _raw_scores(term: PreparedTerm, rows: Bools) -> Floats:
    """What an office works out by hand: each channel's mean valid answer as a share, weighted."""
    total, weight = np.zeros((2, rows.sum()))
    for channel, ratings in term.ratings.items():
        form = term.provenance.scheme.channels[channel]
        means, counts = ratings.raw_means[rows], ratings.raw_answers[rows]
        mean = ratio(np.nansum(shares(means, form.item_scales) * counts, axis=1), counts.sum(axis=1))
        total += form.weight * np.nan_to_num(mean)
        weight += form.weight * ~np.isnan(mean)
    return ratio(total, weight)
