"""`teachgrade init`."""

from collections import Counter
from pathlib import Path

from scheme.errors import InputError, Problem
from scheme.words import counted
from store.sources import data_folders, entries, kind_of, tables_in
from store.workspace import Workspace
from teachgrade.drafting.blank import SCHEME, TEMPLATES
from teachgrade.options import HERE, WorkspaceOption
from teachgrade.terminal import out, show_problems


def init(folder: Path | None = None, /, *, workspace: WorkspaceOption = HERE) -> None:
    """Start a workspace, drafting its scheme from any data there.

    Args:
        folder: The workspace's folder, which may be new. An existing scheme.toml is never overwritten.
    """
    place = Workspace(folder or workspace)
    if place.root.is_file():
        raise InputError(Problem("", f"{place.root} is a file", "Name a folder."))
    if place.scheme_file.exists():
        remedy = "To draft a new one from the files under data/, rename or delete it first."
        raise InputError(Problem("", f"{place.scheme_file} exists, and is left as it is", remedy))
    if data_folders(place):
        _draft(place)
    else:
        _require_no_loose_files(place)
        _start_blank(place)


def _draft(workspace: Workspace) -> None:
    from teachgrade.drafting.draft import draft_scheme

    draft = draft_scheme(workspace)
    _create(workspace.scheme_file, draft.text)
    out.print(f"Drafted {workspace.scheme_file}", style="bold")
    for channel, form in draft.forms.items():
        flipped = f", {len(form.reversed)} reversed" if form.reversed else ""
        scales = Counter(form.scales.get(item, form.scale) for item in form.items)
        found = ", ".join(
            f"{counted(count, 'item')} on a scale of {scale}" for scale, count in scales.items()
        )
        out.print(f"  {channel}: {found}{flipped}")
    show_problems(draft.warnings)
    out.print("\nCompare each line marked GUESS with your questionnaires: grades depend on them.")
    out.print("Next, in that folder: teachgrade check")


def _start_blank(workspace: Workspace) -> None:
    _create(workspace.scheme_file, SCHEME)
    workspace.data.mkdir(exist_ok=True)
    for name, header in TEMPLATES.items():
        if not (path := workspace.root / "templates" / name).exists():
            _create(path, header + "\n")
    out.print(f"Started a workspace in {workspace.root}", style="bold")
    out.print("  1. Make a folder for the term, such as data/2025-fall.")
    out.print("  2. Put in it classes.csv and a file for each channel. templates/ has blank ones.")
    out.print(
        "  3. Describe your questionnaires in scheme.toml, or delete it and run init again for a draft."
    )
    out.print("  4. In that folder: teachgrade check")


def _require_no_loose_files(workspace: Workspace) -> None:
    """A blank scheme would be no help to someone whose exports are only in the wrong place."""
    loose = [entry for entry in entries(workspace.data) if tables_in(entry)]
    loose += [entry for entry in entries(workspace.root) if kind_of(entry) and tables_in(entry)]
    if loose:
        remedy = "Move the term's files into a folder such as data/2025-fall, and run init again."
        raise InputError(Problem(workspace.relative(loose[0]), "it is not in a term's folder", remedy))


def _create(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
