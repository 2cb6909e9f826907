"""Ties a file's rows to the roster's units."""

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


def _as_numbers(key: str) -> tuple[float | str, ...]:
    """A class, or a class and teacher, as a spreadsheet would take them."""
    numbers = [(number(name.casefold()), name) for name in key.split(KEY)]
    return tuple(name if value == NOT_A_NUMBER else value for value, name in numbers)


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

    @property
    def rule(self) -> Rule:
        return rules.in_roster(self.size)

    def enter(self, ledger: Ledger, failed: Bools, among: Bools, *, fatal: bool = False) -> None:
        """Set aside, or refuse, those of the rows `among` whose pair failed `rule`."""
        strange = ledger.check(self.rule.description, failed[self.pair] & among)
        if not strange.any():
            return
        blame = {"class_id": ~self.known, "teacher_id": self.known}
        mangled = strange & self._mangled(failed, among)
        cause = "an id differs from one in the classes file only as a number would, such as in leading zeros"
        remedy = "A spreadsheet took the ids for numbers. Make the column text in both files and retype it."
        ledger.invalid(mangled, cause, remedy, blame, fatal=True)

        unnamed = strange & ledger.raw.columns["class_id"].empty
        remedy = "Fill it in on every row, also where it is the same as above."
        ledger.invalid(unnamed, "class_id is blank", remedy, fatal=fatal)

        strange &= ~mangled & ~unnamed
        remedy = "Correct the id, or add the class to the classes file."
        if ledger.raw.named_class[strange].any():
            remedy += " A file without a class_id column is taken to be named after its class."
        cause = "class_id is not in the classes file"
        ledger.invalid(strange & ~self.known, cause, remedy, blame, fatal=fatal)
        remedy = "Correct the id, or add the teacher to the classes file."
        cause = "teacher_id is not a teacher of that class"
        ledger.invalid(strange & self.known, cause, remedy, blame, fatal=fatal)

    def _mangled(self, failed: Bools, among: Bools) -> Bools:
        """(n,) rows for `7` where `007` has none: setting them aside would lose a whole class."""
        unmet = np.ones(len(self.units), dtype=bool)
        unmet[self.expand(among)[1]] = False
        units = [_as_numbers(self.known_units[unit]) for unit in np.flatnonzero(unmet)]
        lost = {*units, *(unit[:1] for unit in units)}
        mangled = np.zeros_like(failed)
        for pair in np.flatnonzero(failed):
            mangled[pair] = _as_numbers(self.keys[pair] or self.classes[pair]) in lost
        return mangled[self.pair]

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
