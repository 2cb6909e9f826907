"""Charts as inline SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import leather
import numpy as np
from markupsafe import Markup

from reports.span import Span

ACCENT, FAINT_ACCENT, GREY = "#1f5a8c", "#1f5a8c70", "#5b6673"
MOST_DOTS = 600
MOST_EPOCHS = 50
MOST_TERM_LABELS = 4


def agreement(expert: Sequence[float], predicted: Sequence[float]) -> Markup:
    """A dot for each held-out class, or for an even sample of many, about the line of full agreement."""
    span = Span.around([*expert, *predicted])
    axis = _Axis(span.low, span.high, {tick: f"{tick:.1f}" for tick in span.ticks(0.1)})
    chart = _chart(axis, axis, "The experts' score", "Predicted score")
    dots = _thinned(list(zip(expert, predicted, strict=True)), MOST_DOTS)
    chart.add_series(leather.Series([(span.low,) * 2, (span.high,) * 2]), _Line(GREY, 1, "5 4"))
    chart.add_series(leather.Series(dots), _Dots(FAINT_ACCENT, 2.6))
    return _svg(chart, 400, 380, "Predicted scores against the experts' scores")


def trend(terms: Sequence[str], means: Sequence[float | None], others: Sequence[float | None] = ()) -> Markup:
    """`means` as a line with dots, and `others` as a dashed one. Empty if there is no line to draw."""
    if sum(mean is not None for mean in means) < 2:
        return Markup()
    span = Span.around([*means, *others], 0.05)
    places = range(len(terms) - 1, -1, -math.ceil(len(terms) / MOST_TERM_LABELS))
    room = len(terms) / 10
    chart = _chart(
        _Axis(-room, len(terms) - 1 + room, {place: terms[place] for place in places}),
        _Axis(span.low, span.high, {tick: f"{tick:.2f}" for tick in span.ticks(0.05)}),
    )
    if any(other is not None for other in others):
        chart.add_series(leather.Series(list(enumerate(others))), _Line(GREY, 1.5, "5 4"))
    for shape in (_Line(ACCENT, 2), _Dots(ACCENT, 3.5)):
        chart.add_series(leather.Series(list(enumerate(means))), shape)
    return _svg(chart, 440, 250, "The mean score in each term")


def training_curve(squared_errors: Sequence[float]) -> Markup:
    """The root of the error, epoch by epoch, on an axis from zero."""
    points = _thinned(list(enumerate(np.sqrt(squared_errors).tolist(), start=1)), MOST_EPOCHS)
    epochs, top = len(squared_errors), Span.around([math.sqrt(max(squared_errors))], 0.02).high
    chart = _chart(
        _Axis(0.5, epochs + 0.5, {1: "1", epochs: f"{epochs:,}"}), _Axis(0, top, {0: "0", top: f"{top:.2f}"})
    )
    chart.add_series(leather.Series(points), _Line(ACCENT, 2))
    chart.add_series(leather.Series(points[-1:]), _Dots(ACCENT, 3))
    return _svg(chart, 200, 130, "Training error in each epoch")


@dataclass(frozen=True)
class _Axis:
    """A scale for leather with the ticks that it is given. Its own widens the range and is slower."""

    low: float
    high: float
    labels: dict[float, str]

    def contains(self, value: float) -> bool:
        return self.low <= value <= self.high

    def project(self, value: float, start: float, end: float) -> float:
        return round(start + (end - start) * (value - self.low) / (self.high - self.low), 1)

    def ticks(self) -> list[float]:
        return list(self.labels)

    def format_tick(self, value: float, *_: int) -> str:
        return self.labels[value]


class _NoLegend:
    """The caption says what is what: leather's legend tells series apart by colour alone."""

    def legend_to_svg(self, *_: object) -> list[object]:
        return []


class _Line(_NoLegend, leather.Line): ...  # type: ignore[misc]


class _Dots(_NoLegend, leather.Dots): ...  # type: ignore[misc]


def _chart(x: _Axis, y: _Axis, x_title: str | None = None, y_title: str | None = None) -> Any:
    chart = leather.Chart()
    chart.set_x_scale(x)
    chart.set_y_scale(y)
    chart.add_x_axis(name=x_title)
    chart.add_y_axis(name=y_title)
    return chart


def _svg(chart: Any, width: int, height: int, description: str) -> Markup:
    attributes = {"viewBox": f"0 0 {width} {height}", "role": "img", "aria-label": description}
    root = ElementTree.Element("svg", attributes)
    root.append(chart.to_svg_group(width, height))
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _thinned(points: list[tuple[Any, float]], most: int) -> list[tuple[Any, float]]:
    """Evenly spaced, with the first and the last."""
    return [
        points[place] for place in np.linspace(0, len(points) - 1, min(most, len(points))).round().astype(int)
    ]
