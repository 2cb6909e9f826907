import hashlib
import subprocess
import sys

import pytest

from scheme.errors import InputError
from store import limits
from store.sources import find_files, list_terms, misnamed_folders
from tests.inputs import FORM, TERM, causes


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"never opened")


def refusal(term, name=TERM):
    with pytest.raises(InputError) as caught:
        find_files(term.workspace, name)
    return caught.value.problems


def test_terms_are_the_folders_with_data_oldest_first(term):
    data = term.workspace.data
    touch(data, "2025-spring/peer/C1.xlsx", "2024-fall/classes.csv", "stray.csv", ".2020-1/classes.csv")
    touch(data, "2026-spring/README.txt", "archive/classes.csv", "2025-winter/classes.csv")
    assert list_terms(term.workspace) == ["2024-fall", "2025-spring", "2025-fall"]
    misnamed = {problem.file: problem.fatal for problem in misnamed_folders(term.workspace)}
    assert misnamed == {"data/2025-winter": True, "data/archive": False}


def test_an_unknown_season_asks_for_the_list(term):
    touch(term.workspace.data, "2025-winter/classes.csv")
    assert "seasons" in refusal(term, "2025-winter")[0].remedy


@pytest.mark.parametrize("name", ["2025-fal", "../data/2025-fall", "2025-FALL"])
def test_an_unknown_term_names_those_there_are(term, name):
    assert TERM in refusal(term, name)[0].remedy


def test_files_are_found_by_kind_in_any_case(term):
    term.declare(f"[channels.student_peer]\n{FORM}[channels.self]\n{FORM}[channels.peer]\n{FORM}")
    touch(
        term.folder,
        "Student .XLSX",
        "~$Student .XLSX",
        "Student Peer/b.csv",
        "Student Peer/a.ods",
        "peer.tsv",
    )
    files = find_files(term.workspace, TERM)
    assert (files.channels, files.absent) == (("student", "peer", "student_peer"), ("self",))
    assert [path.name for path in files.paths["student_peer"]] == ["a.ods", "b.csv"]
    assert files.hashes()["data/2025-fall/peer.tsv"] == hashlib.sha256(b"never opened").hexdigest()


def test_tables_that_are_not_read_get_a_warning(term):
    touch(term.folder, "student.csv", "student_old.csv", "student_peer.csv", "form.pdf")
    unread = find_files(term.workspace, TERM).unread()
    assert [problem.file.split("/")[-1] for problem in unread] == ["student_old.csv", "student_peer.csv"]
    assert "[channels.student_peer]" in unread[1].cause


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["student.xlsx"], "more than one student file"),
        (["student/C1.csv"], "more than one student file"),
        (["pear.csv"], "no peer file"),
        (["peer review 2025.xlsx"], "no peer file"),
        (["peers/C1.csv"], "no peer file"),
        (["experts.csv"], "no expert file"),
        (["overide.csv"], "no overrides file"),
        (["expert.numbers"], "cannot be read"),
        (["peer.csv.gz"], "cannot be read"),
        (["peer/C1.csv", "peer/C2.txt"], "cannot be read"),
        (["peer/C1.csv", "peer/c1.xlsx"], "the same name"),
    ],
)
def test_names_that_leave_a_doubt_are_refused(term, names, cause):
    term.declare(f"[channels.peer]\n{FORM}")
    touch(term.folder, "student.csv", *names)
    (problem,) = refusal(term)
    assert cause in problem.cause


def test_everything_that_is_lacking_is_said_at_once(term):
    (term.folder / "classes.csv").rename(term.folder / "expert.csv")
    term.workspace.scheme_file.write_text(f"[channels.student]\n{FORM}", encoding="utf-8")
    said = causes(refusal(term))
    assert all(part in said for part in ("no classes file", "any declared channel", "[expert] scale"))


def test_a_folder_of_too_many_files_is_refused(term, monkeypatch):
    monkeypatch.setattr(limits, "FILES", 1)
    touch(term.folder, "student/a.csv", "student/b.csv")
    assert "more than 1 files" in causes(refusal(term))


def test_finding_files_imports_nothing_heavy():
    code = "import sys, store.sources; print({'pandas', 'prefect', 'great_expectations'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
