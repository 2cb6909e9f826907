"""Measures of held-out predictions against the experts."""

import numpy as np
import pandas as pd

from scheme.arrays import Floats
from scheme.grades import Bands
from scheme.summary import Accuracy, Errors, HeldOut, Predictor

PREDICTORS: tuple[Predictor, ...] = ("mean", "weights", "network")


def squared_error_gap(one: Floats, other: Floats, expert: Floats) -> tuple[float, float]:
    """By how much `one`'s mean squared error exceeds `other`'s, and the paired standard error of that."""
    gaps = (one - expert) ** 2 - (other - expert) ** 2
    return float(gaps.mean()), float(gaps.std(ddof=1) / np.sqrt(len(gaps)))


def beats(one: Floats, other: Floats, expert: Floats) -> bool:
    """Whether `one` is nearer to the experts by over a paired standard error."""
    gap, error = squared_error_gap(one, other, expert)
    return gap < -error - 1e-12


def errors(prediction: Floats, expert: Floats, bands: Bands) -> Errors:
    return Errors(
        rmse=float(np.sqrt(np.mean((prediction - expert) ** 2))),
        mae=float(np.mean(np.abs(prediction - expert))),
        grade_agreement=float(np.mean(bands.index(prediction) == bands.index(expert))),
    )


def held_out_accuracy(table: pd.DataFrame, bands: Bands) -> HeldOut:
    """Summarise a table with the columns of `tables.HELD_OUT`."""
    predictors = [name for name in PREDICTORS if table[name].notna().all()]

    def accuracy(rows: pd.DataFrame) -> Accuracy:
        expert = rows["expert_score"].to_numpy()
        return Accuracy(
            classes=len(rows),
            errors={name: errors(rows[name].to_numpy(), expert, bands) for name in predictors},
        )

    within = None
    placed = table[table["department"].notna()]
    if placed["department"].nunique() > 1:
        # Each prediction is moved by its department's mean error, so knowing the department earns nothing.
        misses = placed[predictors].sub(placed["expert_score"], axis=0)
        offsets = misses.groupby(placed["department"]).transform("mean")
        within = accuracy((placed[predictors] - offsets).assign(expert_score=placed["expert_score"]))

    answers = table["answers"].to_numpy(np.int64)
    thirds = table.groupby(np.searchsorted(np.quantile(answers, [1 / 3, 2 / 3]), answers))
    by_size = {
        f"{rows['answers'].min()} to {rows['answers'].max()} answers": accuracy(rows) for _, rows in thirds
    }
    return HeldOut(overall=accuracy(table), within_departments=within, by_class_size=by_size)
