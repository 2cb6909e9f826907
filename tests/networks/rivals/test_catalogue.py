import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import r2_score

from benchmarks.samples import ratings
from networks.rivals.catalogue import Layout, peers, rivals

LAYOUT = Layout(channels=[0] * 4 + [1] * 3 + [2], weights=[0.6, 0.4, 0])
RIVALS = rivals(LAYOUT)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", RIVALS)
def test_every_rival_learns_from_items_with_gaps(name):
    X, y, held_X, held_y = ratings(rows=120, items=8, seed=0)
    X[::7, 4:7] = held_X[::7, 4:7] = X[:, 7] = np.nan  # a channel that some lack, and one new since training
    assert r2_score(held_y, clone(RIVALS[name]).fit(X, y).predict(held_X)) > 0.5


def test_the_peers_are_among_the_rivals():
    assert set(peers()) == {"Ridge", "Gradient boosting", "MLP"} < set(RIVALS)


def test_ahp_uses_the_schemes_matrix():
    model = rivals(Layout([0, 1], [0.5, 0.5], ahp=[[1, 4], [0.25, 1]]))["AHP"].fit(np.eye(2), [1, 0])
    assert model[-1].weights_ == pytest.approx([0.8, 0.2])


def test_a_matrix_for_other_channels_is_refused_at_once():
    with pytest.raises(ValueError, match="needs 2 rows"):
        Layout([0, 1], [0.5, 0.5], ahp=[[1]])


@pytest.mark.parametrize("name", ["Weighted mean", "AHP"])
def test_channels_that_all_weigh_nothing_count_equally(name):
    model = rivals(Layout([0, 0, 1], [0, 0]))[name].fit(np.eye(3), [1, 0, 0])
    assert model[-1].weights_ == pytest.approx([0.25, 0.25, 0.5])
