import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from networks.bp.network import Network


def random_network(random, inputs=4, hidden=3):
    return Network(
        centre=random.uniform(size=inputs),
        scale=random.uniform(0.05, 1, inputs),
        hidden_weights=random.uniform(0, 2, (inputs, hidden)),
        hidden_biases=random.normal(size=hidden),
        output_weights=random.uniform(0, 2, hidden),
        output_bias=random.normal(),
        low=0.3,
        high=1.2,
    )


def test_a_score_is_the_scaled_sigmoid_of_tanh_units():
    one = np.ones(1)
    network = Network(0.5 * one, 0.1 * one, np.array([[2.0]]), -one, 3 * one, 0.5, low=0.2, high=1.0)
    # (0.6 − 0.5) / 0.1 = 1; tanh(2 − 1) = 0.761594; 3 × 0.761594 + 0.5 = 2.784782; its sigmoid is 0.941848.
    assert network.predict([[0.6]]) == pytest.approx([0.2 + 0.8 * 0.941848], abs=1e-6)


@given(seed=st.integers(0, 10**6), distance=st.sampled_from([0, 1e-13, 1e-6, 0.1, 1e4]))
def test_slopes_account_for_the_whole_difference_and_are_never_negative(seed, distance):
    random = np.random.default_rng(seed)
    network, reference = random_network(random), random.uniform(size=4)
    X = reference + distance * random.normal(size=(20, 4))
    slopes = network.slopes(X, reference)
    difference = network.predict(X) - network.predict(reference)
    assert (slopes * (X - reference)).sum(axis=1) == pytest.approx(difference, abs=1e-12)
    assert (slopes >= 0).all()


def test_slopes_at_the_reference_are_the_gradient():
    network, point = random_network(np.random.default_rng(0)), np.full(4, 0.5)
    gradient = (network.predict(point + 1e-6 * np.eye(4)) - network.predict(point - 1e-6 * np.eye(4))) / 2e-6
    assert network.slopes([point], point)[0] == pytest.approx(gradient, rel=1e-5)


def test_json_restores_every_bit():
    random = np.random.default_rng(0)
    network, X = random_network(random), random.uniform(size=(50, 4))
    restored = Network.from_json(json.loads(json.dumps(network.to_json())))
    assert restored.to_json() == network.to_json()
    assert np.array_equal(restored.predict(X), network.predict(X))
