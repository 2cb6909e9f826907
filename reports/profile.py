"""A class's or a department's indicators, beside the means of the groups that it belongs to."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

from reports.comparison import Comparison
from reports.handout import indicator_measure
from reports.span import Span

ALWAYS_SPANNED = (0.65, 1.0)
"""So that small differences look small."""


class Indicator(NamedTuple):
    """Mean ratings, as shares of the scale's top."""

    name: str
    own: float | None
    department: float | None
    university: float | None


@dataclass(frozen=True)
class Profile:
    channels: dict[str, list[Indicator]]
    span: Span

    @property
    def compares(self) -> bool:
        """Whether any group is large enough to show."""
        rows = chain.from_iterable(self.channels.values())
        return any(row.department is not None or row.university is not None for row in rows)

    @classmethod
    def of(
        cls, rows: Iterable[tuple[str, str, float | None]], department: str | None, means: Comparison
    ) -> Self:
        """A row is a channel, an indicator and the class's own value, if it is a class's."""
        channels: dict[str, list[Indicator]] = {}
        values: list[float | None] = []
        for channel, name, own in rows:
            measure = indicator_measure(channel, name)
            group = means.departments.get((measure, department)) if department else None
            if own is not None or group is not None:
                indicator = Indicator(name, own, group, means.university.get(measure))
                channels.setdefault(channel, []).append(indicator)
                values += indicator[1:]
        return cls(channels, Span.around([*values, *ALWAYS_SPANNED]))
