"""Runs a table's rules as one Great Expectations suite."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any

import great_expectations as gx
import numpy as np
import pandas as pd
from great_expectations.core.batch_definition import BatchDefinition
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations.expectation import Expectation

from scheme.arrays import Bools

_ONE_AT_A_TIME = Lock()  # threads that share a batch definition get one another's results


@dataclass(frozen=True, repr=False)
class Rule:
    """An expectation, and the values that should meet it. A null meets every rule."""

    description: str
    values: "pd.Series[Any]"
    expectation: Callable[..., Expectation]
    arguments: Mapping[str, Any]


def failures(rules: Mapping[str, Rule]) -> dict[str, Bools]:
    """For each rule, which of its values break it."""
    frame = pd.DataFrame({name: rule.values for name, rule in rules.items()})  # short columns end in nulls
    with _ONE_AT_A_TIME:
        batch = _batch_definition().get_batch({"dataframe": frame})
        expectations = [rule.expectation(column=name, **rule.arguments) for name, rule in rules.items()]
        outcome = batch.validate(
            gx.ExpectationSuite("input", expectations=expectations),
            result_format={"result_format": "COMPLETE", "return_unexpected_index_query": False},
        )
    failed = {name: np.zeros(len(rule.values), dtype=bool) for name, rule in rules.items()}
    for result in outcome.results:
        if not result.expectation_config or "unexpected_index_list" not in result.result:
            raise RuntimeError("Great Expectations could not evaluate a rule")
        failed[result.expectation_config.kwargs["column"]][result.result["unexpected_index_list"]] = True
    return failed


@cache
def _batch_definition() -> BatchDefinition[Any]:
    """In a context that writes no file, draws no progress bar and sends nothing."""
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
    )
    source = gx.get_context(project_config=config, mode="ephemeral").data_sources.add_pandas("input")
    return source.add_dataframe_asset("input").add_batch_definition_whole_dataframe("input")
