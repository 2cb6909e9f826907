"""Learn: fold plan → the eight subsystems in parallel → the integrated network."""

from flows.prepare import prepare
from flows.progress import progress
from networks.hierarchy.learning import NOTHING_TO_LEARN, Learned, channels_to_train
from scheme.errors import InputError
from scheme.prepared import PreparedTerm
from store.cache import CacheEntry
from store.sources import find_files, list_terms
from store.workspace import Workspace
from tasks.train import gather_lessons, plan_folds, train_integrated, train_subsystem


def learn(workspace: Workspace, term: PreparedTerm) -> Learned:
    if not term.gradable.any():
        return NOTHING_TO_LEARN
    scheme = term.provenance.scheme
    earlier, notes = earlier_terms(workspace, term)

    progress.info("%s: training", term.provenance.term)
    lessons = gather_lessons(term, earlier)
    plan = plan_folds(lessons, scheme)
    trainings = {
        channel: train_subsystem.submit(
            channel, lessons.evidence[channel], scheme.channels[channel], plan, scheme.model
        )
        for channel in channels_to_train(lessons, plan, scheme)
    }
    fits = {channel: training.result() for channel, training in trainings.items()}
    return train_integrated(lessons, plan, fits, scheme, notes)


def earlier_terms(workspace: Workspace, term: PreparedTerm) -> tuple[list[PreparedTerm], list[str]]:
    """The terms within the scheme's history that have expert scores, and a note on each that is unusable."""
    terms = list_terms(workspace)
    place = terms.index(term.provenance.term)
    earlier, notes = [], []
    for name in terms[max(place + 1 - term.provenance.scheme.model.history, 0) : place]:
        refusal = None
        try:
            files = find_files(workspace, name)
            if "expert" in files.paths and not (refusal := (entry := CacheEntry.of(files)).refusal()):
                earlier.append(entry.load() or prepare(entry)[0])  # a task run to recall it would cost more
        except InputError as error:
            refusal = str(error)
        if refusal:
            notes.append(f"Nothing was learnt from {name}, whose files were refused: {refusal}.")
    return earlier, notes
