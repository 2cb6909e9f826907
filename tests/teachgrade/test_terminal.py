import io

import pytest
from rich.table import Table

from scheme.errors import Example, Problem
from teachgrade.terminal import PlainConsole, out, show_problems


def test_problems_are_grouped_by_file_with_errors_last(capsys):
    examples = (Example("data/t/peer/C1.csv", 3, "q1", "x" * 100),)
    show_problems(
        [
            Problem("data/t/peer", "off the scale", "Correct it.", examples, rows=4),
            Problem("data/t/old.csv", "not read", fatal=False),
            Problem("data/t/peer", "a short row", fatal=False),
        ]
    )
    assert capsys.readouterr().err.splitlines() == [
        "data/t/old.csv",
        "  warning: not read",
        "data/t/peer",
        "  warning: a short row",
        "  error: off the scale (4 rows)",
        f"    C1.csv, row 3, q1: '{'x' * 60}'...",
        "    and 3 more",
        "    Correct it.",
    ]


def test_one_problem_in_many_files_of_a_folder_is_abridged(capsys):
    show_problems(Problem(f"data/t/peer/{number}.csv", "the file is empty") for number in range(500))
    said = capsys.readouterr().err
    assert (said.count("the file is empty"), "The same in 497 more files." in said) == (3, True)


@pytest.mark.parametrize("control", ["\x1b", "\x9b", "\r", "\u202e"])
def test_users_text_cannot_drive_the_terminal(capsys, control):
    text = f"[red]a{control}[2Jb"
    table = Table(text)
    table.add_row(text)
    out.print(table, text)
    show_problems([Problem(text, text, text, (Example(text, 2, text, text),))])
    said = "".join(capsys.readouterr())
    assert control not in said
    assert "[red]a" in said


def test_what_the_terminal_cannot_encode_is_replaced():
    console = PlainConsole()
    console.file = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\n")
    console.print("张 Müller")
    assert console.file.buffer.getvalue() == "? Müller\n".encode("cp1252")
