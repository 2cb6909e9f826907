"""Puts the guesses about each kind of file together into a scheme."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from scheme.channels import CHANNELS
from scheme.errors import InputError, Problem
from scheme.terms import DEFAULT_SEASONS, TERM_NAME, in_order
from store.sources import KINDS, data_folders, entries, kind_of, resembled_kind, tables_in
from store.text import tidy
from store.workspace import Workspace
from tasks.validation.cells import AnswerReader
from teachgrade.drafting import roles
from teachgrade.drafting.answers import PERCENT, expert_scale
from teachgrade.drafting.blank import DEFAULTS
from teachgrade.drafting.forms import Form, guess_form
from teachgrade.drafting.samples import Sample, pooled, read_sample
from teachgrade.drafting.vocabulary import SEASONS
from teachgrade.drafting.writing import column_lines, comment, form_lines, guess, item_names, setting


@dataclass
class Draft:
    tables: list[list[str]] = field(default_factory=list)
    """The lines of each."""
    forms: dict[str, Form] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)

    @property
    def text(self) -> str:
        title = comment("Drafted from the files under data/. Compare each GUESS with your questionnaires.")
        return "\n\n".join([title, *("\n".join(lines) for lines in self.tables), DEFAULTS])


def draft_scheme(workspace: Workspace) -> Draft:
    """The newest term decides which columns there are. All terms' answers decide the scales."""
    draft = Draft()
    folders, seasons = _terms(workspace, draft.warnings)
    samples = _samples(workspace, folders, draft.warnings)

    ids: dict[str, set[str]] = {}
    if classes := samples.get("classes"):
        found = roles.classes_roles(classes.rows)
        ids = {
            name: set(map(tidy, classes.rows[heading].dropna().unique())) for name, heading in found.items()
        }
        if lines := column_lines(found, ["class_id", "teacher_id"]):
            draft.tables.append(["[classes]", *lines])
    if expert := samples.get("expert"):
        draft.tables.append(_expert_table(expert, ids))
    for channel in CHANNELS:
        if channel in samples:
            _add_channel(draft, channel, samples[channel], ids)
    if seasons:
        draft.tables.append(["[calendar]", guess("their order in a year."), setting("seasons", seasons)])

    if not draft.forms:
        naming = f"Name each questionnaire's file or folder after its channel: {', '.join(CHANNELS)}."
        remedy = "" if samples.keys() & CHANNELS.keys() else naming  # a warning says what to do
        raise InputError(*draft.warnings, Problem("data", "no ratings were found to draft from", remedy))
    return draft


def _terms(workspace: Workspace, warnings: list[Problem]) -> tuple[list[Path], list[str]]:
    """The folders, newest first, and the seasons if the usual ones do not cover their names."""
    folders = {folder.name: folder for folder in data_folders(workspace)}
    terms = [name for name in folders if TERM_NAME.fullmatch(name)]
    others = [folder for name, folder in folders.items() if name not in terms]
    remedy = "Name it YEAR-SEASON, such as 2025-fall or 2025-1."
    warnings += [
        Problem(workspace.relative(f), "it is not a term's name", remedy, fatal=False) for f in others
    ]
    words = {part for term in terms for part in term.casefold().split("-") if not part.isdecimal()}
    seasons = []
    if not words.issubset(DEFAULT_SEASONS):
        words |= {"spring", "fall"} if words.intersection(DEFAULT_SEASONS) else set()
        seasons = [*(word for word in SEASONS if word in words), *sorted(words.difference(SEASONS))]
    return [folders[term] for term in reversed(in_order(terms, seasons))] or others, seasons


def _samples(workspace: Workspace, folders: list[Path], warnings: list[Problem]) -> dict[str, Sample]:
    """Each kind's rows over the terms. Terms with a scheme of their own are the last resort."""
    found: dict[str, list[Sample]] = {}
    unreadable: list[Problem] = []
    for folder in sorted(folders, key=lambda folder: (folder / "scheme.toml").exists()):
        for kind, paths in _inputs(workspace, folder, warnings):
            if kind in found and (folder / "scheme.toml").exists():
                continue
            if sample := read_sample(workspace, paths, unreadable):
                found.setdefault(kind, []).append(sample)
    warnings += [replace(problem, fatal=False) for problem in unreadable]
    return {kind: pooled(samples) for kind, samples in found.items()}


def _inputs(
    workspace: Workspace, folder: Path, warnings: list[Problem]
) -> Iterator[tuple[str, tuple[Path, ...]]]:
    for entry in entries(folder):
        if not (paths := tables_in(entry)):
            continue
        if kind := kind_of(entry):
            yield kind, paths
        else:
            meant = resembled_kind(entry) or f"one of {', '.join(KINDS)}"
            remedy = (
                f"If it should be, name it {meant}, delete scheme.toml if there is one, and run init again."
            )
            cause = "not read: its name is not that of an input"
            warnings.append(Problem(workspace.relative(entry), cause, remedy, fatal=False))


def _expert_table(sample: Sample, ids: dict[str, set[str]]) -> list[str]:
    found = roles.expert_roles(sample.rows, ids)
    texts = sample.rows[found["score"]].dropna().unique() if "score" in found else []
    reader = AnswerReader({}, ())
    scores = np.array([reader.read(text, PERCENT) for text in texts], dtype=float)
    return [
        "[expert]",
        guess("from the scores seen. Its top decides what counts as full marks."),
        setting("scale", expert_scale(scores[np.isfinite(scores)])),
        *column_lines(found, ["class_id", "score"]),
    ]


def _add_channel(draft: Draft, channel: str, sample: Sample, ids: dict[str, set[str]]) -> None:
    found = roles.channel_roles(channel, sample.rows, ids)
    rest = sample.rows.drop(columns=list(found.values()))
    form = guess_form(rest)
    if not form:
        remedy = f"Write [channels.{channel}] by hand, with labels if its answers are words."
        draft.warnings.append(
            Problem("", f"no column of the {channel} file looks like ratings", remedy, fatal=False)
        )
        return
    others = [heading for heading in rest.columns if heading not in form.items]
    lines = [f"[channels.{channel}]", *form_lines(form, others, sample.wording)]
    if "Finished" in others:
        lines.append(comment('keep = { Finished = ["1", "True"] }   # to leave out unfinished responses'))
    if partial := [item for item in form.items if sample.rows[item].isna().any()]:
        cause = f"some {channel} files lack the column {partial[0]!r}"
        remedy = "Give a term with another questionnaire a scheme.toml of its own, in its folder."
        draft.warnings.append(Problem("", cause, remedy, fatal=False))
    headings = found | {name: heading for heading, name in item_names(form.items).items()}
    draft.tables.append([*lines, *column_lines(headings, [] if sample.in_folder else ["class_id"])])
    draft.forms[channel] = form
