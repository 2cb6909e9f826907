"""The three first-order trainers: plain descent, momentum, and momentum with an adaptive rate.

They have no curvature to weigh the evidence with, so the prior keeps the strength that it starts with.
"""

from collections.abc import Iterator

import numpy as np

from networks.bp.backprop import Pass, Problem
from networks.bp.prior import Penalty, Prior, State
from networks.rivals.optimisers import Momentum

INERTIA = 0.9
GROW, SHRINK = 1.05, 0.7


def descend(
    problem: Problem, prior: Prior, start: State, trainer: str, rate: float | None
) -> Iterator[tuple[State, float]]:
    """Yield the state and its squared error after each epoch, without end.

    `rate` multiplies the gradient of half the mean squared error; None takes one that suits the data.
    """
    weights, strength = start
    rows, penalty, forward = len(problem.targets), prior.penalty(strength), problem.forward(weights)
    rule = Momentum(rate or _safe_rate(problem, forward, penalty), 0 if trainer == "gd" else INERTIA)
    while True:
        gradient = (problem.gradient(forward) + penalty.gradient(weights)) / rows
        trial = np.maximum(weights + rule.step(gradient), prior.lower)
        attempt = problem.forward(trial)
        if trainer == "adaptive":
            # Undo every rise. MATLAB lets 4% pass, but on noisy scores that is much of what can be learnt.
            fell = attempt.squared_error + penalty(trial) < forward.squared_error + penalty(weights)
            rule.rate *= GROW if fell else SHRINK
            if not fell:
                trial, attempt, rule.change = weights, forward, 0.0
        weights, forward = trial, attempt
        yield State(weights, strength), forward.squared_error


def _safe_rate(problem: Problem, forward: Pass, penalty: Penalty) -> float:
    """One over a bound on the steepest curvature at the start: half the rate at which descent diverges."""
    jacobian = problem.jacobian(forward, problem.sample(400))
    trace = np.square(jacobian).sum(axis=0).mean()
    return float(1 / (trace + penalty.stiffness.max() / len(problem.targets)))
