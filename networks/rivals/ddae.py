"""DDAE-SVR: support vector regression on the code of a deep denoising autoencoder."""

from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from networks.rivals.autoencoder import OPTIMISERS, Autoencoder
from scheme.arrays import Floats

KERNELS = ("linear", "poly", "rbf", "sigmoid")


def scaled_svr(kernel: str, C: float = 1.0, gamma: float | str = "scale") -> TransformedTargetRegressor:
    """An SVR on standardised targets, so that `C` and the width of its tube mean the same on any scale."""
    lower_powers = 1 if kernel == "poly" else 0  # without them a cubic kernel cannot draw a straight line
    return TransformedTargetRegressor(
        SVR(kernel=kernel, C=C, gamma=gamma, coef0=lower_powers, epsilon=0.3),
        transformer=StandardScaler(),
        check_inverse=False,
    )


class DDAESVRRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A stacked denoising autoencoder whose code feeds an SVR. It scales X and y itself.

    Parameters
    ----------
    depth : the number of encoding layers; the paper tries 2 to 5.
    hidden : the units in each.
    optimizer : "adam", "rmsprop", "momentum" or "gd".
    kernel : the SVR's: "linear", "poly", "rbf" or "sigmoid".
    C : the SVR's cost of errors; lower is smoother.
    noise : the standard deviation of the noise that training adds to the standardised inputs.
    max_iter : the mini-batch steps for each layer, and again for the whole stack.
    random_state : seeds the starting weights, the batches and the noise.

    Attributes
    ----------
    autoencoder_, svr_ : the two fitted stages.
    reconstruction_error_ : the MSE of restoring the standardised training inputs.
    n_iter_ : the steps of each phase of training.
    """

    def __init__(
        self,
        depth: int = 2,
        hidden: int = 20,
        optimizer: str = "adam",
        kernel: str = "rbf",
        C: float = 1.0,
        noise: float = 0.2,
        max_iter: int = 500,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.depth = depth
        self.hidden = hidden
        self.optimizer = optimizer
        self.kernel = kernel
        self.C = C
        self.noise = noise
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the autoencoder to X (n, d), then the SVR from its code to y (n,)."""
        self._check_parameters()
        inputs, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        self.scaler_ = StandardScaler().fit(inputs)
        inputs, random = self.scaler_.transform(inputs), check_random_state(self.random_state)

        self.autoencoder_ = Autoencoder.untrained([inputs.shape[1]] + [self.hidden] * self.depth, random)
        self.autoencoder_.train(inputs, self.optimizer, self.noise, self.max_iter, random)
        self.reconstruction_error_ = float(np.square(self.autoencoder_.signals(inputs)[-1] - inputs).mean())
        self.n_iter_ = self.max_iter
        # The sigmoid kernel saturates at the default gamma, and then fits worse than the mean.
        gamma = 0.5 / self.hidden if self.kernel == "sigmoid" else "scale"
        self.svr_ = scaled_svr(self.kernel, self.C, gamma).fit(self.autoencoder_.encode(inputs), targets)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predict (n,) from X (n, d)."""
        check_is_fitted(self)
        inputs = self.scaler_.transform(validate_data(self, X, dtype=np.float64, reset=False))
        return np.asarray(self.svr_.predict(self.autoencoder_.encode(inputs)))

    def _check_parameters(self) -> None:
        for name in "depth", "hidden", "max_iter":
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(self.noise, "noise", Real, min_val=0)
        for name, choices in ("optimizer", tuple(OPTIMISERS)), ("kernel", KERNELS):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
