"""Guesses a questionnaire from its answers: the items, their scales and which are reversed."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scheme.scales import Scale
from store.text import fold
from teachgrade.drafting.answers import FIVE_POINTS, MANY, Candidate, candidate, label_order, scale_of
from teachgrade.drafting.vocabulary import NOT_A_QUESTION

RELATED = 0.3
"""A column that stands out from the others is an item only if it correlates this much with them."""


@dataclass(frozen=True)
class Form:
    """A guessed questionnaire. Items are named by their headings."""

    items: tuple[str, ...]
    scale: Scale
    scales: dict[str, Scale]
    reversed: dict[str, str]
    """With the evidence for each."""
    labels: dict[str, float]
    missing: tuple[float | str, ...]


def guess_form(rows: pd.DataFrame) -> Form | None:
    """`rows` has no id columns. None if no column holds answers."""
    rows = rows[[heading for heading in rows.columns if not NOT_A_QUESTION.fullmatch(fold(heading))]]
    if rows.empty:
        return None
    order = label_order(rows)
    columns = [candidate(heading, rows[heading], order) for heading in rows.columns]
    if not (found := [column for column in columns if column and _is_rating(column)]):
        return None
    items = _agreeing_labels(_belonging(found))
    scale, scales = _scales(items)
    answerable = [scale, *scales.values()]
    codes = dict.fromkeys(code for item in items for code in item.missing)
    labels = {fold(label): (label, value) for item in items for label, value in item.labels.items()}
    return Form(
        items=tuple(item.heading for item in items),
        scale=scale,
        scales=scales,
        reversed=_reversed(items),
        labels=dict(sorted(labels.values(), key=lambda pair: pair[1])),
        missing=tuple(
            code for code in codes if isinstance(code, str) or not any(a <= code <= b for a, b in answerable)
        ),
    )


def _is_rating(column: Candidate) -> bool:
    """Not a tick box, a choice of two or a row number."""
    values = column.answered
    distinct = set(values.tolist())
    numbering = len(values) > 5 and bool((np.diff(values) == 1).all())
    two_valued = distinct <= {0, 1} or (distinct <= {1, 2} and len(values) >= MANY)
    return bool(column.labels) or not (numbering or two_valued)


def _length(scale: Scale) -> int:
    """Scales of about the same length may be one scale, of which some items miss an end."""
    return int(np.searchsorted([7, 10], scale.high))


def _family(heading: str) -> str | None:
    """What `Q1`, `Q2` and `Q3_1` have in common."""
    match = re.match(r"([^\d ]{0,8})\d", fold(heading))
    return match[1] if match else None


def _standardized(items: list[Candidate]) -> pd.DataFrame:
    frame = pd.DataFrame({item.heading: item.values for item in items})
    return (frame - frame.mean()) / frame.std()


def _correlation(one: "pd.Series[float]", other: "pd.Series[float]") -> float:
    """Zero where too few rows have both for it to be told from chance."""
    both = int((one.notna() & other.notna()).sum())
    with np.errstate(all="ignore"):
        value = float(one.corr(other)) if both >= 10 else 0.0
    return value if abs(value) * both**0.5 > 3 else 0.0


def _belonging(columns: list[Candidate]) -> list[Candidate]:
    """Without background questions: those that are named or scaled unlike the rest, and unrelated to them."""
    family, members = Counter(_family(column.heading) for column in columns).most_common(1)[0]
    if family is not None and members >= max(3, 2 * len(columns) / 3):
        core = [column for column in columns if _family(column.heading) == family]
    else:
        length = Counter(_length(column.scale) for column in columns).most_common(1)[0][0]
        core = [column for column in columns if _length(column.scale) == length]
    standardized, headings = _standardized(columns), [column.heading for column in core]
    overall = standardized[headings].mean(axis="columns")
    return [
        column
        for column in columns
        if column.heading in headings
        or (len(column.answered) < MANY and column.scale.high <= 10)
        or abs(_correlation(standardized[column.heading], overall)) >= RELATED
    ]


def _agreeing_labels(columns: list[Candidate]) -> list[Candidate]:
    """A form has one value for each label, so a column that needs another is left out."""
    values: dict[str, float] = {}
    agreeing = []
    for column in columns:
        own = {fold(label): value for label, value in column.labels.items()}
        if all(values.get(label, value) == value for label, value in own.items()):
            values |= own
            agreeing.append(column)
    return agreeing


def _scales(items: list[Candidate]) -> tuple[Scale, dict[str, Scale]]:
    """The scale of most items, and the items on another."""
    # On a form of points each item has a top of its own.
    scales = {item.heading: item.scale for item in items if item.labels or item.scale.high > 10}
    numeric = [item for item in items if item.heading not in scales]
    usual = Counter(_length(item.scale) for item in numeric).most_common(1)[0][0] if numeric else 0
    groups: dict[int, list[Candidate]] = {}
    for item in numeric:
        falls_short = _length(item.scale) < usual and len(item.answered) < MANY
        groups.setdefault(usual if falls_short else _length(item.scale), []).append(item)
    for group in groups.values():
        shared = scale_of(np.concatenate([item.answered for item in group])) or FIVE_POINTS
        for item in group:
            outside = np.mean((item.answered < shared.low) | (item.answered > shared.high))
            scales[item.heading] = item.scale if outside > 0.01 and len(item.answered) >= MANY else shared
    scale = Counter(scales.values()).most_common(1)[0][0]
    return scale, {heading: own for heading, own in scales.items() if own != scale}


def _reversed(items: list[Candidate]) -> dict[str, str]:
    """Where 1 is best, it is the item that goes against the others that is the right way up."""
    falling = {item.heading: "its words fall as its numbers rise" for item in items if item.falling}
    turned = _standardized(items) * [-1 if item.falling else 1 for item in items]
    contrary = {name: f"correlation {value:.2f} with the others" for name, value in _contrary(turned).items()}
    evidence = falling | contrary
    return {name: evidence[name] for name in turned.columns if (name in falling) != (name in contrary)}


def _contrary(frame: pd.DataFrame) -> dict[str, float]:
    """The items that fall as most others rise. Of two items, neither can be blamed."""
    if len(frame.columns) < 3:
        return {}
    _, axes = np.linalg.eigh(frame.corr().fillna(0))
    signs = np.sign(axes[:, -1])  # the first principal component splits the items into two camps
    aligned = frame * (signs if signs.sum() >= 0 else -signs)
    total, count = aligned.sum(axis="columns"), aligned.count(axis="columns")
    found = {}
    for heading, own in aligned.items():
        others = (total - own) / (count - 1).where(count > 1)
        if (correlation := _correlation(frame[heading], others)) < -0.1:
            found[str(heading)] = correlation
    return found
