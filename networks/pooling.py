"""Train a network that starts from a sensible weighting of its inputs, and leaves it only on evidence.

Weight decay pulls every weight towards zero. But the inputs here are near-parallel measures of one thing,
and a few dozen expert scores cannot tell them apart: the weights that come out are mostly noise. So each
input is blended with the inputs' expected combination before training, as far as the data allow. The blend
is linear and non-negative, so it folds back into the first layer, and a monotone network stays monotone.
"""

from dataclasses import dataclass, replace

import numpy as np

from networks.network import Network
from networks.search import search_hidden
from networks.training import Fit, Recipe, train
from scheme.arrays import Floats, Ints
from scheme.settings import ModelSettings

DEPARTURES = np.geomspace(0.03, 30, 19)
"""Candidates for how much the inputs' true weights differ, in units of their average weight."""


@dataclass(frozen=True)
class PooledFit:
    network: Network
    """On the inputs as given."""
    fit: Fit
    """On the blended inputs."""


def train_pooled(
    X: Floats,
    y: Floats,
    expected: Floats,
    settings: ModelSettings,
    folds: Ints | None,
    start: PooledFit | None = None,
) -> PooledFit:
    """Fit X (n, d) to y, expecting weights in the proportions of `expected` (d,).

    Without `folds`, a hidden size that was to be searched for is the default.
    """
    centre, scale = X.mean(axis=0), _spread(X)
    combination = expected / _spread(X @ expected)
    freedom = _freedom((X - centre) @ combination, (X - centre) / scale, y)
    blend = freedom * np.diag(1 / scale) + (1 - freedom) * combination[:, None]
    inputs = (X - centre) @ blend

    recipe = Recipe(trainer=settings.trainer, monotone=settings.monotone)
    if settings.hidden != "search":
        recipe = replace(recipe, hidden=settings.hidden)
    elif folds is not None:
        recipe = replace(recipe, hidden=search_hidden(inputs, y, folds, recipe))
    same_size = start and len(start.network.hidden_biases) == recipe.hidden
    fit = train(inputs, y, recipe, start.fit if start and same_size else None)

    weights = fit.network.hidden_weights / fit.network.scale[:, None]
    network = replace(
        fit.network,
        centre=centre,
        scale=np.ones(len(centre)),
        hidden_weights=blend @ weights,
        hidden_biases=fit.network.hidden_biases - fit.network.centre @ weights,
    )
    return PooledFit(network, fit)


def _spread(values: Floats) -> Floats:
    deviation = values.std(axis=0)
    return np.where(deviation < 1e-9, 1, deviation)


def _freedom(combined: Floats, inputs: Floats, y: Floats) -> float:
    """From 0 to 1, the posterior mean of how far the weights depart from the expected ones.

    It comes from the marginal likelihood of a linear model: y is a curve in the combination, plus Gaussian
    weights on what is left of each input.
    """
    rows, width = inputs.shape
    if rows < 10 or y.std() < 1e-9:
        return 0
    curve = np.linalg.qr(np.vander(combined, 3))[0]
    rest, unexplained = (each - curve @ (curve.T @ each) for each in (inputs, y))
    total = max(float(unexplained @ unexplained), 1e-18)
    sizes, directions = np.linalg.eigh(rest.T @ rest)
    along = (directions.T @ (rest.T @ unexplained)) ** 2

    average = np.hypot(combined @ y / rows, y.std() / np.sqrt(rows)) / width
    ratios = ((DEPARTURES * average) ** 2 / (total / rows))[:, None]
    inflation = 1 + ratios * sizes.clip(0)
    misfit = (total - (ratios * along / inflation).sum(axis=1)).clip(total * 1e-9)
    evidence = -(np.log(inflation).sum(axis=1) + (rows - 3) * np.log(misfit)) / 2
    posterior = np.exp(evidence - evidence.max())
    return float(np.average(np.minimum(DEPARTURES, 1), weights=posterior))
