"""Calibration of one outcome without bins: the logistic slope, tests, and the verdict on a series."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ledger.columns import Floats
from ledger.stats.bins import Z95, Levels
from ledger.stats.comparison import Moments
from ledger.stats.scores import FLOOR

FEWEST = 30
"""With fewer forecasts than this, calibration gets no verdict."""

SLOPE_PRECISION = 0.25
"""There is enough data once a calibrated model's slope would be known to within this much."""

_ALPHA = 0.05
_STEPS = 60


def logit(p: Floats) -> Floats:
    """Certain forecasts count as one billionth short of certain."""
    inside = np.clip(p, FLOOR, 1 - FLOOR)
    return np.log(inside / (1 - inside))


def expit(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(x / 2)


@dataclass(frozen=True)
class Line:
    """logit P(y) = intercept + slope · logit p. A slope below 1 is overconfident; `error` is its standard error."""

    intercept: float
    slope: float
    error: float

    @property
    def low(self) -> float:
        return self.slope - Z95 * self.error

    @property
    def high(self) -> float:
        return self.slope + Z95 * self.error


def _information(x: Floats, weights: Floats) -> Floats:
    weighted = weights * x
    cross = weighted.sum()
    return np.array([[weights.sum(), cross], [cross, (weighted * x).sum()]])


def _separated(levels: Levels) -> bool:
    """Whether a threshold parts the hits from the misses, so that the best slope is infinite."""
    hit, missed = levels.p[levels.hits > 0], levels.p[levels.hits < levels.n]
    return not (len(hit) and len(missed)) or hit.min() >= missed.max() or missed.min() >= hit.max()


def calibration_line(levels: Levels, start: Line | None = None) -> Line | None:
    """The unpenalised logistic regression of y on logit p, by Newton's method. None if it has no finite fit."""
    if _separated(levels):
        return None
    x, n, hits = logit(levels.p), levels.n, levels.hits
    beta = np.array([start.intercept, start.slope] if start else [0.0, 1.0])
    reach = 1 + np.abs(x).max()
    for _ in range(_STEPS):
        fitted = expit(beta[0] + beta[1] * x)
        errors, information = hits - n * fitted, _information(x, n * fitted * (1 - fitted))
        covariance = np.linalg.pinv(information, hermitian=True)
        step = covariance @ np.array([errors.sum(), (errors * x).sum()])
        if (size := np.abs(step).max()) < 1e-7:
            intercept, slope = (beta + step).tolist()
            return Line(intercept, slope, math.sqrt(covariance[1, 1])) if covariance[1, 1] > 0 else None
        # Far from the fit a full step overshoots, so it is cut to one that the likelihood surely rewards.
        beta += step * (math.log1p(size * reach) / (size * reach) if size * reach > 1 else 1)
    return None


def spiegelhalter(levels: Levels) -> float | None:
    """z = Σ (y - p)(1 - 2p) / sqrt(Σ (1 - 2p)² p(1 - p)), standard normal for a calibrated forecaster."""
    weight = 1 - 2 * levels.p
    variance = float((levels.n * weight**2 * levels.p * (1 - levels.p)).sum())
    return float((levels.errors * weight).sum()) / math.sqrt(variance) if variance > 0 else None


def auc(levels: Levels) -> float | None:
    """How often a match where the outcome happened had the higher forecast. Ties count as half."""
    misses = levels.n - levels.hits
    pairs = int(levels.hits.sum()) * int(misses.sum())
    return float((levels.hits * (np.cumsum(misses) - misses / 2)).sum()) / pairs if pairs else None


def residuals(levels: Levels) -> Moments:
    """Those of y - p. Their mean is the bias."""
    return Moments(levels.total, float(levels.errors.sum()), float(levels.squared_errors.sum()))


def _expected_information(levels: Levels) -> Floats:
    p = np.clip(levels.p, FLOOR, 1 - FLOOR)
    return _information(logit(p), levels.n * p * (1 - p))


def score_test(levels: Levels) -> float:
    """The p-value of Rao's score test that the intercept is 0 and the slope is 1."""
    score = np.array([levels.errors.sum(), (levels.errors * logit(levels.p)).sum()])
    information = _expected_information(levels)
    statistic = max(float(score @ np.linalg.pinv(information, 1e-10, hermitian=True) @ score), 0.0)
    return math.erfc(math.sqrt(statistic / 2)) if len(levels.p) == 1 else math.exp(-statistic / 2)


@dataclass(frozen=True)
class Judgement:
    """Whether a series is calibrated.

    A backtest is `miscalibrated` when the score test rejects at 5% over its outcomes. A live record is
    looked at every week, so only the drift alarm makes it that; the test alone makes it `doubtful`.
    `needed` estimates how many more matches would give the slope to within `SLOPE_PRECISION`.
    """

    verdict: Literal["too few", "consistent", "doubtful", "miscalibrated"]
    fault: Literal["overconfident", "underconfident", "biased"] | None
    p_value: float | None
    needed: int | None


def judge(outcomes: Sequence[Levels], lines: Sequence[Line | None], alarm: bool | None = None) -> Judgement:
    """Given each outcome's levels and line, and for a live record whether its drift alarm has sounded."""
    needed = min((more for more in map(_needed, outcomes) if more is not None), default=None)
    if not outcomes or (outcomes[0].total < FEWEST and not alarm):
        return Judgement("too few", None, None, needed)
    p_values = list(map(score_test, outcomes))
    p_value = min(min(p_values) * len(outcomes), 1.0)
    if p_value >= _ALPHA and not alarm:
        return Judgement("consistent", None, p_value, needed)
    return Judgement(
        "doubtful" if alarm is False else "miscalibrated", _fault(lines[int(np.argmin(p_values))]), p_value, needed
    )


def _fault(line: Line | None) -> Literal["overconfident", "underconfident", "biased"]:
    if line is not None and line.high < 1:
        return "overconfident"
    return "underconfident" if line is not None and line.low > 1 else "biased"


def _needed(levels: Levels) -> int | None:
    if len(levels.p) < 2:
        return None
    (count, cross), (_, square) = _expected_information(levels)
    if (precision := square - cross**2 / count) < 1e-9:
        return None
    return max(math.ceil(levels.total * (Z95 / SLOPE_PRECISION) ** 2 / precision) - levels.total, 0)
