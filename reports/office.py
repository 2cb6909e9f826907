"""`report.html`: the office's report on a revision."""

import html

import pandas as pd

from scheme.revision import Revision

HISTORY_COLUMNS = ("term", "department", "score", "grade")


def office_report(revision: Revision, history: pd.DataFrame) -> str:
    """`history` has `HISTORY_COLUMNS` of the earlier terms' published grades, oldest first."""
    return f"<!doctype html><title>{html.escape(revision.summary.term)}</title>{html.escape(revision.summary.reason)}"
