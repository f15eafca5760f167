"""Binned calibration of one outcome: the reliability table and its summaries."""

from dataclasses import dataclass
from itertools import pairwise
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

    `ece_floor` is the ECE that a perfect forecaster would expect on these forecasts. All three are None
    without forecasts.
    """

    bins: tuple[Bin, ...]
    ece: float | None
    mce: float | None
    ece_floor: float | None


def wilson(hits: int, n: int) -> tuple[float, float]:
    """The 95% Wilson interval of a proportion."""
    centre = (hits + Z95**2 / 2) / (n + Z95**2)
    radius = Z95 * (hits * (n - hits) / n + Z95**2 / 4) ** 0.5 / (n + Z95**2)
    return max(centre - radius, 0.0) if hits else 0.0, min(centre + radius, 1.0) if hits < n else 1.0


def default_bins(n: int) -> int:
    return 5 if n < _FEW else 10


def equal_width(bins: int) -> Floats:
    return np.arange(bins + 1) / bins


def bin_of(p: Floats, edges: Floats) -> Ints:
    """Bins are closed on the left, and the last on both sides. Whole billionths keep 0.3 out of [0.2, 0.3)."""
    return np.searchsorted(np.rint(edges[1:-1] * _BILLION), np.rint(p * _BILLION), side="right")


def reliability(levels: Levels, edges: Floats) -> Reliability:
    if not levels.total:
        return Reliability((), None, None, None)
    index, p = bin_of(levels.p, edges), levels.p
    n, hits, expected, variance = (
        np.bincount(index, weights, len(edges) - 1).tolist()
        for weights in (levels.n, levels.hits, levels.n * p, levels.n * p * (1 - p))
    )
    bins = tuple(
        Bin(lower, upper, int(n[k]), expected[k] / n[k], hits[k] / n[k], *wilson(int(hits[k]), int(n[k])))
        for k, (lower, upper) in enumerate(pairwise(edges.tolist()))
        if n[k]
    )
    misses = [abs(each.observed - each.forecast) for each in bins]
    ece = sum(each.n * miss for each, miss in zip(bins, misses, strict=True)) / levels.total
    return Reliability(bins, ece, max(misses), float(np.sqrt(2 / np.pi * np.array(variance)).sum()) / levels.total)
