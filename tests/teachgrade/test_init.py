import shutil

import numpy as np
import pytest

from store.scheme_file import load_scheme
from store.workspace import Workspace
from teachgrade.campus.design import Campus
from teachgrade.campus.simulate import write_campus
from teachgrade.checking import check_workspace
from teachgrade.cli import main
from tests.inputs import HEADER, good_rows, write_table

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
CHINESE = ["E.非常不同意", "D.不同意", "C.一般", "B.同意", "A.非常同意"]


def ratings(items=3, rows=120, top=5):
    """Correlated answers from 1 to `top`."""
    random = np.random.default_rng(0)
    shares = random.uniform(size=(rows, 1)) + random.normal(0, 0.12, (rows, items))
    return np.clip(np.ceil(shares * top), 1, top).astype(int).tolist()


def drafted(workspace):
    """The drafted scheme, which must pass the check as it is."""
    workspace.scheme_file.unlink(missing_ok=True)
    assert main(["init", str(workspace.root)]) == 0
    assert [problem for problem in check_workspace(workspace, None).problems if problem.fatal] == []
    return load_scheme(workspace)


def drafted_form(term, header, rows):
    term.write("student", [["class_id", *header], *(["C1", *row] for row in rows)])
    return drafted(term.workspace).channels["student"]


def test_each_item_of_a_points_form_gets_its_own_top(term):
    tops = np.array([20, 30, 40, 10])
    rows = (tops * np.random.default_rng(0).uniform(0.7, 0.98, (12, 4))).round().astype(int).tolist()
    form = drafted_form(term, ["content", "method", "attitude", "effect"], rows)
    assert [scale.high for scale in form.item_scales] == tops.tolist()


@pytest.mark.parametrize("labelled", [(1, 2, 3, 4, 5), (1, 5)])
def test_where_the_words_show_that_one_is_best_the_plain_items_are_reversed(term, labelled):
    def cell(value):
        return f"{value} - {AGREEMENT[5 - value]}" if value in labelled else value

    rows = [[cell(6 - a), cell(6 - b), cell(6 - c), cell(d)] for a, b, c, d in ratings(4)]
    assert drafted_form(term, ["q1", "q2", "q3", "q4"], rows).reversed == ("q1", "q2", "q3")


def test_the_blank_templates_fit_the_blank_scheme(tmp_path):
    workspace = Workspace(tmp_path / "new" / "office")
    assert main(["init", str(workspace.root)]) == 0
    shutil.copytree(workspace.root / "templates", workspace.data / "2025-1")
    for name, row in {"classes": "C1,T1,,,,", "student": "C1,,,1,2,3,4\n" * 5}.items():
        with (workspace.data / "2025-1" / f"{name}.csv").open("a", encoding="utf-8") as file:
            file.write(row)
    assert check_workspace(workspace, None).problems == []


def test_a_scheme_is_never_overwritten(term):
    before = term.workspace.scheme_file.read_bytes()
    assert main(["init", str(term.workspace.root)]) == 2
    assert term.workspace.scheme_file.read_bytes() == before


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("student.csv", "term's folder"),
        ("data/a.csv", "term's folder"),
        ("data/2025-1/a.csv", "name it one of"),
    ],
)
def test_misplaced_files_get_advice_and_no_scheme(tmp_path, capsys, path, said):
    write_table(tmp_path / path, [HEADER, *good_rows(3)])
    assert main(["init", str(tmp_path)]) == 2
    assert said in capsys.readouterr().err
    assert not (tmp_path / "scheme.toml").exists()


def test_the_demos_questionnaires_are_recovered(tmp_path):
    write_campus(Campus(classes=60), tmp_path)
    true, draft = load_scheme(Workspace(tmp_path)), drafted(Workspace(tmp_path))
    assert draft.expert == true.expert
    for channel, form in true.channels.items():
        assert draft.channels[channel].questions == form.questions


def test_turkiyes_background_questions_are_not_items(tmp_path, shared_data):
    shutil.copytree(shared_data / "turkiye" / "data", tmp_path / "data")
    assert drafted(Workspace(tmp_path)) == load_scheme(Workspace(shared_data / "turkiye"))


@pytest.mark.parametrize(
    ("name", "items"),
    [("googleforms_en_numeric.csv", 13), ("qualtrics_sample.csv", 1), ("qualtrics_sample_legacy.csv", 1)],
)
def test_a_real_export_is_drafted(term, shared_data, name, items):
    (term.folder / "student").mkdir()
    shutil.copyfile(shared_data / "exports" / name, term.folder / "student" / "C1.csv")
    assert len(drafted(term.workspace).channels["student"].items) == items


def test_timestamps_ids_and_comments_are_not_items(any_term):
    header = [
        "Timestamp",
        "No",
        "Student ID",
        "Age",
        "Duration (in seconds)",
        "consent",
        "Remarks",
        "pace",
        "aims",
    ]
    rows = [
        [f"2025-06-01 10:{n % 60:02}", n + 1, 20250000 + n, 19, n % 90, 1, f"good {n}", *answers]
        for n, answers in enumerate(ratings(2))
    ]
    form = drafted_form(any_term, header, rows)
    assert (form.items, form.scale, form.columns) == (("pace", "aims"), (1, 5), {"rater_id": "Student ID"})


@pytest.mark.parametrize(("low", "high"), [(1, 4), (1, 5), (1, 7), (0, 10), (-2, 2), (0, 4), (0, 100)])
def test_the_scale_is_the_usual_one_that_fits(term, low, high):
    rows = [[answer + low - 1 for answer in row] for row in ratings(top=high - low + 1)]
    form = drafted_form(term, ["q1", "q2", "q3"], rows)
    assert (form.scale, form.scales, form.missing) == ((low, high), {}, ())


def test_a_few_high_answers_still_mean_one_to_five(term):
    assert drafted_form(term, ["q1", "q2"], [[4, 3], [4, 4]]).scale == (1, 5)


def test_codes_another_scale_and_a_reversed_item_are_marked_as_guesses(term):
    rows = [[a, b, 6 - c, 2 * d] for a, b, c, d in ratings(4)] + [[-1, 99, 3, 6]] * 9
    form = drafted_form(term, ["q1", "q2", "q3", "q4"], rows)
    assert (form.missing, form.scales, form.reversed) == ((-1, 99), {"q4": (1, 10)}, ("q3",))
    lines = term.workspace.scheme_file.read_text(encoding="utf-8").splitlines()
    assert all(lines[at - 1].startswith("# GUESS") for at, line in enumerate(lines) if line[:1].isalpha())


@pytest.mark.parametrize(
    "labels",
    [
        AGREEMENT,
        CHINESE,
        [*AGREEMENT[:2], *AGREEMENT[3:]],
        [*AGREEMENT[:2], "Somewhat disagree", "Neutral", "Somewhat agree", *AGREEMENT[3:]],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["Very poor", "Poor", "Fair", "Good", "Very good"],
    ],
)
def test_the_usual_labels_get_their_values(term, labels):
    rows = [[labels[answer - 1] for answer in row] for row in ratings(top=len(labels))]
    form = drafted_form(term, ["q1", "q2", "q3"], [*rows, ["Don't know", labels[0], "N/A"]])
    assert form.labels == {label: value for value, label in enumerate(labels, start=1)}
    assert (form.scale, form.missing) == ((1, len(labels)), ("Don't know",))


def test_an_offices_own_headings_and_seasons_are_mapped(tmp_path):
    folder = tmp_path / "data" / "2025-秋"
    question = 'The teacher said "welcome" \\ explained every one of the topics clearly'
    write_table(
        folder / "classes.xlsx", [["开课清单"], ["教学班号", "工号", "教师姓名"], ["C1", "007", "张伟"]]
    )
    rows = [["Which class?", question, "q2"], *(["C1", *row] for row in ratings(2))]
    write_table(folder / "student.csv", rows)
    write_table(folder / "expert.csv", [["教学班号", "总分"], ["C1", 8.5]])
    scheme = drafted(Workspace(tmp_path))
    assert scheme.classes.columns == {
        "class_id": "教学班号",
        "teacher_id": "工号",
        "teacher_name": "教师姓名",
    }
    assert scheme.channels["student"].columns == {
        "class_id": "Which class?",
        "item1": question,
        "item2": "q2",
    }
    assert (scheme.expert.scale, scheme.calendar.seasons) == ((0, 10), ("秋",))


def test_the_parts_of_a_surveymonkey_matrix_are_its_items(term):
    header = [["Respondent ID", "Class", "Rate the course", ""], ["", "Response", "Clear aims", "Good pace"]]
    term.write("student", [*header, *([n, "C1", *row] for n, row in enumerate(ratings(2)))])
    assert drafted(term.workspace).channels["student"].items == ("Clear aims", "Good pace")
