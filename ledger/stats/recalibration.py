"""Recalibration: Platt, isotonic and temperature scaling, fitted once or walking forward.

Forecasts are pooled on a fixed, fine grid of log-odds, each pool standing at its mean. So a refit costs the
same however long the history is, and nothing about a later forecast can reach an earlier fit.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from ledger.columns import Floats, Ints, factorise, starts
from ledger.stats.bins import Levels, bin_of, equal_width, squared_error
from ledger.stats.calibration import calibration_line, expit, logit
from ledger.stats.comparison import Interval, Moments, t_interval
from ledger.stats.isotonic import isotonic
from ledger.stats.scores import FLOOR

Method = Literal["platt", "isotonic", "temperature"]
METHODS: tuple[Method, ...] = get_args(Method)

EDGE = 0.001
"""Isotonic output stays this far from 0 and 1."""

_POOLS_PER_LOGIT, _JOINT_POOLS_PER_LOGIT = 200, 40
_POWERS = (0.01, 100.0)
_GROUPS = 40


@dataclass(frozen=True, eq=False)
class Calibrator:
    """Turns a model's probabilities into better calibrated ones. It was fitted on `n` results.

    `parameters` has, for each outcome (only the first, of two): with `platt`, its intercept and slope; with
    `isotonic`, a row of forecasts above a row of what they become. With `temperature` it has that alone.
    """

    method: Method
    outcomes: int
    n: int
    parameters: tuple[Floats, ...]

    def __call__(self, p: ArrayLike) -> Floats:
        """Takes one forecast or rows of them. With two outcomes, a number or a flat list is of the first outcome."""
        given = np.asarray(p, float)
        if self.outcomes == 2 and given.ndim < 2:
            return self(np.column_stack([given.ravel(), 1 - given.ravel()]))[:, 0].reshape(given.shape)
        if given.shape[-1:] != (self.outcomes,) or not ((given >= 0) & (given <= 1)).all():
            raise ValueError(f"each forecast must be {self.outcomes} probabilities from 0 to 1")
        return self._of_rows(given.reshape(-1, self.outcomes)).reshape(given.shape)

    def _of_rows(self, p: Floats) -> Floats:
        if self.method == "temperature":
            return _tempered(np.log(np.maximum(p, FLOOR)), 1 / float(self.parameters[0][0]))
        mapped = [
            expit(own[0] + own[1] * logit(column)) if self.method == "platt" else np.interp(column, own[0], own[1])
            for own, column in zip(self.parameters, p.T, strict=False)
        ]
        weights = np.maximum(np.column_stack(mapped if self.outcomes > 2 else [mapped[0], 1 - mapped[0]]), FLOOR)
        shares: Floats = weights / weights.sum(axis=1, keepdims=True)
        return shares


def _tempered(logs: Floats, power: float) -> Floats:
    weights = np.exp(power * (logs - logs.max(axis=1, keepdims=True)))
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


class _Pools:
    """Running sums of some columns, and a count, over the rows that share a key."""

    def __init__(self, keys: Floats, columns: Floats) -> None:
        first, self._pool = factorise(*np.rint(keys).astype(np.int64).T)
        self._rows = np.column_stack([np.ones(len(columns)), columns])
        self._sums = np.zeros((len(first), self._rows.shape[1]))

    def add(self, rows: slice) -> Floats:
        """Takes in more rows. Gives the count and the sums of each pool that has any."""
        np.add.at(self._sums, self._pool[rows], self._rows[rows])
        return self._sums[self._sums[:, 0] > 0]


def _levels(sums: Floats) -> Levels:
    n, p, hits = sums.T
    return Levels(p / n, n.astype(np.int64), hits.astype(np.int64))


def _platt(sums: Floats) -> Floats:
    """Unpenalised. Forecasts that admit no finite line are left as they are."""
    line = calibration_line(_levels(sums))
    return np.array([line.intercept, line.slope] if line else [0.0, 1.0])


def _isotonic(sums: Floats) -> Floats:
    """Straight lines between the centres of the isotonic fit's steps, each with one more result that goes as forecast.

    Plain steps follow the noise, and give certainty to a lucky run at either end.
    """
    levels = _levels(sums)
    n, p, hits = np.add.reduceat(sums, np.flatnonzero(starts(isotonic(levels.n, levels.hits)))).T
    fitted = np.maximum.accumulate((hits + p / n) / (n + 1))
    return np.array([[0, *(p / n).clip(FLOOR, 1 - FLOOR), 1], np.clip([0, *fitted, 1], EDGE, 1 - EDGE)])


def _temperature(sums: Floats) -> Floats:
    """Where the log loss, which is convex in 1 / T, stops falling."""
    from scipy.optimize import brentq

    n, logs, happened = sums[:, 0], sums[:, 1:-1] / sums[:, :1], sums[:, -1].sum()

    def slope(power: float) -> float:
        return float(n @ (_tempered(logs, power) * logs).sum(axis=1) - happened)

    if abs(slope(1)) < 1e-12:
        return np.ones(1)
    low, high = _POWERS
    power = low if slope(low) >= 0 else high if slope(high) <= 0 else brentq(slope, low, high, xtol=1e-9)
    return np.array([1 / power])


def _learners(method: Method, p: Floats, outcome: Ints) -> list[tuple[_Pools, Callable[[Floats], Floats]]]:
    if method == "temperature":
        logs = np.log(np.maximum(p, FLOOR))
        logs = logs - logs[:, -1:]
        columns = np.column_stack([logs, logs[np.arange(len(p)), outcome]])
        return [(_Pools(logs[:, :-1] * _JOINT_POOLS_PER_LOGIT, columns), _temperature)]
    return [
        (_Pools(logit(p[:, [k]]) * _POOLS_PER_LOGIT, np.column_stack([p[:, k], outcome == k])), fitter)
        for fitter in [_platt if method == "platt" else _isotonic]
        for k in range(p.shape[1] if p.shape[1] > 2 else 1)
    ]


def fits(method: Method, p: Floats, outcome: Ints, sizes: Ints) -> Iterator[Calibrator]:
    """A calibrator for each of the ascending `sizes`, fitted on that many of the first rows."""
    learners = _learners(method, p, outcome)
    for start, stop in pairwise([0, *sizes.tolist()]):
        parameters = tuple(fitter(pools.add(slice(start, stop))) for pools, fitter in learners)
        yield Calibrator(method, p.shape[1], stop, parameters)


def fit(method: Method, p: Floats, outcome: Ints) -> Calibrator:
    """Fitted on every row. Its gain on those same rows flatters it."""
    return next(fits(method, p, outcome, np.array([len(p)])))


def walk(method: Method, p: Floats, outcome: Ints, targets: Floats, known: Ints) -> Floats:
    """Recalibrates each target by a fit on the first `known` rows of `p` and `outcome` alone."""
    order = np.argsort(known, kind="stable")
    first = np.flatnonzero(starts(known[order]))
    found = np.empty_like(targets)
    for rows, calibrator in zip(
        np.split(order, first[1:]), fits(method, p, outcome, known[order][first]), strict=False
    ):
        found[rows] = calibrator(targets[rows])
    return found


class CalibrationChange(NamedTuple):
    """The squared calibration error, summed over outcomes, and a 95% interval of `after` minus `before`."""

    before: float
    after: float
    low: float | None
    high: float | None


def calibration_change(before: Floats, after: Floats, outcome: Ints, bins: int) -> CalibrationChange:
    """The interval is a jackknife that leaves out each of 40 groups of fixtures from both sides at once."""
    groups = min(_GROUPS, len(outcome))
    (was, was_without), (now, now_without) = (_squared_errors(p, outcome, bins, groups) for p in (before, after))
    interval: Interval = (None, None)
    if groups == _GROUPS:
        spread = (groups - 1) * (now_without - was_without)
        interval = t_interval(Moments.of(now - was + spread.mean() - spread))
    return CalibrationChange(was, now, *interval)


def _squared_errors(p: Floats, outcome: Ints, bins: int, groups: int) -> tuple[float, Floats]:
    """Of the whole sample, and without each group."""
    found = np.zeros(groups + 1)
    for k in range(p.shape[1] if p.shape[1] > 2 else 1):
        errors, cell = (outcome == k) - p[:, k], np.arange(len(p)) % groups * bins + bin_of(p[:, k], equal_width(bins))
        sums = [np.bincount(cell, errors**power, (groups + 1) * bins).reshape(-1, bins) for power in range(3)]
        with np.errstate(invalid="ignore"):  # A single forecast leaves nothing without its group.
            found += squared_error(*(each.sum(axis=0) - each for each in sums))
    return float(found[-1]), found[:-1]
