import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scheme.grades import DEFAULT_GRADES, Bands, rounded
from scheme.scales import Scale, shares

BANDS = Bands.of(DEFAULT_GRADES)


@pytest.mark.parametrize(
    ("score", "printed", "grade"),
    [
        (0.8994, 0.899, "Good"),
        (0.8995, 0.9, "Excellent"),
        (0.8996, 0.9, "Excellent"),
        (0.9 - 1e-15, 0.9, "Excellent"),
        (1.0, 1.0, "Excellent"),
        (0.0, 0.0, "Fail"),
    ],
)
def test_a_score_is_rounded_before_it_is_banded(score, printed, grade):
    assert rounded(np.array([score])) == [printed]
    assert BANDS.names[BANDS.index(np.array([score]))[0]] == grade


@given(st.floats(0, 1))
def test_a_score_lies_between_the_edges_of_its_grade(score):
    band = BANDS.index(np.array([score]))[0]
    assert BANDS.edges[band] - 1e-9 <= score <= BANDS.edges[band + 1] + 1e-9


@pytest.mark.parametrize(
    ("scale", "value", "share"),
    [((0, 100), 85, 0.85), ((1, 5), 3, 0.6), ((-2, 2), 0, 0.6), ((-3, 3), -3, 1 / 7)],
)
def test_a_published_score_is_a_share_of_the_top(scale, value, share):
    scale = Scale(*scale)
    assert scale.share(np.array(value)) == pytest.approx(share)
    assert shares(np.array([(value - scale.low) / scale.span]), [scale]) == pytest.approx([share])
