import numpy as np
import pytest

from networks.rivals.ahp import implied_matrix, priorities
from networks.rivals.classical import (
    AHPRegressor,
    FuzzyRegressor,
    GreyRelationalRegressor,
    WeightedMeanRegressor,
)

X = np.array([[0.9, 0.7], [0.8, 0.9], [0.5, 0.6]])
Y = np.array([0.8, 0.8, 0.5])


def test_the_weighted_mean_is_moved_to_the_experts_scale():
    index = np.array([0.85, 0.825, 0.525])  # three quarters of the first item and a quarter of the second
    model = WeightedMeanRegressor([3, 1]).fit(X, 0.5 * index + 0.2)
    assert model.index(X) == pytest.approx(index)
    assert model.predict(X) == pytest.approx(0.5 * index + 0.2)


def test_the_line_never_falls():
    assert WeightedMeanRegressor().fit(X, -Y).predict(X) == pytest.approx(-Y.mean())


@pytest.mark.parametrize("weights", [[1], [0, 0], [2, -1]])
def test_unusable_weights_are_refused(weights):
    with pytest.raises(ValueError, match="Expected 2 weights"):
        WeightedMeanRegressor(weights).fit(X, Y)


def test_ahp_weights_are_the_principal_eigenvector():
    # At order 3 the eigenvector is proportional to the rows' geometric means: ∛15, 1 and ∛(1/15).
    means = np.array([2.46621, 1, 0.40548])
    assert priorities([[1, 3, 5], [1 / 3, 1, 3], [1 / 5, 1 / 3, 1]]) == pytest.approx(
        means / 3.87169, abs=1e-5
    )


def test_ahp_splits_a_channels_weight_among_its_items():
    model = AHPRegressor([[1, 4], [0.25, 1]], channels=[0, 0, 1]).fit(np.eye(3), Y)
    assert model.index([[0.9, 0.7, 0.5]]) == pytest.approx([0.4 * 0.9 + 0.4 * 0.7 + 0.2 * 0.5])


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        # A circle of threes has the eigenvalue 1 + 3 + 1/3, so the ratio is (4/3) / 2 / 0.58.
        ([[1, 3, 1 / 3], [1 / 3, 1, 3], [3, 1 / 3, 1]], "consistency ratio is 1.149"),
        ([[1, 2], [2, 1]], "1/x opposite"),
        ([[1, -2], [-0.5, 1]], "positive"),
        ([[1, 2], [0.5]], "square"),
        ([], "square"),
    ],
)
def test_ahp_refuses_a_bad_matrix(matrix, message):
    with pytest.raises(ValueError, match=message):
        priorities(matrix)


def test_ahp_accepts_fractions_typed_to_two_decimals():
    assert priorities([[1, 8], [0.13, 1]]) == pytest.approx([8 / 9, 1 / 9], abs=0.01)


def test_weights_imply_a_matrix_on_saatys_scale():
    assert priorities(implied_matrix([0.9, 0.3, 0])) == pytest.approx(np.array([9, 3, 1]) / 13)


def test_fuzzy_evaluation_by_hand():
    # The bands' middles are 0.3, 0.65, 0.75, 0.85 and 0.95. So 1.0 is wholly Excellent, and 0.78 is 0.7
    # Medium and 0.3 Good. Weighted 0.4 and 0.6, the class is 0.42 Medium, 0.18 Good and 0.4 Excellent.
    model = FuzzyRegressor([0.4, 0.6], bounds=[0.9, 0.8, 0.7, 0.6, 0]).fit(X, Y)
    assert model.index([[1.0, 0.78]]) == pytest.approx([0.42 * 0.75 + 0.18 * 0.85 + 0.4 * 0.95])


def test_grey_relational_grades_by_hand():
    # The ideal is (0.9, 0.9) and the widest shortfall 0.4, so a shortfall Δ counts 0.2 / (Δ + 0.2).
    model = GreyRelationalRegressor().fit(X, Y)
    assert model.index(X) == pytest.approx([(1 + 1 / 2) / 2, (2 / 3 + 1) / 2, (1 / 3 + 2 / 5) / 2])
    assert model.index([[1.0, 1.0]]) == pytest.approx([1])
