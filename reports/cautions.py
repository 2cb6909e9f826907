"""Grades that a person should look at before relying on them."""

import numpy as np
import pandas as pd

from scheme.channels import CHANNELS
from scheme.grades import DECIMALS, Bands

NEAR = 0.005
THIN = 10
LOW_RESPONSE = 0.4
FAR = 0.25
"""Of the ranking. The two scores are on different scales, so only their ranks compare."""
FEWEST_RANKED = 20


def with_cautions(grades: pd.DataFrame, bands: Bands) -> pd.DataFrame:
    """The grades with `margin` to the nearest bound, decisive `answers`, and the `cautions` in words."""
    distances = np.abs(grades["score"].to_numpy(np.float64)[:, None] - [*bands.bounds[1:], np.inf])
    answers = sum(grades[f"{name}_answers"] for name, channel in CHANNELS.items() if channel.decisive)
    grades = grades.assign(margin=distances.min(axis=1).round(DECIMALS), answers=answers)
    graded = grades["score"].notna()
    grades = grades.assign(
        near=(grades["margin"] <= NEAR) & grades["override_reason"].isna(),
        thin=graded & (grades["answers"] < THIN),
        quiet=graded & (grades["response_rate"] < LOW_RESPONSE),
        overridden=grades["override_reason"].notna(),
    )
    words = {
        "overridden": "grade set by a person",
        "near": "near a boundary",
        "thin": "thinly rated",
        "quiet": "low response rate",
    }
    flags = grades[list(words)].to_numpy(bool).tolist()
    return grades.assign(
        cautions=[
            ", ".join(text for text, on in zip(words.values(), row, strict=True) if on) for row in flags
        ]
    )


def far_from_raw(grades: pd.DataFrame) -> pd.DataFrame:
    """Classes whose `rank` and `raw_rank`, both from the top, are far apart; the furthest first."""
    ranked = grades.dropna(subset=["score", "raw_score"])
    ranks = ranked[["score", "raw_score"]].rank(ascending=False).astype(int)
    ranked = ranked.assign(rank=ranks["score"], raw_rank=ranks["raw_score"])
    ranked = ranked.assign(shift=(ranked["rank"] - ranked["raw_rank"]).abs())
    far = (ranked["shift"] >= FAR * len(ranked)) & (len(ranked) >= FEWEST_RANKED)
    return ranked[far].sort_values("shift", ascending=False, kind="stable")
