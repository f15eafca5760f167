"""A light frame to draw in.

Matplotlib's axes and ticks cost more than everything drawn on them, so a panel puts its few grid
lines and labels straight onto the figure.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox, BboxTransform
from numpy.typing import ArrayLike

Range = tuple[float, float]
Ticks = Mapping[float, str]

DPI = 96
INK = "#444b52"


class Canvas:
    """A figure whose places are given in CSS pixels from its lower left corner."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.width, self.height = size
        self.figure = Figure(figsize=(self.width / DPI, self.height / DPI), dpi=DPI)
        self.sheet = Panel(self, (0, self.width), (0, self.height), (0, self.width), (0, self.height))


class Panel:
    """The part of a canvas that lies `across` and `up`, showing the ranges `x` and `y`."""

    def __init__(self, canvas: Canvas, across: Range, up: Range, x: Range, y: Range) -> None:
        self.x, self.y, self._canvas, self._across, self._up = x, y, canvas, across, up
        shown = Bbox(np.transpose([x, y]))
        place = Bbox(np.transpose([across, up]) / (canvas.width, canvas.height))
        self._transform = BboxTransform(shown, place) + canvas.figure.transFigure

    def line(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        self._canvas.figure.add_artist(Line2D(np.asarray(x), np.asarray(y), transform=self._transform, **style))

    def strokes(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        """Separate straight lines. `x` and `y` each have a row for every line, with its two ends."""
        gapped = (np.pad(np.asarray(ends, float), ((0, 0), (0, 1)), constant_values=np.nan).ravel() for ends in (x, y))
        self.line(*gapped, **style)

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, **style: Any) -> None:
        corners = np.vstack([np.column_stack([x, low]), np.column_stack([x, high])[::-1]])
        self._canvas.figure.add_artist(Polygon(corners, transform=self._transform, **style))

    def text(self, x: float, y: float, words: str, **style: Any) -> None:
        self._canvas.figure.text(x, y, words, transform=self._transform, **style)

    def grid(self, x: Ticks, y: Ticks) -> None:
        """A faint line at each tick, labelled below or to the left."""
        across = [(at, at) for at in x] + [self.x] * len(y)
        self.strokes(across, [self.y] * len(x) + [(at, at) for at in y], color="#e2e5e8", linewidth=0.6, zorder=0)
        for at, label in x.items():
            self._canvas.sheet.text(_scaled(at, self.x, self._across), self._up[0] - 15, label, ha="center")
        for at, label in y.items():
            self._canvas.sheet.text(self._across[0] - 5, _scaled(at, self.y, self._up) - 4, label, ha="right")

    def label(self, x: str = "", y: str = "") -> None:
        if x:
            self._canvas.sheet.text(sum(self._across) / 2, self._up[0] - 32, x, ha="center")
        if y:
            self._canvas.sheet.text(12, sum(self._up) / 2, y, ha="center", rotation=90, rotation_mode="anchor")


def _scaled(value: float, source: Range, target: Range) -> float:
    return float(np.interp(value, source, target))


def padded(values: ArrayLike) -> Range:
    """A range with some room around the values, even if they are all the same."""
    low, high = float(np.min(values)), float(np.max(values))
    room = (high - low) * 0.06 or 0.1
    return low - room, high + room


def ticks(shown: Range, *, whole: bool = False) -> Ticks:
    """A few round numbers in a range."""
    found = MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole).tick_values(*shown)
    inside = (round(float(at), 9) for at in found if shown[0] <= at <= shown[1])
    return {at: f"{at:z,.9g}".replace("-", "−") for at in inside}
