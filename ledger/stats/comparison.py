"""Differences between forecasters, with intervals for one look and for a record that is watched every week."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeVar

import numpy as np

from ledger.columns import Floats, Ints
from ledger.stats.scores import by_outcome

Interval = tuple[float, float] | tuple[None, None]

_Z99 = 2.576
_MOST_NEEDED = 10**7
_FEWEST = 30
_SURPRISES = 5
_ROUNDING = 2e-6  # A smaller difference may be no more than rounding.
_Spread = TypeVar("_Spread", float, Floats)


class Moments(NamedTuple):
    """A sample's size, sum and sum of squares."""

    n: int
    total: float
    squares: float

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(len(values), float(values.sum()), float(np.square(values).sum()))

    @property
    def mean(self) -> float:
        return self.total / self.n

    @property
    def variance(self) -> float:
        """Of the mean. It takes two values."""
        return max(self.squares - self.total * self.mean, 0.0) / (self.n - 1) / self.n


def _student(centre: float, variance: float, freedom: float) -> Interval:
    from scipy.special import stdtrit

    radius = float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return centre - radius, centre + radius


def t_interval(sample: Moments) -> Interval:
    """The 95% interval of the mean."""
    return _student(sample.mean, sample.variance, sample.n - 1) if sample.n > 1 else (None, None)


def welch(a: Moments, b: Moments) -> Interval:
    """The 95% interval of a's mean minus b's, without assuming equal variances."""
    if min(a.n, b.n) < 2:
        return None, None
    variance = a.variance + b.variance
    freedom = variance**2 / (a.variance**2 / (a.n - 1) + b.variance**2 / (b.n - 1)) if variance > 1e-100 else 1
    return _student(a.mean - b.mean, variance, freedom)


def clustered(values: Floats, cluster: Ints) -> Interval:
    """The 95% interval of the mean, where values in one cluster may be dependent."""
    groups, index = np.unique(cluster, return_inverse=True)
    if (count := len(groups)) < 2:
        return None, None
    mean = float(values.mean())
    variance = float(np.square(np.bincount(index, values - mean)).sum()) / len(values) ** 2 * count / (count - 1)
    return _student(mean, variance, count - 1)


class Differences(NamedTuple):
    """For each fixture, `d` is A's score minus B's, and `v` is the square of half the range that d could take."""

    d: Floats
    v: Floats
    rho: float

    @classmethod
    def of(cls, metric: str, a: Floats, b: Floats, outcome: Ints) -> Self:
        """From two forecasters' probabilities on the same fixtures."""
        possible = by_outcome(metric, a) - by_outcome(metric, b)
        rho = 1.0 if metric == "rps" or (metric == "brier" and a.shape[1] == 2) else 10.0
        return cls(possible[np.arange(len(a)), outcome], np.ptp(possible, axis=1) ** 2 / 4, rho)


def sequential_radius(spread: _Spread, rho: float, alpha: float = 0.05) -> _Spread:
    """How far Σd strays from its expectation at any time at all, but for a chance of alpha, where `spread` is Σv.

    sqrt((V + ρ) ln((V + ρ) / (ρ α²))), from Hoeffding's lemma, a normal mixture and Ville's inequality.
    """
    radius: _Spread = ((spread + rho) * np.log((spread + rho) / (rho * alpha**2))) ** 0.5
    return radius


@dataclass(frozen=True)
class Comparison:
    """`difference` is the mean of A's score minus B's, so negative is better for A.

    `low` and `high` hold for one look, and the sequential interval for any number. When the verdict is
    undecided, `needed` estimates how many more matches would settle a difference of this size.
    """

    n: int
    difference: float | None
    low: float | None
    high: float | None
    sequential_low: float | None
    sequential_high: float | None
    verdict: Literal["better", "worse", "undecided"]
    needed: int | None


def _fewest_for_t(sample: Moments, differences: Differences | Moments) -> float:
    """The size from which a verdict can rest on the t interval.

    Where upsets are rare, a sample that lacks them has both a wrong mean and a small variance. So the squared
    deviations must add up to those of a few swings across a fixture's whole range.
    """
    if sample.n < 2 or (variance := sample.variance * sample.n) < _ROUNDING**2:
        return math.inf
    swing = 4 * float(differences.v.mean()) if isinstance(differences, Differences) else 0.0
    return max(_FEWEST, _SURPRISES * swing / variance)


def compare(differences: Differences | Moments, *, watched: bool) -> Comparison:
    """The verdict uses the sequential interval for a `watched` record, or a sample too thin for the t interval.

    Moments alone cannot give that interval, so with them those cases are undecided.
    """
    sample = differences if isinstance(differences, Moments) else Moments.of(differences.d)
    if not sample.n:
        return Comparison(0, None, None, None, None, None, "undecided", None)
    sizes = np.unique(np.geomspace(sample.n, max(_MOST_NEEDED, sample.n), 2000).round())
    low, high = t_interval(sample)
    always: tuple[float | None, float | None] = (None, None)
    radii = np.full(len(sizes), np.inf)
    if isinstance(differences, Differences):
        radii = sequential_radius(differences.v.mean() * sizes, differences.rho) / sizes
        always = (sample.mean - float(radii[0]), sample.mean + float(radii[0]))
    if not watched and high is not None:
        shrinking = (high - sample.mean) * np.sqrt(sample.n / sizes)
        radii = np.where(sizes >= _fewest_for_t(sample, differences), shrinking, radii)
    settled = np.flatnonzero(np.maximum(radii, _ROUNDING) < abs(sample.mean))
    if len(settled) and not settled[0]:
        return Comparison(sample.n, sample.mean, low, high, *always, "better" if sample.mean < 0 else "worse", None)
    needed = int(sizes[settled[0]]) - sample.n if len(settled) else None
    return Comparison(sample.n, sample.mean, low, high, *always, "undecided", needed)


def detectable_gap(live: Differences, backtest: Moments) -> float | None:
    """The half-width by which a live record's mean must differ from its backtest's, however often one looks.

    The live side spends 4% of the error on all looks, and the backtest 1% on its one.
    """
    if not len(live.d) or backtest.n < 2:
        return None
    radius = sequential_radius(float(live.v.sum()), live.rho, 0.04) / len(live.d)
    return float(radius) + _Z99 * math.sqrt(backtest.variance)
