"""Binned calibration of one outcome: the reliability table and its summaries."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ledger.columns import Floats, Ints

Z95 = NormalDist().inv_cdf(0.975)

_BILLION = 10**9
_FEW = 100


@dataclass(frozen=True)
class Levels:
    """Forecasts of one outcome, pooled: `n` gave probability `p`, and `hits` of them came true.

    `p` ascends. This is all that calibration needs, and SQL can produce it with one GROUP BY.
    """

    p: Floats
    n: Ints
    hits: Ints

    @classmethod
    def of(cls, p: ArrayLike, y: ArrayLike) -> Self:
        """From single forecasts and their 0/1 outcomes."""
        values, index, n = np.unique(np.asarray(p, float), return_inverse=True, return_counts=True)
        return cls(values, n, np.bincount(index, np.asarray(y, float), len(values)).astype(np.int64))

    @property
    def total(self) -> int:
        return int(self.n.sum())

    @property
    def errors(self) -> Floats:
        """The sum of y - p at each level."""
        return self.hits - self.n * self.p

    @property
    def squared_errors(self) -> Floats:
        """The sum of (y - p)² at each level."""
        return self.hits * (1 - 2 * self.p) + self.n * self.p**2


@dataclass(frozen=True)
class Bin:
    """`forecast` is the bin's mean forecast. `low` and `high` are a 95% Wilson interval on `observed`."""

    lower: float
    upper: float
    n: int
    forecast: float
    observed: float
    low: float
    high: float


@dataclass(frozen=True)
class Reliability:
    """The non-empty bins, and the count-weighted mean (`ece`) and largest (`mce`) of |observed - forecast|.

    `ece_floor` is the ECE that a perfect forecaster would expect on these forecasts. `squared_error` has
    no such floor, so it can be compared across sample sizes, and can be negative. All are None without
    forecasts.
    """

    bins: tuple[Bin, ...]
    ece: float | None
    mce: float | None
    ece_floor: float | None
    squared_error: float | None


def wilson(hits: int, n: int) -> tuple[float, float]:
    """The 95% Wilson interval of a proportion."""
    if not n:
        return 0.0, 1.0
    centre = (hits + Z95**2 / 2) / (n + Z95**2)
    radius = Z95 * (hits * (n - hits) / n + Z95**2 / 4) ** 0.5 / (n + Z95**2)
    return max(centre - radius, 0.0) if hits else 0.0, min(centre + radius, 1.0) if hits < n else 1.0


def default_bins(n: int) -> int:
    return 5 if n < _FEW else 10


def equal_width(bins: int) -> Floats:
    return np.arange(bins + 1) / bins


def equal_count(levels: Levels, bins: int) -> Floats:
    """Edges that give bins of about equal counts. Equal forecasts share a bin, so there may be fewer."""
    before = np.cumsum(levels.n) - levels.n
    firsts = np.searchsorted(before, np.arange(1, bins) * levels.total / bins)
    inner = levels.p[firsts[firsts < len(levels.p)]]
    return np.concatenate([[0.0], np.unique(inner[inner > 0]), [1.0]])


def bin_of(p: Floats, edges: Floats) -> Ints:
    """Bins are closed on the left, and the last on both sides. Whole billionths keep 0.3 out of [0.2, 0.3)."""
    return np.searchsorted(np.rint(edges[1:-1] * _BILLION), np.rint(p * _BILLION), side="right")


def reliability(levels: Levels, edges: Floats) -> Reliability:
    """With e = y - p and sums over each bin:

    ece_floor = Σ sqrt(2/π · Σ p(1-p)) / N, and squared_error = Σ ((Σe)² - Σe²) / (n - 1) / N.
    """
    if not (total := levels.total):
        return Reliability((), None, None, None, None)
    index, expected = bin_of(levels.p, edges), levels.n * levels.p
    n, hits, forecast, variance, squares = (
        np.bincount(index, weights, len(edges) - 1)
        for weights in (levels.n, levels.hits, expected, expected * (1 - levels.p), levels.squared_errors)
    )
    bins = tuple(pooled(edges[k], edges[k + 1], n[k], hits[k], forecast[k]) for k in np.flatnonzero(n))
    errors = hits - forecast
    return Reliability(
        bins,
        ece=float(np.abs(errors).sum()) / total,
        mce=max(abs(each.observed - each.forecast) for each in bins),
        ece_floor=float(np.sqrt(2 / np.pi * variance).sum()) / total,
        squared_error=float(squared_error(n, errors, squares)),
    )


def squared_error(n: Floats | Ints, errors: Floats | Ints, squares: Floats | Ints) -> Floats:
    """From each bin's count, Σe and Σe², along the last axis."""
    found: Floats = (np.where(n > 1, errors**2 - squares, 0) / np.maximum(n - 1, 1)).sum(axis=-1) / n.sum(axis=-1)
    return found


def pooled(lower: float, upper: float, n: float, hits: float, expected: float) -> Bin:
    """The bin of `n` forecasts that sum to `expected`."""
    return Bin(float(lower), float(upper), int(n), float(expected / n), float(hits / n), *wilson(int(hits), int(n)))
