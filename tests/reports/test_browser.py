"""Every kind of page, in a real browser."""

import pytest

from reports.wording import CAVEAT
from tests.pages import browser_tab

TERM = "2025-fall"
PHONE, PAPER, DESKTOP = 360, 680, 1100
CUT_OFF = """() => [document.documentElement, ...document.querySelectorAll('.scroll')]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText.slice(0, 60))"""


@pytest.fixture(scope="module")
def tab(request):
    for name in ("graded_campus", "college", "nobody_graded"):  # Prefect cannot run in Playwright's loop
        request.getfixturevalue(name)
    with browser_tab() as tab:
        yield tab


@pytest.fixture(scope="module")
def nobody_graded(graded_from):
    return graded_from(
        {
            "classes": [("class_id", "teacher_id", "department"), ("A", "T1", "Art")],
            "student": [("class_id", "pace", "clarity", "fairness"), ("A", 4, 4, 4)],
        }
    )


@pytest.mark.parametrize("kind", ["report", "departments", "teachers"])
@pytest.mark.parametrize("place", ["graded_campus", "college", "nobody_graded"])
def test_a_page_stands_alone_and_fits_a_phone_a_desk_and_paper(request, tab, exported, place, kind):
    workspace = request.getfixturevalue(place)
    if kind == "report":
        path = workspace.revisions(TERM) / "1" / "report.html"
    else:
        path = max((exported(workspace) / kind).iterdir(), key=lambda page: page.stat().st_size)
    events = []
    tab.on("request", lambda asked: events.append(asked.url))
    tab.on("console", lambda message: events.append(message.text))
    tab.goto(path.as_uri())

    for media, width in (("screen", PHONE), ("screen", DESKTOP), ("print", PAPER)):
        tab.emulate_media(media=media)
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate(CUT_OFF) == []
        assert tab.get_by_text(CAVEAT).is_visible()
    assert events == [path.as_uri()]
    assert not {"nan", "None", "<NA>"} & set(tab.inner_text("body").split())


@pytest.mark.parametrize(("teacher", "name"), [("007", "王小明"), ("1E5", "<script>alert(1)</script>")])
def test_a_name_is_shown_as_it_was_typed(tab, college, exported, teacher, name):
    tab.goto((exported(college) / "teachers" / f"{teacher}.html").as_uri())
    assert tab.inner_text("h1") == name
    assert tab.locator("script").count() == 0


def test_the_offices_report_shows_a_reason_as_it_was_typed(tab, college):
    tab.goto((college.revisions(TERM) / "1" / "report.html").as_uri())
    assert "The room <b>flooded</b> twice" in tab.inner_text("main")


def test_the_dot_of_a_score_stands_over_its_grade(tab, college, exported):
    tab.goto((exported(college) / "teachers" / "plain1.html").as_uri())
    dot, band = (tab.locator(f".ruler {mark}").bounding_box() for mark in (".dot", ".on"))
    assert band["x"] - 2 <= dot["x"] + dot["width"] / 2 <= band["x"] + band["width"] + 2
    assert tab.inner_text(".ruler .on") == tab.locator(".tiles b").first.inner_text()
