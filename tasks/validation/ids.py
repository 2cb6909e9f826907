"""Ids are text: `007`, `7`, `1E5` and `NA` are four of them."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scheme.arrays import Hashes
from scheme.validated import NO_RATER
from store.reading.raw_table import Column
from store.text import fold

NOBODY = ["", "-", "n/a", "anonymous", "anonym", "anonyme", "anónimo", "匿名", "匿名用户", "(空)"]
"""What survey tools write in place of a rater's id."""


def as_id(text: str) -> str:
    """With full-width letters and digits as plain ones."""
    return unicodedata.normalize("NFKC", text)


def respelt(texts: Iterable[str], known: Iterable[str]) -> list[str]:
    """Each text as the known name that differs from it in letter case alone, where there is just one."""
    spellings: dict[str, list[str]] = {}
    for name in set(known):
        spellings.setdefault(fold(name), []).append(name)
    return [same[0] if len(same := spellings.get(fold(text), [])) == 1 else as_id(text) for text in texts]


def hashed(ids: pa.Array) -> Hashes:
    """A hash of each id that is the same in every run, or `NO_RATER`."""
    ids = pc.utf8_normalize(ids, "NFKC")
    hashes = pd.util.hash_array(ids.to_numpy(zero_copy_only=False), categorize=False)
    nobody = pc.is_in(pc.utf8_lower(ids), pa.array(NOBODY)).to_numpy(zero_copy_only=False)
    return np.where(nobody, np.uint64(NO_RATER), hashes)


def raters(column: Column | None, rows: int) -> Hashes:
    return hashed(column.texts)[column.codes] if column else np.full(rows, NO_RATER, dtype=np.uint64)
