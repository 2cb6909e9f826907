"""Train one BP network on raw inputs and targets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from networks.backprop import Problem, layers
from networks.levenberg import levenberg_marquardt
from networks.network import Floats, Network


@dataclass(frozen=True)
class Recipe:
    """How to train a network."""

    hidden: int = 7
    trainer: str = "lm"
    monotone: bool = True
    max_iter: int = 100
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Fit:
    """A trained network, and where its trainer stopped."""

    network: Network
    curve: list[float]  # the training MSE after each epoch, in the target's units
    weights: Floats
    decay: float


def train(X: ArrayLike, y: ArrayLike, recipe: Recipe, start: Fit | None = None) -> Fit:
    """Fit X (n, d) to y (n,). `start`, a fit by the same recipe on some of these rows, saves epochs."""
    X, y = np.asarray(X, dtype=np.float64), np.asarray(y, dtype=np.float64)
    (rows, width), hidden = X.shape, recipe.hidden
    centre, scale = X.mean(axis=0), X.std(axis=0)
    scale[scale < 1e-9] = 1
    level, spread = float(y.mean()), float(y.std())
    inputs = np.ones((width + 1, rows), dtype=np.float32)
    inputs[:-1] = ((X - centre) / scale).T
    targets = ((y - level) / (spread or 1)).astype(np.float32)
    reach = 2 * max(float(np.abs(targets).max()), 3)
    problem = Problem(inputs, targets, hidden, reach)

    lower = np.full(hidden * (width + 2) + 1, -np.inf)
    if recipe.monotone:
        layers(lower, hidden)[0][:, :-1] = layers(lower, hidden)[1][:-1] = 0
    if start:
        weights, decay = start.weights, start.decay
    else:
        weights = np.maximum(np.random.default_rng(recipe.seed).uniform(-1, 1, len(lower)) / width, lower)
        layers(weights, hidden)[0][:, -1] = np.linspace(-1, 1, hidden + 2)[1:-1] * 1.5
        layers(weights, hidden)[1][:] = [2 / hidden] * hidden + [0]
        decay = 20.0 * width
    weights, decay, curve = levenberg_marquardt(problem, weights, lower, decay, recipe.max_iter)

    hidden_layer, output_layer = layers(weights, hidden)
    network = Network(
        centre=centre,
        scale=scale,
        hidden_weights=hidden_layer[:, :-1].T.copy(),
        hidden_biases=hidden_layer[:, -1].copy(),
        output_weights=output_layer[:-1] * 2 / reach,
        output_bias=float(output_layer[-1]) * 2 / reach,
        low=level - reach * spread,
        high=level + reach * spread,
    )
    return Fit(network, [error * spread**2 for error in curve], weights, decay)
