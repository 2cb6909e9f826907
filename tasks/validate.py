"""Validate: from text to typed values that are tied to the roster.

Each task raises an `InputError` with all of its file's problems, or accounts for every row it leaves out.
"""

from scheme.grades import Bands
from scheme.settings import ExpertForm, Questionnaire
from scheme.validated import Answers, ExpertScores, Overrides, Roster, Validated
from store.reading.raw_table import RawTable
from tasks.stage import stage
from tasks.validation.answers import judge_answers
from tasks.validation.classes import judge_classes
from tasks.validation.experts import judge_experts
from tasks.validation.overrides import judge_overrides


@stage("validate classes")
def validate_classes(raw: RawTable) -> Validated[Roster]:
    return judge_classes(raw)


@stage("validate {channel}")
def validate_answers(
    channel: str, raw: RawTable, form: Questionnaire, roster: Validated[Roster]
) -> Validated[Answers]:
    """Rater ids stop here: only their hashes go on."""
    return judge_answers(channel, raw, form, roster.value)


@stage("validate expert")
def validate_experts(raw: RawTable, form: ExpertForm, roster: Validated[Roster]) -> Validated[ExpertScores]:
    return judge_experts(raw, form, roster.value)


@stage("validate overrides")
def validate_overrides(raw: RawTable, bands: Bands, roster: Validated[Roster]) -> Validated[Overrides]:
    return judge_overrides(raw, bands, roster.value)
