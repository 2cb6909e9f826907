"""The classes file. Every fault in who taught what is a refusal."""

import numpy as np
import pandas as pd

from expectations import rules
from expectations.suite import failures
from scheme import tables
from scheme.validated import Roster, Validated
from store.reading.raw_table import RawTable
from tasks.validation.cells import head_count
from tasks.validation.ids import as_id
from tasks.validation.ledger import Ledger, check_cells
from tasks.validation.units import KEY


def judge_classes(raw: RawTable) -> Validated[Roster]:
    ledger = Ledger(raw)
    if not len(raw):
        ledger.refuse("it lists no classes", "Add one row for each class and teacher.")
        ledger.settle()
    units = _texts(raw)
    named = (units[tables.UNIT] != "").all(axis="columns")
    keys = (units["class_id"] + KEY + units["teacher_id"]).where(named)
    suite = {
        "ids": rules.filled("each row has a class and a teacher", [*units["class_id"], *units["teacher_id"]]),
        "units": rules.unique("each class and teacher is listed once", keys.tolist()),
    }
    if enrolled := raw.columns.get("enrolled"):
        counts = np.array([head_count(text) for text in enrolled.distinct])
        suite["enrolled"] = rules.head_counts("enrolled", counts)
    failed = failures(suite)

    check_cells(ledger, fatal=True)
    blank = failed["ids"].reshape(2, -1)
    ledger.check(suite["ids"].description, blank[0] | blank[1])
    remedy = "Fill it in on every row, also where it is the same as above, or delete the row."
    ledger.report(blank[0], "class_id is blank", remedy, "teacher_id")
    ledger.report(blank[1] & ~blank[0], "teacher_id is blank", remedy, "class_id")
    twice = ledger.check(suite["units"].description, failed["units"])
    remedy = "Keep one row for each class and teacher. Sections of one course need ids of their own."
    ledger.report(twice, "a class is listed twice with the same teacher", remedy, "class_id")
    if enrolled:
        unusable = ledger.check(suite["enrolled"].description, failed["enrolled"][enrolled.codes])
        remedy = "Give a whole number. Until then the class has no response rate."
        ledger.report(unusable, "enrolled is not a number of people", remedy, "enrolled", fatal=False)
        units["enrolled"] = np.where(unusable, np.nan, counts[enrolled.codes])
    _check_teachers(ledger, units)
    return ledger.close(_roster(units))


def _check_teachers(ledger: Ledger, units: pd.DataFrame) -> None:
    """Warn where one id may stand for two people."""
    several = ledger.raw.columns["teacher_id"].matches(r".+[;；、|&].+|\S*\d ?[,，/+] ?\S*\d")
    remedy = "If it does, give each teacher of the class a row."
    ledger.report(several, "teacher_id seems to name several teachers", remedy, "teacher_id", fatal=False)
    if "teacher_name" in units:
        names = units.groupby("teacher_id")["teacher_name"].transform("nunique")
        shared = ((names > 1) & (units["teacher_id"] != "")).to_numpy()
        remedy = "If they are two people, give each an id. A spreadsheet may have dropped leading zeros."
        ledger.report(shared, "one teacher_id has several names", remedy, "teacher_name", fatal=False)


def implied_roster(raw: RawTable) -> Roster:
    """A roster of whatever classes a table names, for checking the rest of it when `classes` is refused."""
    units = _texts(raw).reindex(columns=tables.UNIT, fill_value="")
    return _roster(units[units["class_id"] != ""].drop_duplicates().replace("", "?"))


def _texts(raw: RawTable) -> pd.DataFrame:
    columns = {}
    for name in tables.ROSTER.names:
        if (column := raw.columns.get(name)) and name != "enrolled":
            texts = [as_id(text) if name in tables.UNIT else text or None for text in column.distinct]
            columns[name] = pd.array(texts, dtype="str").take(column.codes.astype(np.int64))
    return pd.DataFrame(columns)


def _roster(units: pd.DataFrame) -> Roster:
    return Roster(tables.conform(units.sort_values(tables.UNIT), tables.ROSTER))
