"""A teacher's page: their own classes, and no other teacher's name or figure."""

from collections import defaultdict
from typing import NamedTuple

from reports.explanation import Explanation
from reports.handout import Handout
from reports.profile import Profile
from reports.rendering import render
from reports.rows import by_unit, tuples
from reports.span import Span
from scheme.scales import Scale


class Question(NamedTuple):
    item: str
    heading: str | None
    """As the survey's export names it: often the question itself."""
    reversed: bool
    answers: int
    mean: float
    distribution: list[int] | None


class Term(NamedTuple):
    name: str
    scored: int
    mean: float | None


class TeacherPages:
    """The tables are split by teacher once, since there are thousands of pages."""

    def __init__(self, handout: Handout) -> None:
        self._handout = handout
        self._items = by_unit(handout.items, ["channel", "item", "answers", "mean", "distribution"])
        self._indicators = by_unit(handout.indicators, ["channel", "indicator", "value"])
        self._units: defaultdict[str, list[Explanation]] = defaultdict(list)
        for unit in handout.explanations:
            self._units[unit.teacher_id].append(unit)
        self._terms: defaultdict[str, list[Term]] = defaultdict(list)
        terms = handout.scores.groupby(["teacher_id", "term"], sort=False)["score"].agg(["count", "mean"])
        for teacher, *term in tuples(terms.reset_index(), ["teacher_id", "term", "count", "mean"]):
            self._terms[teacher].append(Term(*term))

    def page(self, teacher: str) -> str:
        summary, units, terms = self._handout.summary, self._units[teacher], self._terms[teacher]
        ends = [end for unit in units for end in (unit.score_low, unit.score_high)]
        return render(
            "teacher.html",
            summary=summary,
            edges=summary.scheme.bands.bounds[1:],
            teacher=teacher,
            name=next((unit.teacher_name for unit in units if unit.teacher_name), None),
            departments=sorted({unit.department for unit in units if unit.department}),
            classes=[(unit, self._profile(unit), self._questions(unit)) for unit in units],
            terms=terms,
            span=Span.around([*ends, *(term.mean for term in terms), *summary.scheme.bands.bounds[1:], 1]),
        )

    def _profile(self, unit: Explanation) -> Profile:
        rows = self._indicators[unit.class_id, unit.teacher_id]
        return Profile.of(rows, unit.department, self._handout.indicator_means)

    def _questions(self, unit: Explanation) -> dict[tuple[str, Scale], list[Question]]:
        """By channel and scale: one table each."""
        tables: dict[tuple[str, Scale], list[Question]] = {}
        for channel, item, *figures in self._items[unit.class_id, unit.teacher_id]:
            form = self._handout.summary.scheme.channels[channel]
            question = Question(item, form.columns.get(item), item in form.reversed, *figures)
            tables.setdefault((channel, form.scales.get(item, form.scale)), []).append(question)
        return tables
