"""Take a score apart: what each item added, and what a better rating would add."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from networks.hierarchy.consensus import Outputs
from networks.hierarchy.evidence import Reading
from networks.hierarchy.model import Model, Scores
from scheme.arrays import Bools, Floats

IMPROVEMENT = 0.1
"""Of the item's scale."""


def typical_score(model: Model) -> float:
    """The score of a class that every channel finds typical."""
    return float(model.head.predict(model.consensus.centre[None])[0])


def item_parts(model: Model, readings: Mapping[str, Reading], scores: Scores) -> dict[str, Floats]:
    """For each channel (n, items), NaN where unanswered. With `typical_score` they add up to the score.

    This is the chain rule with secants for tangents, so the sum is exact. A missing channel has no part:
    what was filled in for it is credited to the channels that it was filled from.
    """
    slopes = model.head.slopes(scores.completion.values, model.consensus.centre)
    slopes = model.consensus.back(scores.completion, slopes)
    parts = {}
    for column, (channel, subsystem) in enumerate(model.subsystems.items()):
        means, rows = readings[channel].means, readings[channel].present
        inputs = subsystem.gaps.fill(means[rows])
        moves = subsystem.mapping.slopes(inputs, subsystem.typical) * (means[rows] - subsystem.typical)
        # The answered items share what the unanswered ones, filled from them, account for.
        rest = scores.outputs.values[rows, column] - model.consensus.centre[column] - np.nansum(moves, axis=1)
        moves += (rest / (~np.isnan(moves)).sum(axis=1))[:, None]
        parts[channel] = np.full(means.shape, np.nan)
        parts[channel][rows] = moves * slopes[rows, column][:, None]
    return parts


def gain(model: Model, reading: Reading, scores: Scores, channel: str, items: Bools) -> Floats:
    """(n,) the rise in score if these items of the channel were rated better by `IMPROVEMENT`."""
    better = replace(reading, means=np.minimum(reading.means + IMPROVEMENT * items, 1))
    values = scores.outputs.values.copy()
    values[:, list(model.subsystems).index(channel)] = model.subsystems[channel].outputs(better).values
    return model.combine(Outputs(values, scores.outputs.noise)) - scores.score
