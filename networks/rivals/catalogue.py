"""Every method that `compare` sets against the hierarchy, each ready to tune itself inside `fit`.

All take X (classes, items) of item means as shares of their scale's top, with NaN for gaps, and predict the
expert's share. They need at least three training rows.
"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from networks.bp.regressor import BPRegressor
from networks.bp.training import TRAINERS
from networks.rivals.ahp import Matrix, implied_matrix, priorities
from networks.rivals.classical import (
    AHPRegressor,
    FuzzyRegressor,
    GreyRelationalRegressor,
    WeightedMeanRegressor,
    item_weights,
)
from networks.rivals.ddae import KERNELS, DDAESVRRegressor, scaled_svr
from scheme.arrays import Floats

MOST_ROWS_TO_TUNE_SVR = 900  # an SVR's cost grows with the square of the rows


@dataclass(frozen=True)
class Layout:
    """What the classical methods need to know about the columns of X and the scheme."""

    channels: Sequence[int]  # for each column, its channel's place in `weights`
    weights: Sequence[float]  # by channel; all zero means equal
    bounds: Sequence[float] = (0, 0.6, 0.7, 0.8, 0.9)  # the grades' lower bounds, in any order
    ahp: Matrix | None = None  # by channel; None takes the ratios of the weights

    def __post_init__(self) -> None:
        """Refuse a bad matrix now, not in the middle of a comparison."""
        if self.ahp is not None and len(priorities(self.ahp)) != len(self.weights):
            raise ValueError(f"The AHP matrix needs {len(self.weights)} rows, one for each channel.")


def rivals(layout: Layout) -> dict[str, BaseEstimator]:
    """The papers' methods and the `peers`, unfitted, by name."""
    by_channel = np.asarray(layout.weights) if any(layout.weights) else np.ones(len(layout.weights))
    weights = item_weights(by_channel, layout.channels)
    matrix = implied_matrix(by_channel) if layout.ahp is None else layout.ahp
    tree = DecisionTreeRegressor(min_samples_leaf=5, random_state=0)
    ddae = DDAESVRRegressor(max_iter=200)
    return {
        "Weighted mean": _filled(WeightedMeanRegressor(weights)),
        "AHP": _filled(AHPRegressor(matrix, layout.channels)),
        "Fuzzy comprehensive": _filled(FuzzyRegressor(weights, layout.bounds)),
        "Grey relational": _filled(GreyRelationalRegressor(weights)),
        **{f"Flat BP ({trainer})": _filled(BPRegressor(trainer=trainer)) for trainer in TRAINERS},
        **{f"SVR ({kernel})": _filled(StandardScaler(), _svr(kernel)) for kernel in KERNELS},
        "Decision tree": _filled(_tuned(tree, {"max_depth": [1, 2, 3, 4, 6, 8]})),
        "DDAE-SVR": _filled(_tuned(ddae, {"C": [0.2, 1]}, MOST_ROWS_TO_TUNE_SVR)),
        **peers(),
    }


def peers() -> dict[str, BaseEstimator]:
    """What a data scientist would try first, unfitted, by name."""
    boosting = GradientBoostingRegressor(
        n_estimators=150, subsample=0.5, max_features=0.3, min_samples_leaf=5, random_state=0
    )
    network = _QuietMLP(hidden_layer_sizes=(10,), activation="tanh", solver="lbfgs", random_state=0)
    mlp = _tuned(network, {"alpha": [0.3, 3, 10, 30, 100]})
    ridge = _filled(StandardScaler(), RidgeCV(np.logspace(-2, 5, 29)))
    return {
        "Ridge": _tuned(ridge, {"_imputer__add_indicator": [False, True]}),  # a gap may be telling
        "Gradient boosting": _filled(
            _tuned(boosting, {"learning_rate": [0.01, 0.03, 0.08], "max_depth": [2, 4]})
        ),
        "MLP": _filled(StandardScaler(), TransformedTargetRegressor(mlp, transformer=StandardScaler())),
    }


def _filled(*steps: BaseEstimator) -> Pipeline:
    """These steps, after each gap has been filled with its item's mean."""
    return make_pipeline(_Imputer(keep_empty_features=True), *steps)


def _svr(kernel: str) -> GridSearchCV:
    grid: dict[str, Sequence[float]] = {"regressor__C": [0.001, 0.01, 0.1]}
    if kernel != "linear":
        grid = {"regressor__C": [0.1, 0.5, 2.5], "regressor__gamma": [0.002, 0.01, 0.05]}
    return _tuned(scaled_svr(kernel), grid, MOST_ROWS_TO_TUNE_SVR)


def _tuned(
    model: BaseEstimator, grid: dict[str, Sequence[float]], most_rows: int | None = None
) -> GridSearchCV:
    """The model with the grid's best settings, fitted at last on all the rows."""
    return GridSearchCV(
        model, grid, scoring="neg_mean_squared_error", cv=_Folds(most_rows), error_score="raise"
    )


@dataclass(frozen=True)
class _Folds:
    """Three shuffled folds over at most so many rows."""

    most_rows: int | None

    def get_n_splits(self, *_: object, **__: object) -> int:
        return 3

    def split(
        self, X: Floats, *_: object, **__: object
    ) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        rows = np.random.default_rng(0).permutation(len(X))[: self.most_rows]
        for kept, held in KFold(self.get_n_splits()).split(rows):
            yield rows[kept], rows[held]


class _Imputer(SimpleImputer):  # type: ignore[misc]
    """An item that training never saw stays blank, or its jump from the filler 0 would shift predictions."""

    def fit(self, X: Floats, y: Floats | None = None) -> Self:
        self.unseen_ = np.isnan(np.asarray(X)).all(axis=0)
        super().fit(X, y)
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray(super().transform(np.where(self.unseen_, np.nan, X)))


class _QuietMLP(MLPRegressor):  # type: ignore[misc]
    """Weakly penalised candidates run out of iterations. The search judges them; a warning adds nothing."""

    def fit(self, X: Floats, y: Floats) -> Self:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            super().fit(X, y)
        return self
