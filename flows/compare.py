"""Compare every method on a term's lessons. It publishes nothing, so it needs no Prefect server."""

from flows.learn import earlier_terms
from flows.prepare import prepare
from flows.progress import progress
from networks.hierarchy import learning
from networks.hierarchy.lessons import gather
from networks.hierarchy.samples import FEWEST_FOLDS, FEWEST_FOR_LINE, can_hold_out
from networks.rivals import comparison
from scheme.errors import InputError, Problem
from store.cache import CacheEntry
from store.locks import writing
from store.revisions import published_revision, read_summary
from store.sources import find_files
from store.workspace import Workspace


def compare_methods(workspace: Workspace, term: str) -> comparison.Comparison:
    """The reference is the method of the term's published grades, or the one that a run would choose."""
    files = find_files(workspace, term)
    with writing(workspace):
        prepared, _ = prepare(CacheEntry.of(files))
        earlier, _ = earlier_terms(workspace, prepared)
    if not prepared.gradable.any() or not can_hold_out(lessons := gather(prepared, earlier)):
        cause = (
            f"comparing needs expert scores for {FEWEST_FOR_LINE} rated classes of {FEWEST_FOLDS} teachers"
        )
        raise InputError(Problem(f"data/{term}", cause, "Add an expert file to this term or an earlier one."))

    number = published_revision(workspace, term)
    training = (
        read_summary(workspace, term, number) if number else learning.learn(lessons, files.scheme).training
    )
    return comparison.compare(
        lessons, files.scheme, training.method, lambda name: progress.info("fitting %s", name)
    )
