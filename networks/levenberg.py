"""Levenberg-Marquardt, with lower bounds on the weights and Bayesian regularisation."""

import numpy as np
from scipy.linalg.lapack import dposv, dtrtri

from networks.backprop import Problem, layers
from networks.network import Floats


def levenberg_marquardt(
    problem: Problem, weights: Floats, lower: Floats, decay: float, max_iter: int
) -> tuple[Floats, float, list[float]]:
    """Returns the weights, the decay that the evidence chose, and the mean squared error by epoch."""
    hidden, rows = problem.hidden, len(problem.targets)
    mean, precision, tuned = np.zeros_like(weights), np.ones_like(weights), np.zeros(len(weights), bool)
    layers(mean, hidden)[0][:, -1] = np.linspace(-1, 1, hidden + 2)[1:-1] * 1.5
    layers(mean, hidden)[1][:-1] = 2 / hidden
    layers(precision, hidden)[1][:-1] = hidden
    layers(tuned, hidden)[0][:, :-1] = True
    forward = problem.forward(weights)
    noise, damping, curve = max(forward.squared_error / rows, 1e-6), 1.0, []
    for _ in range(max_iter):
        precision[tuned] = decay
        penalty = noise * precision
        jacobian = problem.jacobian(forward, slice(None))
        curvature = (jacobian @ jacobian.T).astype(np.float64)
        gradient = jacobian @ forward.errors + penalty * (weights - mean)
        cost = forward.squared_error + penalty @ (weights - mean) ** 2
        free = np.flatnonzero((weights > lower) | (gradient < 0))
        while damping < 1e10:
            factor, step, failed = dposv(
                curvature[free][:, free] + np.diag(penalty[free] + damping), gradient[free]
            )
            trial = weights.copy()
            trial[free] -= step
            trial = np.maximum(trial, lower)
            attempt = problem.forward(trial)
            gain = cost - attempt.squared_error - penalty @ (trial - mean) ** 2
            if not failed and gain > 0:
                break
            damping *= 10
        else:
            break
        weights, forward = trial, attempt
        curve.append(forward.squared_error / rows)
        determined = 1 - (penalty[free] + damping) * np.square(np.triu(dtrtri(factor)[0])).sum(axis=1)
        noise = max((forward.squared_error + 1) / max(rows + 1 - determined.sum(), 1), 1e-6)
        typical = 0.05 / len(problem.inputs)
        decay = (determined[tuned[free]].sum() + 0.5) / (np.square(weights[tuned]).sum() + 0.5 * typical)
        damping = max(damping / 10, 1e-3)
        if gain < 0.1 * noise:
            break
    return weights, decay, curve or [forward.squared_error / rows]
