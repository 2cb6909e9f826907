"""What may be shown outside the office, so that no one rater's answers can be worked out."""

from collections.abc import Mapping
from itertools import permutations
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from reports.rows import tuples
from scheme.arrays import Ints
from scheme.channels import CHANNELS
from scheme.revision import Revision
from scheme.summary import Summary
from scheme.tables import UNIT

FEWEST_RATERS = 3
OWN_FORMS = [name for name, channel in CHANNELS.items() if channel.by_teacher]


class Voice(NamedTuple):
    """One channel of one unit."""

    raters: int
    """Of its best-answered item."""
    shown: bool
    """Whether every item may be shown."""
    items: tuple[str, ...] = ()
    """Those with usable answers."""


def screened_items(revision: Revision) -> pd.DataFrame:
    """The cleaned columns of `tables.ITEMS`, and whether each row may be `shown`. No raw figure passes."""
    columns = [*UNIT, "channel", "item", "indicator", "answers", "mean", "distribution"]
    items = revision.items.loc[revision.items["answers"] > 0, columns]
    enough = (items["answers"] >= FEWEST_RATERS) & ~_exposed_by_a_co_teacher(items, revision.grades)
    return items.assign(shown=(enough | items["channel"].isin(OWN_FORMS)).astype(bool))


def _exposed_by_a_co_teacher(items: pd.DataFrame, grades: pd.DataFrame) -> "pd.Series[bool]":
    """Channels with only one or two answers that a co-teacher's lacks, which a subtraction would lay bare."""
    teams = grades.loc[grades["class_id"].duplicated(), "class_id"]
    shared = items[items["class_id"].isin(teams) & items["distribution"].notna()]
    counts: dict[tuple[str, str], dict[str, dict[str, list[int]]]] = {}
    for class_id, teacher, channel, item, distribution in tuples(
        shared, [*UNIT, "channel", "item", "distribution"]
    ):
        counts.setdefault((class_id, channel), {}).setdefault(teacher, {})[item] = distribution
    exposed = [
        (class_id, one, channel)
        for (class_id, channel), team in counts.items()
        for one, other in permutations(team, 2)
        if _has_a_few_more(team[one], team[other])
    ]
    found = pd.MultiIndex.from_frame(shared[[*UNIT, "channel"]]).isin(exposed)
    return pd.Series(items.index.isin(shared.index[found]), items.index)


def _has_a_few_more(one: Mapping[str, list[int]], other: Mapping[str, list[int]]) -> bool:
    extra = [np.subtract(one[item], other[item]) for item in one if item in other]
    return 0 < max((int(counts.clip(0).sum()) for counts in extra), default=0) < FEWEST_RATERS


def shown_means(items: pd.DataFrame, summary: Summary, by: list[str]) -> pd.DataFrame:
    """`value`, the mean rating as a share of the scale's top, for each unit and group of screened items.

    A group with one hidden item has no row: its mean less the other items' would give that one away.
    The teacher's own forms have none either, since these means are for others to read.
    """
    items = items[~items["channel"].isin(OWN_FORMS)]
    means = items["mean"].to_numpy(np.float64, copy=True)
    places = cast("dict[tuple[str, str], Ints]", items.groupby(["channel", "item"]).indices)
    for (channel, item), rows in places.items():
        form = summary.scheme.channels[channel]
        means[rows] = form.scales.get(item, form.scale).share(means[rows])
    groups = items.assign(value=means).groupby([*UNIT, *by], sort=False)
    return groups["value"].mean()[groups["shown"].all()].reset_index()


def pooled_channels(voices: Mapping[str, Voice], summary: Summary) -> set[str]:
    """The channels whose parts of a score are given only as one sum.

    Hiding a part would not do, because the parts add up to the score. So the channels with a hidden item
    are pooled, and others join them until three people who bear on the score stand behind the sum.
    """

    def cover(channel: str) -> int:
        # The other channels are filled in by the same people again, or by the teacher.
        counts = summary.method == "network" or summary.scheme.channels[channel].weight > 0
        return voices[channel].raters if CHANNELS[channel].decisive and counts else 0

    pool = {channel for channel, voice in voices.items() if not voice.shown}
    for channel in sorted(voices, key=lambda name: cover(name) or np.inf):
        if pool and sum(map(cover, pool)) < FEWEST_RATERS:
            pool.add(channel)
    return pool
