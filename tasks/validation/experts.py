"""The expert file. The networks learn from it, so a score that cannot be right is a refusal."""

import numpy as np

from expectations.suite import failures
from scheme.settings import ExpertForm
from scheme.validated import ExpertScores, Roster, Validated
from store.reading.raw_table import RawTable
from tasks.validation.cells import AnswerReader
from tasks.validation.ledger import MOST_INVALID, Ledger, check_widths
from tasks.validation.scores import check_percentages, read_rows


def judge_experts(raw: RawTable, form: ExpertForm, roster: Roster) -> Validated[ExpertScores]:
    raw, link, scores = read_rows(raw, roster, {"score": form.scale}, AnswerReader({}, ()))
    ledger = Ledger(raw)
    suite = link.rules() | scores.rules("scores")
    failed = failures(suite)

    check_widths(ledger, fatal=True)
    ledger.set_aside(scores.blank(), "blank", "there is no score")
    scored = ledger.open.copy()
    link.enter(ledger, failed, scored)
    ledger.limit("invalid", MOST_INVALID, "So many point to a wrong column or file, not to slips.")
    off_scale = scores.off_scale(form.scale, failed).get("score", np.zeros_like(scored)) & scored
    ledger.check(suite[repr(form.scale)].description, off_scale)
    remedy = "Correct it, or change scale under [expert] in scheme.toml."
    ledger.report(off_scale, f"a score is not on the scale of {form.scale}", remedy, "score")
    check_percentages(ledger, scores)
    ledger.settle()

    at, unit = link.expand(ledger.open)
    score = form.scale.share(scores.values(at)[:, 0])
    if len(score) and form.scale.high >= 20 and score.max() <= 0.1:
        ledger.report(ledger.open, f"every score is in the lowest tenth of {form.scale}", remedy, "score")
    return ledger.close(ExpertScores(ledger.files, raw.file[at], raw.row[at], unit, score), link.identify)
