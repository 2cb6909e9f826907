"""Why a class got its grade, in figures that its teacher may see."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reports.disclosure import OWN_FORMS, Voice, pooled_channels
from reports.parts import Part, score_parts
from reports.rows import Row, by_unit, records
from scheme.channels import CHANNELS
from scheme.grades import DECIMALS
from scheme.revision import Revision
from scheme.summary import Summary
from scheme.tables import UNIT

MOST_LEVERS = 3
SMALLEST_REACH = 0.02
CARELESS = ("too_high", "too_low", "inconsistent")
"""Counted as one, since "too low" would tell what somebody answered."""
FROM_GRADES = (
    *("class_id", "teacher_id", "teacher_name", "course", "department", "status", "method"),
    *("score", "score_low", "score_high", "grade", "grade_probability", "override_reason", "response_rate"),
)


@dataclass(frozen=True)
class Lever:
    """An indicator whose rise would raise the score."""

    channel: str
    indicator: str
    gain: float | None
    """For a rise by a tenth of its scale. None in a pooled channel, whose part it would help to work out."""


@dataclass(frozen=True)
class SetAside:
    channel: str
    reason: str
    """careless, invalid, duplicate or blank."""
    answers: int


@dataclass(frozen=True)
class Explanation:
    """One unit. The fields down to `response_rate` are the columns of `tables.GRADES`."""

    class_id: str
    teacher_id: str
    teacher_name: str | None
    course: str | None
    department: str | None
    status: str
    method: str
    score: float | None
    score_low: float | None
    score_high: float | None
    grade: str | None
    grade_probability: float | None
    override_reason: str | None
    response_rate: float | None
    set_aside: tuple[SetAside, ...]
    answers: dict[str, int]
    """Used, from each channel that has any."""
    missing_channels: tuple[str, ...] = ()
    missing_items: dict[str, list[str]] = field(default_factory=dict)
    """By channel, of those that have enough raters for detail."""
    model_grade: str | None = None
    """The band of the score, whatever an override made of it."""
    parts: tuple[Part, ...] = ()
    """They add up to the score."""
    levers: tuple[Lever, ...] = ()
    leniency: float | None = None
    """What allowing for harsh and lenient raters added. None if no channel was adjusted."""

    @property
    def reach(self) -> float:
        """The size of the largest move from the typical score, to scale bars by. Never nothing."""
        moves = [move for part in self.parts[1:] for move in (part.part, *dict(part.listed).values())]
        return max(*map(abs, moves), SMALLEST_REACH)


def explanations(revision: Revision, items: pd.DataFrame) -> list[Explanation]:
    """One for each row of the revision's grades. `items` are its `disclosure.screened_items`."""
    summary, bands = revision.summary, revision.summary.scheme.bands
    grades = revision.grades.merge(revision.evidence[[*UNIT, "leniency"]], on=UNIT, how="left")
    grades["model_grade"] = np.array(bands.names)[bands.index(grades["score"].to_numpy(np.float64))]
    rated = by_unit(items, ["channel", "item", "answers", "shown"])
    hidden = by_unit(items[~items["shown"]], ["channel", "indicator"])
    contributions = by_unit(revision.contributions, ["kind", "channel", "indicator", "part", "gain"])
    left_out = _set_aside(revision)

    def explain(row: Row) -> Explanation:
        unit = row["class_id"], row["teacher_id"]
        facts = {name: row[name] for name in FROM_GRADES}
        reasons = sorted(Counter(left_out[unit]).items())
        set_aside = tuple(SetAside(channel, reason, count) for (channel, reason), count in reasons)
        if row["score"] is None:
            return Explanation(**facts, set_aside=set_aside, answers={})
        voices = _voices(rated[unit])
        pool = pooled_channels(voices, summary)
        return Explanation(
            **facts,
            set_aside=set_aside,
            answers={name: row[f"{name}_answers"] for name in CHANNELS if row[f"{name}_answers"]},
            missing_channels=tuple(name for name in _in_use(summary) if not row[f"{name}_answers"]),
            missing_items=_missing_items(voices, summary),
            model_grade=row["model_grade"],
            parts=_parts(row["score"], contributions[unit], pool),
            levers=_levers(contributions[unit], set(hidden[unit]), pool),
            leniency=round(row["leniency"], DECIMALS) + 0.0 if summary.adjusted else None,
        )

    return [explain(row) for row in records(grades)]


def _voices(items: list[tuple[Any, ...]]) -> dict[str, Voice]:
    """From one unit's rows of channel, item, answers and whether it is shown."""
    channels: dict[str, list[list[Any]]] = {}
    for channel, *row in items:
        channels.setdefault(channel, []).append(row)
    voices = {}
    for channel, rows in channels.items():
        names, answers, shown = zip(*rows, strict=True)
        voices[channel] = Voice(max(answers), all(shown), names)
    return voices


def _missing_items(voices: dict[str, Voice], summary: Summary) -> dict[str, list[str]]:
    asked = {name: summary.scheme.channels[name].items for name, voice in voices.items() if voice.shown}
    return {
        name: [item for item in items if item not in voices[name].items]
        for name, items in asked.items()
        if len(voices[name].items) < len(items)
    }


def _in_use(summary: Summary) -> list[str]:
    return [name for name in CHANNELS if name in summary.funnels]


def _set_aside(revision: Revision) -> dict[tuple[str, str], list[tuple[Any, ...]]]:
    """Each unit's channel and reason for every answer left out. One that names no teacher is everyone's."""
    rows = revision.set_aside[revision.set_aside["channel"].isin(list(CHANNELS))]
    rows = rows.merge(revision.grades[UNIT], on="class_id", suffixes=("_named", ""))
    rows = rows[rows["teacher_id_named"].isna() | (rows["teacher_id_named"] == rows["teacher_id"])]
    rows = rows.assign(reason=rows["reason"].mask(rows["reason"].isin(CARELESS), "careless"))
    return by_unit(rows, ["channel", "reason"])


def _parts(score: float, contributions: list[tuple[Any, ...]], pool: set[str]) -> tuple[Part, ...]:
    typical = next(part for kind, _, _, part, _ in contributions if kind == "typical")
    channels: dict[str, dict[str, float]] = {}
    for kind, channel, indicator, part, _ in contributions:
        if kind == "indicator":
            channels.setdefault(channel, {})[indicator] = part
    return score_parts(score, typical, channels, pool)


def _levers(
    contributions: list[tuple[Any, ...]], hidden: set[tuple[Any, ...]], pool: set[str]
) -> tuple[Lever, ...]:
    """A hidden indicator's gain would tell how near the top it is, and rating oneself higher is no advice."""
    gains = [
        (gain, part, channel, indicator)
        for kind, channel, indicator, part, gain in contributions
        if kind == "indicator" and channel not in OWN_FORMS and (channel, indicator) not in hidden
    ]
    gains.sort(key=lambda each: (-round(each[0], 2 * DECIMALS), each[1]))  # of equal gains, the weakest first
    return tuple(
        Lever(channel, indicator, None if channel in pool else round(gain, DECIMALS))
        for gain, _, channel, indicator in gains[:MOST_LEVERS]
        if round(gain, DECIMALS) > 0
    )
