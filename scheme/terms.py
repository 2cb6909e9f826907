"""Term names and their order."""

import re
from collections.abc import Iterable, Sequence

from scheme.errors import InputError, Problem

DEFAULT_SEASONS = {"spring": 0, "summer": 1, "autumn": 2, "fall": 2}
TERM_NAME = re.compile(r"(\d{4})((?:-[^\W_]+)+)")


def term_order(term: str, seasons: Sequence[str] | None = None) -> tuple[int, ...]:
    """The sort key of `YEAR-SEASON`: numbers as numbers, and words by their place in `seasons`."""
    match = TERM_NAME.fullmatch(term)
    if not match:
        remedy = "Name terms YEAR-SEASON, such as 2025-fall, 2025-1 or 2024-2025-2."
        raise InputError(Problem("", f"{term!r} is not a term's name", remedy))
    places = {word.casefold(): place for place, word in enumerate(seasons)} if seasons else DEFAULT_SEASONS
    parts = match[2].casefold().split("-")[1:]
    if unknown := [part for part in parts if not part.isdecimal() and part not in places]:
        cause = f"the place of the season {unknown[0]!r} in the year is unknown (term {term})"
        remedy = 'List the seasons in order under [calendar], such as seasons = ["winter", "spring", "fall"].'
        raise InputError(Problem("scheme.toml", cause, remedy))
    return (int(match[1]), *(int(part) if part.isdecimal() else places[part] for part in parts))


def in_order(terms: Iterable[str], seasons: Sequence[str] | None = None) -> list[str]:
    """Oldest first."""
    return sorted(terms, key=lambda term: (term_order(term, seasons), term))
