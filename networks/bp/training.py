"""Train one BP network on raw inputs and targets: standardise, run a trainer, and undo the scaling."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from networks.bp.backprop import Problem, layers
from networks.bp.descent import descend
from networks.bp.levenberg import levenberg_marquardt
from networks.bp.network import Network
from networks.bp.prior import Prior, State
from scheme.arrays import Floats

TRAINERS = ("lm", "adaptive", "momentum", "gd")
SCOUTS, SCOUTED_ROWS = 4, 8000


@dataclass(frozen=True)
class Recipe:
    """How to train a network."""

    hidden: int = 7
    trainer: str = "lm"
    monotone: bool = True
    max_iter: int = 100  # epochs; `lm` stops sooner once it has converged, the others use them all
    seed: int = 0
    same_units: bool = True  # the inputs share a scale, so one that hardly varies should count for little
    regularised: bool = True  # False minimises the bare squared error, as the papers do
    rate: float | None = None  # of the first-order trainers; None works out a safe one

    def __post_init__(self) -> None:
        if self.trainer not in TRAINERS:
            raise ValueError(f"trainer must be one of {', '.join(TRAINERS)}, not {self.trainer!r}")
        for name, value in ("hidden", self.hidden), ("max_iter", self.max_iter):
            if not isinstance(value, int | np.integer) or value < 1:
                raise ValueError(f"{name} must be a whole number from 1 up, not {value!r}")


@dataclass(frozen=True, eq=False)
class Fit:
    """A trained network, and how it came about."""

    network: Network
    curve: list[float]  # the training MSE after each epoch, in the target's units
    state: State  # where the trainer stopped, for a warm start


def train(X: ArrayLike, y: ArrayLike, recipe: Recipe, start: Fit | None = None) -> Fit:
    """Fit X (n, d) to y (n,). `start`, a fit by the same recipe on some of these rows, saves epochs."""
    X, y = np.asarray_chkfinite(X, dtype=np.float64), np.asarray_chkfinite(y, dtype=np.float64)
    inputs = _Standardised(X, recipe.same_units)
    target = _Standardised(y[:, None], same_units=False)
    level, spread = float(target.centre[0]), float(target.scale[0] * target.varies[0])
    # The sigmoid spans twice the targets' range, so classes beyond any seen in training still differ.
    reach = 2 * max(float(np.abs(target.columns[0]).max()), 3)
    problem = Problem(inputs.columns, target.columns[0], recipe.hidden, reach)

    state, errors = _run_trainer(problem, recipe, start)

    hidden_layer, output_layer = layers(state.weights.astype(np.float64), recipe.hidden)
    output_layer *= 2 / reach  # reach · tanh(s / reach) is a sigmoid of 2s / reach
    network = Network(
        centre=inputs.centre,
        scale=inputs.scale,
        hidden_weights=(hidden_layer[:, :-1] * inputs.varies).T.copy(),  # a constant input taught nothing
        hidden_biases=hidden_layer[:, -1].copy(),
        output_weights=output_layer[:-1],
        output_bias=float(output_layer[-1]),
        low=level - reach * spread,
        high=level + reach * spread,
    )
    return Fit(network, [error / len(y) * spread**2 for error in errors], state)


def _run_trainer(problem: Problem, recipe: Recipe, start: Fit | None) -> tuple[State, list[float]]:
    """The last state, and the squared error after each epoch."""
    prior = Prior.of(problem, recipe.monotone)
    state = start.state if start else _best_start(problem, prior, recipe)
    return _run_from(state, problem, prior, recipe)


def _run_from(state: State, problem: Problem, prior: Prior, recipe: Recipe) -> tuple[State, list[float]]:
    if recipe.trainer == "lm":
        epochs = levenberg_marquardt(problem, prior, state)
    else:
        epochs = descend(problem, prior, state, recipe.trainer, recipe.rate)
    errors = []
    for reached, error in islice(epochs, recipe.max_iter):
        state = reached
        errors.append(error)
    return state, errors or [problem.forward(state.weights).squared_error]


def _best_start(problem: Problem, prior: Prior, recipe: Recipe) -> State:
    """With many rows, the best of several fits on samples, which are cheap and end in different minima."""
    if recipe.trainer != "lm" or len(problem.targets) < SCOUTS * SCOUTED_ROWS:
        return _first_state(problem, prior, recipe)
    states = []
    for turn in range(SCOUTS):
        rows = problem.sample(SCOUTED_ROWS, turn)
        part = replace(problem, inputs=problem.inputs[:, rows].copy(), targets=problem.targets[rows].copy())
        first = _first_state(problem, prior, replace(recipe, seed=recipe.seed + turn), width=1 + 2 * turn)
        states.append(_run_from(first, part, prior, recipe)[0])
    return min(states, key=lambda state: problem.forward(state.weights).squared_error)


def _first_state(problem: Problem, prior: Prior, recipe: Recipe, width: int = 1) -> State:
    """The prior's centre, with the d input weights of each unit drawn within ±width/d."""
    limit = width / (len(problem.inputs) - 1)
    drawn = np.random.default_rng(recipe.seed).uniform(np.maximum(prior.lower, -limit), limit)
    weights = prior.centre + prior.decays * drawn.astype(prior.centre.dtype)
    return State(weights, prior.first_guess if recipe.regularised else prior.first_guess._replace(noise=0))


class _Standardised:
    """A table (n, d), centred and scaled, as `columns` (d + 1, n) in single precision above a row of ones."""

    def __init__(self, table: Floats, same_units: bool) -> None:
        deviations = table.T.copy()
        self.centre = deviations.mean(axis=1)
        deviations -= self.centre[:, None]
        variance = np.einsum("ij,ij->i", deviations, deviations) / len(table)
        self.varies = variance > np.square(1e-12 * self.centre)  # by more than rounding
        if same_units:
            variance = (variance + variance.mean()) / 2
        self.scale = np.where(self.varies, np.sqrt(variance), 1)
        self.columns = np.ones((len(deviations) + 1, len(table)), dtype=np.float32)
        np.multiply(deviations, (self.varies / self.scale)[:, None], out=self.columns[:-1])
