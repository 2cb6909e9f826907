"""The main job: grade one term and publish it."""

from pathlib import Path

from flows.learn import learn
from flows.outcome import Outcome
from flows.pipeline import pipeline
from flows.prepare import prepare
from flows.progress import progress
from scheme.errors import Problem
from store.cache import CacheEntry
from store.locks import writing
from store.revisions import latest_revision, published_revision, read_revision, read_summary
from store.sources import find_files
from store.workspace import Workspace
from tasks.artifacts import show_artifacts
from tasks.grade import grade
from tasks.publish import publish, write
from tasks.revise import is_unchanged, keep_unchanged, says_the_same, stored_model
from tasks.score import score


@pipeline("grade-term", "{term}")
def grade_term(workspace: str, term: str, refit: bool = False, dry_run: bool = False) -> Outcome:
    """Grade one term and publish it.

    Args:
        workspace: The workspace's folder.
        term: The term, such as 2025-fall.
        refit: Train again although the term is published. This may move anyone's grade.
        dry_run: Work out who would move, and publish nothing.
    """
    place = Workspace(Path(workspace))
    files = find_files(place, term)
    with writing(place):
        entry, number = CacheEntry.of(files), latest_revision(place, term)
        if number and not refit and is_unchanged(entry, read_summary(place, term, number)):
            return _settle(place, term, number, dry_run)
        previous = read_revision(place, term, number) if number else None

        prepared, warnings = prepare(entry)
        if previous and previous.model and not refit:
            learned = stored_model(prepared, previous)
            scored = keep_unchanged(score(prepared, learned), previous)
        else:
            learned = learn(place, prepared)
            scored = score(prepared, learned)
        revision = grade(prepared, scored, learned, previous)

        if previous and says_the_same(prepared, revision, previous):
            return _settle(place, term, number, dry_run, *warnings)
        if not dry_run:
            progress.info("%s: publishing", term)
            publish(place, write(place, revision))
        show_artifacts(revision.summary)
        return Outcome(
            "dry run" if dry_run else "published", revision.summary, revision.changes, tuple(warnings)
        )


def _settle(place: Workspace, term: str, number: int, dry_run: bool, *warnings: Problem) -> Outcome:
    """Revision `number` stands. If the run that wrote it died before publishing it, finish the job."""
    if published_revision(place, term) == number:
        return Outcome("unchanged", read_summary(place, term, number), warnings=warnings)
    revision = read_revision(place, term, number)
    if not dry_run:
        publish(place, revision.summary)
    return Outcome("dry run" if dry_run else "published", revision.summary, revision.changes, warnings)
