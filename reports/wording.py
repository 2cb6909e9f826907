"""The words and number formats that the terminal, the pages and the workbook share."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from reports.cautions import LOW_RESPONSE, NEAR, THIN
from reports.comparison import FEWEST_TEACHERS
from reports.disclosure import FEWEST_RATERS
from reports.explanation import Explanation, Lever
from scheme.channels import CHANNELS
from scheme.grades import rounded
from scheme.summary import Summary

CAVEAT = "A grade informs a person's decision and does not replace it."
NOTHING = "–"
STATUSES = {"graded": "Graded", "too_few_answers": "Too few answers", "no_answers": "No answers"}
NETWORK = "The score is the networks' estimate, from the questionnaires, of what an expert would give."
INTERVALS = {
    "network": "An expert's own score would fall in this interval nine times in ten.",
    "weights": "The interval allows for the chance of who happened to answer, and for nothing else: "
    "with other raters like these, the score would fall in it about nine times in ten.",
}
CAUTIONS = (
    f"Near a boundary is within {NEAR} of a grade's bound; thinly rated is under {THIN} answers from "
    f"students, colleagues and supervisors together; a low response rate is under {LOW_RESPONSE:.0%}."
)
ANONYMITY = (
    f"To keep people anonymous, a question is shown only with {FEWEST_RATERS} or more answers, and a "
    f"comparison only with {FEWEST_TEACHERS} or more other teachers. The university's means leave out any "
    "group too small for that."
)
REASONS = {
    "careless": "careless or inconsistent",
    "invalid": "invalid",
    "duplicate": "repeated by the same rater",
    "blank": "blank",
}


@lru_cache(maxsize=2048)
def score(value: float | None) -> str:
    """Rounded as published scores are, so that a mean reads the same on a page and in the workbook."""
    return NOTHING if value is None else f"{rounded(np.asarray(value)):.3f}"


def interval(low: float | None, high: float | None) -> str:
    return NOTHING if low is None else f"{score(low)}–{score(high)}"


def rating(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.2f}"


def signed(value: float) -> str:
    return f"{value:+.3f}" if value else "0.000"


def percent(value: float | None) -> str:
    """Never rounded to none or to all."""
    if value is None:
        return NOTHING
    return "under 1%" if 0 < value < 0.01 else "over 99%" if 0.99 < value < 1 else f"{value:.0%}"


def label(name: str) -> str:
    """An item's or indicator's name as words."""
    return name.replace("_", " ")


def channel_title(name: str) -> str:
    return CHANNELS[name].title


def channel_list(names: Iterable[str]) -> str:
    """For the middle of a sentence."""
    return _joined([channel_title(name).lower() for name in names], "and")


def department(name: str) -> str:
    return f"Department {name}" if name.isdecimal() else name


def gain(lever: Lever) -> str:
    return "" if lever.gain is None else f" ({signed(lever.gain)})"


def method(summary: Summary) -> str:
    return " ".join([*[NETWORK] * (summary.method == "network"), summary.reason, *summary.notes])


def grade_bounds(summary: Summary) -> str:
    bands = summary.scheme.bands
    bounds = [f"{name} from {bound:g}" for name, bound in zip(bands.names, bands.bounds, strict=True)]
    return f"{', '.join(reversed(bounds))}."


def verdict(unit: Explanation, summary: Summary) -> list[str]:
    """What the grade is worth, or why there is none."""
    sentences = []
    if unit.override_reason is not None:
        own = f"score is {score(unit.score)}, which is {unit.model_grade}"
        sentences += [
            f"A person set the grade to {unit.grade}. The reason given: {unit.override_reason}",
            f"The model's own {own}." if unit.score is not None else "The model itself gave no score.",
        ]
    if unit.score is None:
        return [*sentences, _why_no_score(unit, summary)]
    sentences.append(INTERVALS[unit.method])
    if unit.grade_probability is not None:
        chance = min(max(unit.grade_probability, 0.001), 0.999)  # nothing here is certain
        sentences[-1] += f" The chance of {unit.grade} is {percent(chance)}."
    return sentences


def _why_no_score(unit: Explanation, summary: Summary) -> str:
    if unit.status == "no_answers":
        return "There is no score because no valid answers were received for this class."
    needs = [
        f"{form.min_answers} or more of the {channel_title(name).lower()}"
        for name, form in summary.scheme.channels.items()
        if CHANNELS[name].decisive
    ]
    need = _joined(needs, "or") or "ratings by students, colleagues or supervisors"
    return f"There is no score because too few people answered. A score needs, on one question, {need}."


def pooling(unit: Explanation) -> str:
    """Why some parts have no detail; empty if all have."""
    for part in unit.parts:
        if part.channels and not part.indicators:
            return (
                f"One sum stands for {channel_list(part.channels)}, "
                f"so that no figure comes from fewer than {FEWEST_RATERS} people."
            )
    return ""


def evidence(unit: Explanation) -> list[str]:
    """Who answered, what is missing, and what was done to the answers."""
    sentences = []
    if unit.response_rate is not None:
        sentences.append(f"Response rate: {percent(unit.response_rate)} of the students enrolled.")
    if unit.missing_channels:
        sentences.append(
            f"Missing, or too few to use: {channel_list(unit.missing_channels)}. "
            "What is missing does not count as zero: the score rests on the rest."
        )
    for channel, items in unit.missing_items.items():
        sentences.append(
            f"In {channel_title(channel).lower()}, too few answered {_joined([*map(label, items)], 'and')}, "
            "so the other questions stand in."
        )
    left_out = "; ".join(
        f"{each.answers:,} {REASONS[each.reason]} in {channel_title(each.channel).lower()}"
        for each in unit.set_aside
    )
    sentences.append(f"Answers set aside: {left_out}." if left_out else "No answer was set aside.")
    return sentences if unit.score is None else [*sentences, _leniency(unit.leniency)]


def _leniency(change: float | None) -> str:
    if change is None:
        return "No allowance was made for harsh or lenient raters this term."
    effect = f"{'raised' if change > 0 else 'lowered'} the score by {abs(change):.3f}"
    return f"Allowing for harsh and lenient raters {effect if change else 'left the score as it was'}."


def _joined(words: list[str], last: str) -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
