"""The stretch of scores that a chart or a column of marks covers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from scheme.grades import Bands


@dataclass(frozen=True)
class Span:
    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float | None], step: float = 0.1) -> Self:
        """The whole steps that hold all the values, with none on an edge unless it is 0 or 1."""
        known = [value for value in values if value is not None] or [0.0, 1.0]
        low, high = math.ceil(min(known) / step - 1.1), math.floor(max(known) / step + 1.1)
        return cls(max(0.0, round(low * step, 6)), min(1.0, round(high * step, 6)))

    def at(self, value: float) -> str:
        """How far along, for CSS."""
        return f"{100 * (value - self.low) / (self.high - self.low):.1f}%"

    def ticks(self, step: float) -> list[float]:
        """Whole steps, or of a long span every second or third."""
        steps = round((self.high - self.low) / step)
        return [round(self.low + step * place, 6) for place in range(0, steps + 1, math.ceil(steps / 6))]

    def bands(self, bands: Bands) -> list[tuple[str, float, float]]:
        """The name, start and end of each grade that the span reaches."""
        edges = [min(max(edge, self.low), self.high) for edge in (*bands.bounds, 1.0)]
        return [band for band in zip(bands.names, edges, edges[1:], strict=False) if band[1] < band[2]]
