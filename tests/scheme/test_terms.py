import pytest

from scheme.errors import InputError
from scheme.terms import in_order


@pytest.mark.parametrize(
    ("terms", "seasons"),
    [
        (["2024-fall", "2025-Spring", "2025-summer", "2025-autumn"], None),
        (["2025-1", "2025-2", "2025-10"], None),
        (["2023-2024-2", "2024-2025-1", "2024-2025-2"], None),
        (["2025-秋", "2025-春"], ["秋", "春"]),
    ],
)
def test_terms_sort_by_year_then_number_or_season(terms, seasons):
    assert in_order(reversed(terms), seasons) == terms


def test_an_unknown_season_asks_for_the_list():
    with pytest.raises(InputError, match="winter") as caught:
        in_order(["2025-winter"])
    assert "seasons" in caught.value.problems[0].remedy


@pytest.mark.parametrize("name", ["fall", "2025", "../2025-fall", "2025-fall/x"])
def test_other_names_are_refused(name):
    with pytest.raises(InputError, match="not a term's name"):
        in_order([name])
