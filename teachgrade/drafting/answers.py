"""Whether a column holds answers, and what they are as numbers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scheme.arrays import Floats
from scheme.scales import Scale
from store.text import fold, tidy
from tasks.validation.cells import AnswerReader, number_and_label
from teachgrade.drafting.vocabulary import LABELS, NO_OPINION

USUAL_SCALES = [
    Scale(*ends)
    for ends in [
        *[(1, 3), (0, 3), (1, 4), (1, 5), (0, 4), (0, 5), (-2, 2), (1, 6), (1, 7), (0, 6), (-3, 3)],
        *[(1, 10), (0, 10), (0, 15), (0, 20), (0, 25), (0, 30), (0, 40), (0, 50), (0, 100)],
    ]
]
"""Narrowest first."""
FIVE_POINTS, PERCENT = Scale(1, 5), Scale(0, 100)
CODES = (-999, -99, -9, -8, -3, -2, -1, 9, 77, 88, 97, 98, 99, 997, 998, 999, 9997, 9998, 9999)
"""What survey tools write for no answer."""
MANY = 50
"""So many answers would reach the ends of their scale."""
LETTER = re.compile(r"^\(?[a-g][.)、:] ?")
SENSES = {
    fold(label): value - (max(labels.values()) + 1) / 2
    for labels in reversed(LABELS)
    for label, value in labels.items()
}
"""How far above the middle of its scale each usual label stands."""


@dataclass(frozen=True)
class Candidate:
    """A column that may be an item."""

    heading: str
    values: Floats
    """(n,) NaN for no answer."""
    labels: dict[str, float]
    missing: tuple[float | str, ...]
    scale: Scale
    falling: bool
    """Whether its words show that a higher number is worse: "1 - Strongly agree"."""

    @property
    def answered(self) -> Floats:
        return self.values[~np.isnan(self.values)]


def label_order(rows: pd.DataFrame) -> list[dict[str, int]]:
    """The sets of labels, by how much of the whole form they explain: a column may lack a step by chance."""
    words = pd.concat([_word_counts(rows[heading]) for heading in rows.columns]).groupby(level=0).sum()

    def merit(labels: dict[str, int]) -> tuple[int, bool]:
        seen = {label: value for label, value in labels.items() if fold(label) in words.index}
        explained = int(words[[fold(label) for label in seen]].sum())
        distinct = len(set(seen.values())) == len(seen)  # "Agree" and "Somewhat agree" are two steps
        middle = (max(labels.values()) + 1) / 2
        skips_middle = explained >= MANY and middle.is_integer() and middle not in seen.values()
        return explained, distinct and not skips_middle

    return sorted(LABELS, key=merit, reverse=True)


def candidate(heading: str, cells: "pd.Series[str]", order: list[dict[str, int]]) -> Candidate | None:
    """The column as answers, if nine in ten of its filled cells are on a usual scale."""
    codes, texts = pd.factorize(cells.fillna(""))
    if len(texts) > 5000:
        return None
    words = _word_counts(cells)
    usual = max(order, key=lambda labels: int(words.reindex([fold(label) for label in labels]).sum()))
    labels = _labels(texts, usual)
    no_opinion = tuple(tidy(text) for text in texts if fold(text) in NO_OPINION)
    reader = AnswerReader(labels, no_opinion)
    values = np.array([reader.read(text, PERCENT) for text in texts], dtype=float)[codes]
    if not np.isfinite(values).any() or np.isinf(values).sum() > 0.1 * np.count_nonzero(~np.isnan(values)):
        return None
    missing = _codes(values[np.isfinite(values)])
    values[np.isinf(values) | np.isin(values, missing)] = np.nan
    scale = Scale(1, max(usual.values())) if labels else scale_of(values[~np.isnan(values)])
    if not scale:
        return None
    return Candidate(heading, values, labels, (*missing, *no_opinion), scale, _is_falling(texts, scale))


def _is_falling(texts: Iterable[str], scale: Scale) -> bool:
    agreement = 0.0
    for value, label in (number_and_label(fold(text)) for text in texts):
        if label in SENSES and scale.low <= value <= scale.high:
            agreement += SENSES[label] * (value - (scale.low + scale.high) / 2)
    return agreement < 0


def scale_of(values: Floats) -> Scale | None:
    """The narrowest usual scale that holds all but a few slips. A short scale takes many answers to show."""
    for scale in USUAL_SCALES:
        if scale.high < 5 and scale.low >= 0 and len(values) < MANY:
            continue
        outside = (values < scale.low) | (values > scale.high)
        next_step = outside & (values >= scale.low - 1) & (values <= scale.high + 1)
        # A rare answer next to the scale's end is more likely part of the scale than a slip.
        if len(values) and outside.mean() <= 0.01 and not (next_step.any() and scale.high < 5):
            return scale
    return None


def expert_scale(scores: Floats) -> Scale:
    """The first usual scale that holds most of these distinct scores."""
    usual = [Scale(0, 1), Scale(1, 4), FIVE_POINTS, Scale(0, 5), Scale(0, 10), Scale(0, 20)]
    for scale in usual:
        enough = len(scores) >= (20 if scale.high == 4 else 1)
        if enough and np.mean((scores >= scale.low) & (scores <= scale.high)) > 0.98:
            return scale
    return PERCENT


def _word_counts(cells: "pd.Series[str]") -> "pd.Series[int]":
    counts = cells.value_counts().head(50)
    return counts.groupby([LETTER.sub("", fold(str(text))) for text in counts.index]).sum()


def _labels(texts: Iterable[str], usual: dict[str, int]) -> dict[str, float]:
    """The labels as the column spells them, and the usual ones for steps that nobody chose."""
    values = {fold(label): value for label, value in usual.items()}
    labels = {tidy(text): values[word] for text in texts if (word := LETTER.sub("", fold(text))) in values}
    for label, value in usual.items():
        if labels and value not in labels.values():
            labels[label] = value
    return dict(labels)


def _codes(values: Floats) -> list[float]:
    """The usual codes for no answer that stand apart from the other answers."""
    rest = values[~np.isin(values, CODES)]
    if not len(rest):
        return []
    symmetric = (rest == 0).any() and rest.max() <= 3 and (values == -1).any()
    low = -max(rest.max(), 2) if symmetric else min(rest.min(), 0)
    high = (
        7 if rest.max() <= 5 or (rest.max() <= 7 and len(rest) >= MANY) else 20 if rest.max() <= 20 else 100
    )
    return [code for code in CODES if not low <= code <= high and (values == code).any()]
