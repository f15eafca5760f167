"""Calibration of one outcome without bins: the logistic slope, tests, and the verdict on a series."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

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
_STEPS = 200
_FLAT = 1e-9


def logit(p: Floats) -> Floats:
    """Certain forecasts count as one billionth short of certain."""
    inside = np.clip(p, FLOOR, 1 - FLOOR)
    return np.log(inside / (1 - inside))


def expit(x: Floats) -> Floats:
    p: Floats = np.exp(-np.logaddexp(0, -x))
    return p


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


class _Information(NamedTuple):
    """Fisher's information about a line's `height` at `centre` and its `slope`. There, the two are uncorrelated."""

    centre: float
    height: float
    slope: float

    @classmethod
    def of(cls, x: Floats, variances: Floats) -> Self:
        height = float(variances.sum())
        centre = float((variances * x).sum()) / height if height else 0.0
        return cls(centre, height, float((variances * (x - centre) ** 2).sum()))


def _separated(x: Floats, levels: Levels) -> bool:
    """Whether a threshold parts the hits from the misses, so that the best slope is infinite."""
    hit, missed = x[levels.hits > 0], x[levels.hits < levels.n]
    return not (len(hit) and len(missed)) or hit.min() >= missed.max() - _FLAT or missed.min() >= hit.max() - _FLAT


def calibration_line(levels: Levels, start: Line | None = None) -> Line | None:
    """The unpenalised logistic regression of y on logit p, by Newton's method. None if it has no finite fit."""
    x, n, hits = logit(levels.p), levels.n, levels.hits
    if _separated(x, levels):
        return None

    def loss(line: Floats) -> float:
        logits = line[0] + line[1] * x
        return float((n * np.logaddexp(0, logits) - hits * logits).sum())

    flat = np.array([math.log(hits.sum() / (n - hits).sum()), 0.0])
    line = min(flat, np.array([start.intercept, start.slope] if start else [0.0, 1.0]), key=loss)
    for _ in range(_STEPS):
        fitted = expit(line[0] + line[1] * x)
        errors, information = hits - n * fitted, _Information.of(x, n * fitted * (1 - fitted))
        if not information.slope:
            break
        rise = errors.sum() / information.height
        turn = (errors * (x - information.centre)).sum() / information.slope
        step = np.array([rise - turn * information.centre, turn])
        if (gain := rise**2 * information.height + turn**2 * information.slope) < 1e-14:
            intercept, slope = (line + step).tolist()
            return Line(intercept, slope, information.slope**-0.5)
        # Far from the fit a full step can overshoot. Close to it, the loss changes by less than its rounding.
        while gain > 1e-6 and loss(line + step) > loss(line):
            step /= 2
        line += step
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


def _variances(levels: Levels) -> Floats:
    """Of one outcome at each level, if the forecasts are right."""
    return np.maximum(levels.p * (1 - levels.p), FLOOR)


def score_test(levels: Levels) -> float:
    """The p-value of Rao's score test that the intercept is 0 and the slope is 1, or of the first if p never varies.

    With few forecasts near 0 or 1 the statistic has a longer tail than its χ², which would reject too often.
    So the χ² is stretched to the statistic's exact variance (Satterthwaite) wherever that is larger.
    """
    from scipy.special import chdtrc

    if not levels.total:
        return 1.0
    x, variances = logit(levels.p), _variances(levels)
    information = _Information.of(x, levels.n * variances)
    directions = [np.full(len(x), information.height**-0.5)]
    if np.ptp(x) > _FLAT:
        directions.append((x - information.centre) * information.slope**-0.5)
    statistic = sum((levels.errors * direction).sum() ** 2 for direction in directions)
    leverage, freedom = np.square(directions).sum(axis=0), len(directions)
    excess = (levels.n * variances * (1 - 6 * variances) * leverage**2).sum()
    stretch = 1 + max(excess, 0) / (2 * freedom)
    return float(chdtrc(freedom / stretch, statistic / stretch))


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
    precision = _Information.of(logit(levels.p), levels.n * _variances(levels)).slope
    if precision <= levels.total * 1e-6:
        return None
    return max(math.ceil(levels.total * (Z95 / SLOPE_PRECISION) ** 2 / precision) - levels.total, 0)
