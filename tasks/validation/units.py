"""Ties a file's rows to the roster's units."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from expectations import rules
from expectations.suite import Rule
from scheme.arrays import Bools, Ints
from scheme.validated import Roster
from store.reading.raw_table import RawTable
from tasks.validation.cells import NOT_A_NUMBER, number
from tasks.validation.ids import respelt
from tasks.validation.ledger import Ledger

KEY = "\n"
"""Joins a class and a teacher. No tidied id holds it."""


class Link:
    """Each row's class and teacher, looked up once per distinct pair."""

    def __init__(self, raw: RawTable, roster: Roster) -> None:
        self.units = roster.units
        self.known_classes: list[str] = self.units["class_id"].tolist()
        known_teachers: list[str] = self.units["teacher_id"].tolist()
        self.known_units = [KEY.join(unit) for unit in zip(self.known_classes, known_teachers, strict=True)]

        classes, teachers = raw.columns["class_id"], raw.columns.get("teacher_id")
        self.pair = classes.codes.astype(np.int64)
        """(n,) positions in `classes` and `keys`."""
        self.classes = respelt(classes.distinct, self.known_classes)
        self.keys: list[str | None] = [None] * len(self.classes)
        """The unit that each pair names, if it names a teacher."""
        if teachers:
            names = respelt(teachers.distinct, known_teachers)
            self.pair, pairs = pd.factorize(self.pair * len(names) + teachers.codes)
            self.classes = [self.classes[at] for at in pairs // len(names)]
            self.keys = [
                class_id + KEY + names[at] if names[at] else None
                for class_id, at in zip(self.classes, pairs % len(names), strict=True)
            ]
        self.first, self.size = self._spans()

    def _spans(self) -> tuple[Ints, Ints]:
        """Each pair's first unit and number of units. The roster is sorted, so a class's units adjoin."""
        spans = {key: (unit, 1) for unit, key in enumerate(self.known_units)}
        for unit, class_id in enumerate(self.known_classes):
            first, size = spans.get(class_id, (unit, 0))
            spans[class_id] = (first, size + 1)
        found = [
            spans.get(key or class_id) or (spans.get(class_id, (-1, 0))[0], 0)
            for class_id, key in zip(self.classes, self.keys, strict=True)
        ]
        firsts, sizes = np.array(found, dtype=np.int64).reshape(-1, 2).T
        return firsts, sizes

    @property
    def known(self) -> Bools:
        """(n,) rows whose class is in the roster."""
        return self.first[self.pair] >= 0

    def rules(self) -> dict[str, Rule]:
        classes = dict.fromkeys(self.known_classes)
        found = {"class_id": rules.among("each class is in the classes file", self.classes, classes)}
        if any(self.keys):
            found["teacher_id"] = rules.among("each teacher teaches that class", self.keys, self.known_units)
        return found

    def enter(
        self, ledger: Ledger, failed: Mapping[str, Bools], among: Bools, *, fatal: bool = False
    ) -> None:
        """Set aside, or refuse, those of the rows `among` that broke this link's rules."""
        described = self.rules()
        strange = ledger.check(described["class_id"].description, failed["class_id"][self.pair] & among)
        unnamed = strange & ledger.raw.columns["class_id"].empty
        mangled = strange & self._mangled()
        remedy = "Fill it in on every row, also where it is the same as above."
        ledger.invalid(unnamed, "class_id is blank", remedy, fatal=fatal)
        remedy = (
            "A spreadsheet took the ids for numbers. Format the column as text in both files and retype it."
        )
        cause = "class_id differs from one in the classes file only as numbers do, such as in leading zeros"
        ledger.invalid(mangled, cause, remedy, "class_id", fatal=True)
        remedy = "Correct the id, or add the class to the classes file."
        if any(ledger.raw.sources[at].named_class for at in np.unique(ledger.raw.file[strange])):
            remedy += " A file without a class_id column is taken to be named after its class."
        cause = "class_id is not in the classes file"
        ledger.invalid(strange & ~unnamed & ~mangled, cause, remedy, "class_id", fatal=fatal)
        if "teacher_id" in failed:
            wrong = failed["teacher_id"][self.pair] & among & ~strange
            ledger.invalid(
                ledger.check(described["teacher_id"].description, wrong),
                "teacher_id is not a teacher of that class",
                "Correct the id (look for lost leading zeros), or add the teacher to the classes file.",
                "teacher_id",
                fatal=fatal,
            )

    def _mangled(self) -> Bools:
        """(n,) rows for `7` where `007` has none: setting them aside would lose a whole class."""
        unmet = {number(name.casefold()) for name in set(self.known_classes).difference(self.classes)}
        unmet.discard(NOT_A_NUMBER)
        return np.array([number(name.casefold()) in unmet for name in self.classes], dtype=bool)[self.pair]

    def expand(self, rows: Bools) -> tuple[Ints, Ints]:
        """These rows' positions, once for each teacher that they count for, and those units."""
        at = np.flatnonzero(rows)
        first, size = self.first[self.pair[at]], self.size[self.pair[at]]
        if (size == 1).all():
            return at, first
        offset = np.arange(size.sum()) - np.repeat(size.cumsum() - size, size)
        return np.repeat(at, size), np.repeat(first, size) + offset

    def identify(self, rows: Ints, unit: Ints) -> pd.DataFrame:
        """The rows' ids as the roster has them, else null: a misplaced cell may be a rater's id."""
        first, size = self.first[self.pair[rows]], self.size[self.pair[rows]]
        unit = np.where((unit < 0) & (size == 1), first, unit)
        return pd.DataFrame(
            {
                "class_id": self.units["class_id"].array.take(first, allow_fill=True),
                "teacher_id": self.units["teacher_id"].array.take(unit, allow_fill=True),
            }
        )
