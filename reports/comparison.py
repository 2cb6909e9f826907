"""Means of departments and of the university, from which no one teacher's figure can be worked out.

Every page gets the same figure for a group, so comparing two pages tells nothing new. The university's
mean is made only of groups that are safe themselves, so subtracting departments from it leaves a safe group.
"""

from dataclasses import dataclass

import pandas as pd

from reports.rows import tuples

FEWEST_TEACHERS = 5
"""In a group, beside those whose figures the reader knows already."""
THE_REST = ""
"""The group of all classes whose department is too small or not given. No department has an empty name."""


@dataclass(frozen=True)
class Comparison:
    """Only the means that may be shown."""

    departments: dict[tuple[str, str], float]
    """By measure and department."""
    university: dict[str, float]
    """By measure."""


def compare(values: pd.DataFrame) -> Comparison:
    """`values` has a `value` for each `measure` of each unit, and the unit's `department`."""
    values = values[["measure", "class_id", "teacher_id", "department", "value"]].dropna(subset="value")
    values = values.assign(group=values["department"].fillna(THE_REST))
    large = _in_safe_group(values) & (values["group"] != THE_REST)
    values = values.assign(group=values["group"].where(large, THE_REST))
    departments = values[large].groupby(["measure", "group"], as_index=False)[["value"]].mean()
    university = values[_in_safe_group(values)].groupby("measure", as_index=False)[["value"]].mean()
    return Comparison(
        {(measure, group): mean for measure, group, mean in tuples(departments, list(departments.columns))},
        dict(tuples(university, ["measure", "value"])),
    )


def _in_safe_group(values: pd.DataFrame) -> "pd.Series[bool]":
    """Whether each row's group hides its teachers from every reader, and is not mostly one teacher's."""
    group = ["measure", "group"]

    def most(counts: "pd.Series[int]") -> "pd.Series[int]":
        return counts.groupby(level=group).max().reindex(teachers.index, fill_value=0)

    teachers = values.groupby(group)["teacher_id"].nunique()
    # Teachers know their own figures and, from the answers they share, their co-teachers'.
    readers = values[["measure", "class_id", "teacher_id"]].rename(columns={"teacher_id": "reader"})
    by_teacher = values.merge(readers).groupby([*group, "reader"])["teacher_id"].nunique()
    # The head of a small department knows its share of the rest.
    by_head = values[values["group"] == THE_REST].groupby([*group, "department"])["teacher_id"].nunique()
    unknown = teachers - most(by_teacher).clip(lower=most(by_head))
    dominated = 2 * most(values.groupby([*group, "teacher_id"]).size()) > values.groupby(group).size()
    safe = teachers.index[(unknown >= FEWEST_TEACHERS) & ~dominated]
    return pd.Series(pd.MultiIndex.from_frame(values[group]).isin(safe), values.index)
