"""Small workspaces made from inline tables, and ways to look into them."""

import shutil

import numpy as np
import pandas as pd

from flows.prepare import prepare
from store.cache import CacheEntry
from store.sources import find_files
from store.workspace import Workspace
from teachgrade.campus.design import Campus
from teachgrade.campus.simulate import simulate, write_campus

TERM = "2025-fall"


def form(channel="student", items=("q1", "q2"), scale=(1, 5), extra=""):
    return f"[channels.{channel}]\nscale = {list(scale)}\nitems = {list(items)}\n{extra}\n"


def office(folder, scheme, /, term=TERM, **files):
    """Each file is CSV text or a frame. Without `classes`, each class in them has a teacher of its own."""
    workspace = Workspace(folder)
    (workspace.data / term).mkdir(parents=True, exist_ok=True)
    workspace.scheme_file.write_text(scheme, encoding="utf-8")
    for kind, table in files.items():
        save(workspace, kind, table, term)
    if "classes" not in files:
        ids = sorted({class_id for kind in files for class_id in load(workspace, kind, term)["class_id"]})
        save(
            workspace, "classes", pd.DataFrame({"class_id": ids, "teacher_id": [f"T{i}" for i in ids]}), term
        )
    return workspace


def save(workspace, kind, table, term=TERM):
    text = table if isinstance(table, str) else table.to_csv(index=False, lineterminator="\n")
    (workspace.data / term / f"{kind}.csv").write_text(text, encoding="utf-8")


def load(workspace, kind, term=TERM):
    return pd.read_csv(workspace.data / term / f"{kind}.csv", dtype=str, keep_default_na=False)


def answers(values, class_id, rater_id=None):
    """A channel's table from an array (n, items), whose items are q1, q2 and so on."""
    table = pd.DataFrame(np.asarray(values)).rename(columns=lambda item: f"q{item + 1}")
    return table.assign(class_id=class_id, **({} if rater_id is None else {"rater_id": rater_id}))


def items(count):
    return [f"q{item + 1}" for item in range(count)]


def campus_office(folder, **dials):
    """A simulated workspace of one term, and what is true of it."""
    campus = Campus(terms=(TERM,), **dials)
    write_campus(campus, folder)
    return Workspace(folder), next(simulate(campus))


def copy(source, folder):
    """A writable copy of a workspace's folder, without its private state."""
    shutil.copytree(
        source, folder, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns(".teachgrade")
    )
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o700)
    return Workspace(folder)


def prepared(workspace, term=TERM):
    return prepare(CacheEntry.of(find_files(workspace, term)))[0]


def published(workspace, term=TERM):
    return pd.read_parquet(workspace.grades_file(term))


def stored(workspace, table, revision=1, term=TERM):
    return pd.read_parquet(workspace.revisions(term) / str(revision) / f"{table}.parquet")
