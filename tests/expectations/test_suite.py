from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from expectations import rules
from expectations.suite import failures
from scheme.scales import Scale


def test_rules_of_different_lengths_are_judged_together():
    failed = failures(
        {
            "a": rules.on_scale("answers", np.array([1, 5, np.nan, np.inf, 0.99]), Scale(1, 5)),
            "b": rules.unique("once", ["x", None, "x"]),
            "c": rules.filled("filled", []),
        }
    )
    assert {name: np.flatnonzero(rows).tolist() for name, rows in failed.items()} == {
        "a": [3, 4],
        "b": [0, 2],
        "c": [],
    }


def test_every_failure_is_reported_not_just_the_first_hundreds():
    assert failures({"a": rules.in_roster(np.zeros(1000, dtype=np.int64))})["a"].all()


def test_threads_get_their_own_results():
    def failing(place):
        return failures({"a": rules.in_roster((np.arange(8) != place).astype(np.int64))})["a"].argmax()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(failing, range(8))) == list(range(8))


def test_a_rule_that_cannot_be_evaluated_does_not_pass():
    with pytest.raises(RuntimeError):
        failures({"a": rules.on_scale("answers", np.array(["text"]), Scale(1, 5))})


def test_nothing_is_printed_or_written(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    failures({"a": rules.filled("filled", ["x"])})
    assert (tuple(capfd.readouterr()), list(tmp_path.iterdir())) == (("", ""), [])
