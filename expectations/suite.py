"""Runs a table's rules as one Great Expectations suite."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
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
from great_expectations.expectations.core.expect_column_values_to_be_unique import (
    ExpectColumnValuesToBeUnique,
)
from great_expectations.expectations.expectation import Expectation

from scheme.arrays import Bools

SHORT = 20

_verdicts: dict[str, Bools] = {}
_ONE_AT_A_TIME = Lock()  # threads that share a batch definition get one another's results


@dataclass(frozen=True, repr=False)
class Rule:
    """An expectation, and the values that should meet it. A null meets every rule."""

    description: str
    values: "pd.Series[Any]"
    expectation: Callable[..., Expectation]
    arguments: Mapping[str, Any]

    @property
    def key(self) -> str:
        """Equal for two rules that must have the same outcome."""
        return repr((self.expectation, self.arguments, self.values.tolist()))


def failures(rules: Mapping[str, Rule]) -> dict[str, Bools]:
    """For each rule, which of its values break it.

    An expectation costs 20 ms however few its values. Channels and terms mostly ask the same thing, such as
    whether 1 to 5 lie between 1 and 5, so a short question is put once.
    """
    codes, questions = {}, {}
    for name, rule in rules.items():
        codes[name], distinct = pd.factorize(rule.values, sort=True, use_na_sentinel=False)
        if rule.expectation is ExpectColumnValuesToBeUnique:
            codes[name], distinct = np.arange(len(rule.values)), pd.Index(rule.values)
        questions[name] = replace(rule, values=pd.Series(distinct))
    keys = {name: rule.key for name, rule in questions.items() if len(rule.values) <= SHORT}
    with _ONE_AT_A_TIME:
        verdicts = {name: _verdicts[key] for name, key in keys.items() if key in _verdicts}
        verdicts |= _validate({name: rule for name, rule in questions.items() if name not in verdicts})
        _verdicts.update({key: verdicts[name] for name, key in keys.items()})
    return {name: verdicts[name][codes[name]] for name in rules}


def _validate(rules: Mapping[str, Rule]) -> dict[str, Bools]:
    if not rules:
        return {}
    frame = pd.DataFrame({name: rule.values for name, rule in rules.items()})  # short columns end in nulls
    expectations = [rule.expectation(column=name, **rule.arguments) for name, rule in rules.items()]
    outcome = (
        _batch_definition()
        .get_batch({"dataframe": frame})
        .validate(
            gx.ExpectationSuite("input", expectations=expectations),
            result_format={"result_format": "COMPLETE", "return_unexpected_index_query": False},
        )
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
