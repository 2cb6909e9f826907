"""The classes to learn from: a term's own, and the scored ones of earlier terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from networks.hierarchy.evidence import Evidence, Reading
from scheme.arrays import Bools, Floats
from scheme.channels import CHANNELS
from scheme.prepared import PreparedTerm
from scheme.tables import UNIT

MOST_UNSCORED = 3000


@dataclass(frozen=True)
class Lessons:
    """Classes that no expert scored are here too: they show how the channels go together."""

    classes: pd.DataFrame
    """`term`, `unit`, `class_id`, `teacher_id`, `department`, `expert_score` and `disagreement`."""
    evidence: dict[str, Evidence]
    """A row for each class."""

    @property
    def expert(self) -> Floats:
        return self.classes["expert_score"].to_numpy(np.float64)

    @property
    def labelled(self) -> Bools:
        return ~np.isnan(self.expert)

    def latest(self, most: int) -> "Lessons":
        """The same classes, with all but the last `most` expert scores withheld."""
        withheld = self.labelled[::-1].cumsum()[::-1] > most
        return replace(
            self, classes=self.classes.assign(expert_score=np.where(withheld, np.nan, self.expert))
        )


def gather(term: PreparedTerm, earlier: Sequence[PreparedTerm]) -> Lessons:
    """Line up the terms by the channels of `term`, which must have a gradable unit."""
    channels = term.usable_channels
    classes, parts = [], []
    for source in [*earlier, term]:
        evidence = {channel: _as_asked_in(term, source, channel) for channel in channels}
        rated = np.any([evidence[name].plain.present for name in channels if CHANNELS[name].decisive], axis=0)
        table = source.units[[*UNIT, "department"]].join(source.expert_scores)
        scored = table["expert_score"].notna().to_numpy()
        rows = rated & (scored | (_sample(evidence, rated & ~scored) if source is term else False))
        classes.append(table[rows].reset_index(names="unit").assign(term=source.provenance.term))
        parts.append({channel: each.take(rows) for channel, each in evidence.items()})
    stacked = {
        channel: Evidence(
            *(Reading.stack([part[channel].reading(each) for part in parts]) for each in (False, True))
        )
        for channel in channels
    }
    return Lessons(pd.concat(classes, ignore_index=True), stacked)


def _as_asked_in(term: PreparedTerm, source: PreparedTerm, channel: str) -> Evidence:
    """The source's evidence in the term's order of items; none, unless it asked the same questions."""
    wanted, asked = (each.provenance.scheme.channels.get(channel) for each in (term, source))
    if wanted and asked and channel in source.ratings and wanted.questions == asked.questions:
        order = [asked.items.index(item) for item in wanted.items]
        evidence = Evidence.of(source.ratings[channel])
        return Evidence(*(Reading(r.means[:, order], r.variance, r.raters) for r in vars(evidence).values()))
    nothing = Reading.absent(len(source.units), term.ratings[channel].means.shape[1])
    return Evidence(nothing, nothing)


def _sample(evidence: dict[str, Evidence], rows: Bools) -> Bools:
    """The same rows, or of very many an even sample in which every channel still occurs."""
    chosen = np.zeros(len(rows), dtype=bool)
    chosen[np.flatnonzero(rows)[:: rows.sum() // MOST_UNSCORED + 1]] = True
    for each in evidence.values():
        if not (chosen & each.plain.present).any():
            chosen |= rows & each.plain.present
    return chosen
