"""The overrides file. A decision on appeal is never dropped, so every fault is a refusal."""

import numpy as np
import pandas as pd

from expectations import rules
from expectations.suite import failures
from scheme.grades import Bands
from scheme.validated import Overrides, Roster, Validated
from store.reading.raw_table import RawTable
from tasks.validation.ids import respelt
from tasks.validation.ledger import Ledger, check_cells
from tasks.validation.units import Link


def judge_overrides(raw: RawTable, bands: Bands, roster: Roster) -> Validated[Overrides]:
    ledger, link = Ledger(raw), Link(raw, roster)
    grade, reason = raw.columns["grade"], raw.columns["reason"]
    grades = respelt(grade.distinct, bands.names)
    at, unit = link.expand(ledger.open)
    suite = {
        "ids": link.rule,
        "grade": rules.known_grades(grades, bands),
        "reason": rules.filled("each override has a reason", reason.distinct),
        "unit": rules.unique("each class and teacher has one override at most", list(map(str, unit))),
    }
    failed = failures(suite)

    check_cells(ledger, fatal=True)
    link.enter(ledger, failed["ids"], ledger.open.copy(), fatal=True)
    unknown = ledger.check(suite["grade"].description, failed["grade"][grade.codes])
    remedy = f"Use one of: {', '.join(reversed(bands.names))}."
    ledger.report(unknown, "a grade is not one of the scheme's", remedy, "grade")
    unexplained = ledger.check(suite["reason"].description, failed["reason"][reason.codes])
    ledger.report(unexplained, "an override has no reason", "Say who decided it, and why.", "class_id")
    twice = ledger.check(suite["unit"].description, np.isin(np.arange(len(raw)), at[failed["unit"]]))
    remedy = "Keep the decision that stands. A row without teacher_id counts for each teacher of its class."
    ledger.report(twice, "a class and teacher have more than one override", remedy, "class_id")

    overrides = Overrides(
        ledger.files,
        raw.file[at],
        raw.row[at],
        unit,
        grade=pd.Series([grades[code] for code in grade.codes[at]], dtype="str"),
        reason=pd.Series([reason.text(row) for row in at], dtype="str"),
    )
    return ledger.close(overrides)
