import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.names import file_stems, sheet_name


@pytest.mark.parametrize("name", ["007", "j.smith@uni.edu", "王小明", "Civil Engineering"])
def test_a_plain_name_is_kept(name):
    assert file_stems([name]) == {name: name}


@pytest.mark.parametrize(
    "name", ["../x", "a\\b", "..", "CON", "nul.txt", "COM¹", "aux .x", "a.", "c:", "x" * 300]
)
def test_any_other_name_is_made_plain_and_marked(name):
    assert re.fullmatch(r"[\w-]{1,50}~[0-9a-f]{10}", file_stems([name])[name])


def test_a_stem_does_not_pass_to_someone_else_when_the_staff_changes():
    assert file_stems(["a/b", "a:b"])["a:b"] == file_stems(["a:b"])["a:b"]
    assert not {"ab", "AB"} & set(file_stems(["ab", "AB"]).values())


@given(st.sets(st.text("aAß/ .éÉe\u0301~", min_size=1, max_size=3) | st.text(min_size=1)))
def test_stems_differ_on_any_file_system(names):
    stems = file_stems(names).values()
    assert len({unicodedata.normalize("NFD", stem).casefold() for stem in stems}) == len(names)
    assert all(len(stem.encode()) < 250 and not re.search(r'[<>:"/\\|?*\x00-\x1f]', stem) for stem in stems)


@given(st.text(min_size=1) | st.text("𠮷'[", min_size=20))
def test_a_sheet_name_is_one_that_excel_takes(name):
    sheet = sheet_name(12, name)
    assert len(sheet.encode("utf-16-le")) <= 62
    assert re.fullmatch(r"12[^\[\]:*?/\\]*(?<!')", sheet)
