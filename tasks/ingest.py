"""Ingest: one kind of a term's files, as columns of text."""

from scheme.channels import CHANNELS
from scheme.errors import InputError, Problem
from store.reading.assembly import assemble
from store.reading.formats import noting
from store.reading.headers import Layout
from store.reading.parts import Part, copies, read_parts
from store.reading.raw_table import RawTable
from store.reading.sheet import require_size
from store.sources import TermFiles
from tasks.stage import stage


@stage("ingest {kind}")
def ingest(files: TermFiles, kind: str) -> RawTable:
    """Read every file of this kind. Refuses unreadable files and missing columns, all at once."""
    workspace, paths = files.workspace, files.paths[kind]
    origin = "/".join(workspace.relative(paths[0]).split("/")[:3])
    may_name_class = kind in CHANNELS and origin != workspace.relative(paths[0])
    layout = Layout.of(files.scheme, kind)
    parts: list[Part] = []
    problems: list[Problem] = files.unread() if kind == "classes" else []
    with noting(problems, origin):
        rows = 0
        for path in paths:
            file = workspace.relative(path)
            read, faults = read_parts(
                path, file, layout, files.scheme.encoding, may_name_class=may_name_class
            )
            parts += read
            problems += faults
            rows += sum(map(len, read))
            require_size(rows, len(layout.required))
    problems += copies(parts)
    if any(problem.fatal for problem in problems):
        raise InputError(*problems)
    return assemble(kind, origin, parts, layout, problems)
