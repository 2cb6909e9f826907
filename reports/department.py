"""A department's page, for its head: its own classes, and of the others only the university's means."""

from reports import charts
from reports.handout import Handout
from reports.profile import Profile
from reports.rendering import render
from reports.rows import records
from reports.span import Span
from reports.tallies import grade_counts, tally


def department_page(handout: Handout, department: str) -> str:
    summary = handout.summary
    classes = handout.classes[handout.classes["department"] == department]
    terms = tally(handout.scores[handout.scores["department"] == department], "term")
    university = [handout.score_means.university.get(term["name"]) for term in terms]
    ends = [*classes["score_low"].dropna(), *classes["score_high"].dropna()]
    return render(
        "department.html",
        summary=summary,
        edges=summary.scheme.bands.bounds[1:],
        department=department,
        grades=grade_counts(classes["grade"], summary.scheme.bands),
        indicators=_profile(handout, department),
        terms=[term | {"university": mean} for term, mean in zip(terms, university, strict=True)],
        trend=charts.trend([term["name"] for term in terms], [term["mean"] for term in terms], university),
        classes=records(classes.sort_values(["teacher_name", "teacher_id", "class_id"])),
        span=Span.around([*ends, *summary.scheme.bands.bounds[1:], 1]),
    )


def _profile(handout: Handout, department: str) -> Profile:
    rows = [
        (channel, indicator, None)
        for channel, form in handout.summary.scheme.channels.items()
        for indicator in dict.fromkeys(form.item_indicators)
    ]
    return Profile.of(rows, department, handout.indicator_means)
