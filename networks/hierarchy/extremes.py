"""An extra input for when experts mind a class's weakest sides, or its strongest, more than its average.

One layer of non-negative weights can hardly form a minimum: that takes differences between inputs. The
mean of the lowest inputs is itself monotone, so a network that is given it stays monotone.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from networks.bp.network import Network
from scheme.arrays import Floats

SHARE = 0.25
"""Of the inputs, those that count as extreme."""


@dataclass(frozen=True, eq=False)
class Extreme:
    """The mean of a class's lowest or highest inputs, each in standard deviations from the typical."""

    typical: Floats
    scale: Floats
    lowest: bool

    def weights(self, X: Floats) -> Floats:
        """(n, d) what each input's distance from the typical counts for."""
        count, standard = math.ceil(SHARE * X.shape[1]), (X - self.typical) / self.scale
        chosen = np.argsort(standard if self.lowest else -standard, axis=1)[:, :count]
        weights = np.zeros(X.shape)
        np.put_along_axis(weights, chosen, 1 / count, axis=1)
        return weights / self.scale

    def of(self, X: Floats) -> Floats:
        """(n,)"""
        count, ordered = math.ceil(SHARE * X.shape[1]), np.sort((X - self.typical) / self.scale, axis=1)
        return np.asarray((ordered[:, :count] if self.lowest else ordered[:, -count:]).mean(axis=1))

    def appended(self, X: Floats) -> Floats:
        return np.column_stack([X, self.of(X)])


@dataclass(frozen=True, eq=False)
class NetworkWithExtreme:
    """A network whose last input is an `Extreme` of the others. It can stand wherever a network does."""

    network: Network
    extreme: Extreme

    def predict(self, X: Floats) -> Floats:
        return self.network.predict(self.extreme.appended(X))

    def slopes(self, X: Floats, reference: Floats) -> Floats:
        """As `Network.slopes`, for the one reference at which the extreme is zero: the typical class."""
        slopes = self.network.slopes(self.extreme.appended(X), np.append(reference, 0))
        return slopes[:, :-1] + slopes[:, -1:] * self.extreme.weights(X)

    def to_json(self) -> dict[str, Any]:
        extreme = {name: np.asarray(value).tolist() for name, value in vars(self.extreme).items()}
        return self.network.to_json() | {"extreme": extreme}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        network, extreme = dict(stored), stored["extreme"]
        del network["extreme"]
        typical, scale = np.array(extreme["typical"]), np.array(extreme["scale"])
        return cls(Network.from_json(network), Extreme(typical, scale, extreme["lowest"]))
