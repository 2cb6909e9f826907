"""A trained three-layer BP network: what is stored, published and asked for scores."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from scheme.arrays import Floats


@dataclass(frozen=True, eq=False)
class Network:
    """d inputs, h tanh units and one sigmoid output, with the scaling that lets callers use their own units.

    If no weight is negative, a higher input never lowers the output.
    """

    centre: Floats  # (d,), taken from the inputs
    scale: Floats  # (d,), positive, then divides them
    hidden_weights: Floats  # (d, h)
    hidden_biases: Floats  # (h,)
    output_weights: Floats  # (h,)
    output_bias: float
    low: float  # the sigmoid's 0, in the target's units
    high: float  # the sigmoid's 1

    def predict(self, X: ArrayLike) -> Floats:
        """Score each row of X (n, d). Returns (n,)."""
        _, output_sums = self._sums(X)
        sigmoid: Floats = (1 + np.tanh(output_sums / 2)) / 2  # this form cannot overflow
        return self.low + (self.high - self.low) * sigmoid

    def slopes(self, X: ArrayLike, reference: ArrayLike) -> Floats:
        """The gain in score per unit of each input, on the way from `reference` (d,) to each row of X (n, d).

        Returns (n, d). This is the chain rule with secants for tangents (DeepLIFT's rescale rule), so each
        row of `slopes * (X - reference)` adds up to `predict(X) - predict(reference)`.
        """
        hidden_sums, output_sums = self._sums(X)
        hidden_reference, output_reference = self._sums(reference)
        through_hidden = _tanh_secant(hidden_sums, hidden_reference) * self.output_weights
        through_output = _tanh_secant(output_sums / 2, output_reference / 2) * (self.high - self.low) / 4
        return through_hidden @ self.hidden_weights.T * through_output[:, None] / self.scale

    def to_json(self) -> dict[str, Any]:
        """Plain lists and numbers, from which `from_json` restores every bit."""
        return {field.name: np.asarray(getattr(self, field.name)).tolist() for field in fields(self)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """The network that `to_json` described."""
        values: dict[str, Any] = {
            name: np.array(value, dtype=np.float64) if isinstance(value, list) else value
            for name, value in stored.items()
        }
        return cls(**values)

    def _sums(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """What enters the hidden units (n, h) and the output unit (n,)."""
        inputs = (np.atleast_2d(np.asarray(X, dtype=np.float64)) - self.centre) / self.scale
        hidden_sums = inputs @ self.hidden_weights + self.hidden_biases
        return hidden_sums, np.tanh(hidden_sums) @ self.output_weights + self.output_bias


def _tanh_secant(a: Floats, b: Floats) -> Floats:
    """(tanh a − tanh b) / (a − b), by an identity that stays accurate as a nears b."""
    gap = a - b
    shrinkage = np.divide(np.tanh(gap), gap, out=np.ones_like(gap), where=gap != 0)
    secant: Floats = shrinkage * (1 - np.tanh(a) * np.tanh(b))
    return secant
