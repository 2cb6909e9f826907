import re
import shutil

import openpyxl
import pandas as pd
import pytest

from reports.wording import CAVEAT
from teachgrade.cli import main
from tests.offices import copy
from tests.pages import words_of

TERM = "2025-fall"


def sheet(folder, name):
    header, *rows = openpyxl.load_workbook(folder / f"grades-{TERM}.xlsx")[name].values
    return pd.DataFrame(rows, columns=header)


def words(path):
    return words_of(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def pages(college, exported):
    """The words on each teacher's page, found as the office would: through the workbook."""
    teachers = sheet(exported(college), "Teachers")
    return {row["Teacher id"]: words(exported(college) / row["Page"]) for _, row in teachers.iterrows()}


def test_everyone_has_a_page_of_their_own_inside_the_folder(college, exported, pages):
    grades, folder = pd.read_parquet(college.grades_file(TERM)), exported(college)
    assert set(pages) == set(grades["teacher_id"]) >= {"007", "7", "1E5", "NA", "../x", "CON", "ab", "AB"}
    for kind, names in (("teachers", grades["teacher_id"]), ("departments", grades["department"])):
        assert len({path.name.casefold() for path in (folder / kind).iterdir()}) == names.nunique()
    assert all(CAVEAT in words(path) for path in folder.rglob("*.html"))


def test_a_teachers_page_names_no_other_teacher(college, pages):
    names = pd.read_parquet(college.grades_file(TERM)).set_index("teacher_id")["teacher_name"]
    for teacher, page in pages.items():
        assert [name for name in names.drop(teacher) if name in page] == []
        assert names[teacher] in page


def test_a_page_has_the_distribution_the_response_rate_and_the_comparisons(pages):
    assert "clarity 0 0 4 3 3 10 3.90" in pages["plain0"]
    assert "50% of students answered" in pages["plain0"]
    assert re.search(r"fairness 0\.50 0\.\d\d 0\.\d\d", pages["plain0"])
    assert "A typical class" in pages["plain0"]


def test_a_department_of_two_is_no_comparison(pages):
    assert re.search(r"fairness 1\.00 – 0\.\d\d", pages["7"])


def test_an_item_with_fewer_than_three_raters_is_nowhere(pages):
    assert "seen" not in pages["007"] + pages["7"]
    assert "peer content 0 0 1 1 1 3 4.00" in pages["1E5"]
    assert "peer manner" not in pages["1E5"]


def test_one_answer_more_than_a_co_teacher_is_not_laid_bare(college, exported, pages):
    assert "clarity" in pages["CON"]
    assert "clarity" not in pages["../x"]
    means = sheet(exported(college), "Classes").set_index("Teacher id")["Students' ratings: mean"]
    assert pd.isna(means["../x"])
    assert means["CON"] == 0.83


def test_co_teachers_who_each_have_an_answer_or_two_of_their_own_see_no_detail(graded_from, exported):
    own = [("A", "one", 1, 1, 1), ("A", "one", 2, 2, 2), ("A", "two", 5, 5, 5)]
    workspace = graded_from(
        {
            "classes": [("class_id", "teacher_id"), ("A", "one"), ("A", "two")],
            "student": [
                ("class_id", "teacher_id", "pace", "clarity", "fairness"),
                *[("A", "", 4, 4, 4)] * 8,
                *own,
            ],
        }
    )
    assert not [page for page in (exported(workspace) / "teachers").iterdir() if "clarity" in words(page)]


def test_four_answers_give_no_figure(college, exported, pages):
    assert "too few people answered" in pages["NA"]
    assert "clarity" not in pages["NA"]
    row = sheet(exported(college), "Classes").set_index("Class id").loc["four"]
    assert row[["Score", "Grade", "Response rate", "Students' ratings: mean"]].isna().all()


def test_with_few_teachers_no_typical_class_gives_the_others_away(graded_from, exported):
    answers = [(name, level, level, level) for name, level in (("A", 5), ("B", 2)) for _ in range(6)]
    workspace = graded_from(
        {
            "classes": [("class_id", "teacher_id"), ("A", "one"), ("B", "two")],
            "student": [("class_id", "pace", "clarity", "fairness"), *answers],
        }
    )
    page = words(exported(workspace) / "teachers" / "one.html")
    assert "1.000" in page
    assert not re.search(r"0\.[347]0", page)
    assert not (exported(workspace) / "departments").exists()


def test_a_departments_page_holds_its_own_classes_and_no_ones_reasons(college, exported):
    files = sheet(exported(college), "Departments").set_index("Department")["Page"]
    page = words(exported(college) / files["history"])
    assert "On appeal" in page
    assert "grade set by a person" in page
    assert not re.search("flooded|Plain teacher|Indicators", page)


def test_the_workbook_agrees_with_the_published_grades(college, exported):
    grades, classes = pd.read_parquet(college.grades_file(TERM)), sheet(exported(college), "Classes")
    titles = {
        "class_id": "Class id",
        "teacher_name": "Teacher",
        "course": "Course",
        "score": "Score",
        "grade": "Grade",
    }
    for name, title in titles.items():
        assert (
            classes[title].astype(object).fillna(-1).tolist()
            == grades[name].astype(object).fillna(-1).tolist()
        )
    assert not [title for title in classes if re.search("raw|expert", title, re.IGNORECASE)]
    assert pd.isna(classes.set_index("Class id").loc["lone", "Supervisors' ratings: mean"])


def test_no_cell_is_a_formula_or_a_link_and_each_department_has_a_sheet(college, exported):
    book = openpyxl.load_workbook(exported(college) / f"grades-{TERM}.xlsx")
    cells = [cell for each in book for row in each.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert book.sheetnames[:5] == ["Classes", "Teachers", "Departments", "About", "1 Civil-Structural"]
    assert len(book.sheetnames) == 4 + 5


def test_a_teachers_means_cover_the_term_and_the_year(graded_campus, exported):
    grades = pd.read_parquet(graded_campus.results / "grades")
    teachers = sheet(exported(graded_campus), "Teachers").set_index("Teacher id")
    for title, terms in ((f"term {TERM}", [TERM]), ("year 2025", ["2025-spring", TERM])):
        means = grades[grades["term"].isin(terms)].groupby("teacher_id")["score"].mean()[teachers.index]
        assert teachers[f"Mean score, {title}"].tolist() == pytest.approx(
            means.tolist(), abs=0.00051, nan_ok=True
        )


def test_a_teachers_trend_is_their_own_in_every_term(graded_campus, exported):
    grades = pd.read_parquet(graded_campus.results / "grades").dropna(subset="score")
    teacher = grades.groupby("teacher_id")["term"].nunique().idxmax()
    page = words(exported(graded_campus) / "teachers" / f"{teacher}.html")
    for term, scores in grades[grades["teacher_id"] == teacher].groupby("term")["score"]:
        shown = re.search(rf"{term} {len(scores)} (\d\.\d+)", page)
        assert float(shown[1]) == pytest.approx(scores.mean(), abs=0.00051)


def test_another_export_replaces_the_last(college, graded_campus, exported, tmp_path):
    folder = shutil.copytree(exported(graded_campus), tmp_path / "pages")
    assert main(["export", TERM, str(folder), "-w", str(college.root)]) == 0

    def listing(root):
        return sorted(path.relative_to(root) for path in root.rglob("*"))

    assert listing(folder) == listing(exported(college))


def test_an_unpublished_term_writes_nothing(tmp_path):
    assert main(["export", TERM, str(tmp_path / "pages"), "-w", str(tmp_path)]) == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "term"), [("turkiye", "2013-1"), ("fcq", "2007-summer")])
def test_real_answers_and_real_class_means_export(shared_data, grade, tmp_path, name, term):
    workspace = copy(shared_data / name, tmp_path / name)
    grade(workspace, term)
    assert main(["export", term, str(tmp_path / "pages"), "-w", str(workspace.root)]) == 0
    pages = [words(path) for path in (tmp_path / "pages").rglob("*.html")]
    assert any("question by question" in page for page in pages)
    assert not any(re.search(r"\b(nan|None)\b", page) for page in pages)
