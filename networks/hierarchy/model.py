"""The model that scores a term. Both methods have one shape: subsystems, their consensus, and a head."""

from collections.abc import Mapping as ByName
from dataclasses import dataclass

import numpy as np

from networks.hierarchy.consensus import Completion, Consensus, Outputs
from networks.hierarchy.evidence import Evidence, Reading
from networks.hierarchy.intervals import ExpertSpread, Shape
from networks.hierarchy.stored import Mapping, Part
from networks.hierarchy.subsystem import Subsystem
from scheme.arrays import Floats


@dataclass(frozen=True)
class Scores:
    score: Floats
    """(n,) from 0 to 1, not yet rounded."""
    spread: Floats
    """(n,) the unit of `Model.shape`."""
    outputs: Outputs
    completion: Completion


class Model(Part):
    subsystems: dict[str, Subsystem]
    consensus: Consensus
    head: Mapping
    """The integrated network, or the weights."""
    shape: Shape
    expert_spread: ExpertSpread | None = None
    """Without it, the spread is the raters' sampling error."""

    def readings(self, evidence: ByName[str, Evidence]) -> dict[str, Reading]:
        """The reading of each channel that its subsystem was fitted on."""
        return {name: evidence[name].reading(part.adjusted) for name, part in self.subsystems.items()}

    def combine(self, outputs: Outputs) -> Floats:
        """(n,) scores from the subsystems' outputs."""
        return self.head.predict(self.consensus.complete(outputs).values).clip(0, 1)

    def score(self, readings: ByName[str, Reading]) -> Scores:
        outputs = Outputs.side_by_side(
            [part.outputs(readings[name]) for name, part in self.subsystems.items()]
        )
        completion = self.consensus.complete(outputs)
        if self.expert_spread:
            spread = self.expert_spread.of(completion.doubt)
        else:
            spread = self._sampling_error(readings, completion)
        return Scores(self.combine(outputs), spread, outputs, completion)

    def _sampling_error(self, readings: ByName[str, Reading], completion: Completion) -> Floats:
        """A missing channel counts as the least sure one seen, plus the error of guessing it."""
        guessing = self.consensus.own_variance + np.outer(completion.doubt, self.consensus.loading**2)
        variances = []
        for (name, part), guess in zip(self.subsystems.items(), guessing.T, strict=True):
            sampling = readings[name].variance * part.gain**2
            unseen = guess + np.nanmax(sampling, initial=0)
            variances.append(np.where(readings[name].present, sampling, unseen))
        slopes = completion.before_waiving(self.head.slopes(completion.values, self.consensus.centre))
        variance: Floats = (slopes**2 * np.column_stack(variances)).sum(axis=1)
        return np.sqrt(np.maximum(variance, 1e-12))
