import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scheme.scales import Scale
from tasks.validation.cells import NOT_A_NUMBER, AnswerReader, head_count

FIVE = Scale(1, 5)
READER = AnswerReader({"Agree": 4, "Strongly agree": 5, "同意": 4, "Can't say": 99}, [99, -1.0, "skipped"])


@pytest.mark.parametrize(
    "text",
    [
        *["4", "4.0", "4,0", "+4", "04", "４", "4.", "4e0", "'4", "4.0000000000000001", "4分", "4 stars"],
        *["Agree", " AGREE\u00a0", "同意", "4 - Agree", "4 – agree", "4=Agree", "4. Agree", "(4) Agree"],
        *["4 (Agree)", "Agree (4)", "4、同意", "同意（4分）", "4 - Often"],
    ],
)
def test_an_answer_may_be_written_in_many_ways(text):
    assert READER.read(text, FIVE) == 4


@pytest.mark.parametrize(
    "text", ["", "N/A", "na", "-", "99", "99.0", "−1", "Skipped", "Can’t say", "0 - N/A"]
)
def test_a_blank_or_a_missing_code_is_no_answer(text):
    assert math.isnan(READER.read(text, FIVE))


@pytest.mark.parametrize(
    "text",
    ["4-5", "3 or 4", "4/5", "4-Mar", "3月4日", "2025-03-04", "80%", "1 - Agree", "agreed", "inf", "1_0"],
)
def test_what_is_not_plainly_one_answer_is_not_guessed(text):
    assert READER.read(text, FIVE) == NOT_A_NUMBER


def test_a_percentage_is_read_only_on_a_scale_to_100_or_to_1():
    assert [READER.read("85 %", Scale(0, top)) for top in (100, 1)] == [85, 0.85]


def test_a_label_that_is_a_number_is_recoded_once():
    reader = AnswerReader({"1": 5, "5": 1}, ())
    assert [reader.read(text, FIVE) for text in ("1", "5", "1.0", "3")] == [5, 1, 5, 3]


@pytest.mark.parametrize(
    ("text", "count"),
    [("30", 30), ("30.0", 30), ("30.000", 30), ("1,200", 1200), ("1.200", 1200), ("2.5", NOT_A_NUMBER)],
)
def test_a_head_count_is_whole(text, count):
    assert head_count(text) == count


@given(st.text())
def test_any_text_is_read_without_an_error(text):
    assert isinstance(READER.read(text, FIVE) + head_count(text), float)
