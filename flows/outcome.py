"""What a flow hands back to the command that started it. It stays in memory: Prefect stores none of it."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from scheme.errors import Problem
from scheme.summary import Summary


@dataclass(frozen=True)
class Outcome:
    state: Literal["published", "unchanged", "dry run"]
    summary: Summary
    """Of the revision that is now published, or that would be."""
    changes: pd.DataFrame | None = None
    """Who moved, or would, since the revision before."""
    warnings: tuple[Problem, ...] = ()
