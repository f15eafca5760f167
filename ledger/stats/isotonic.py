"""CORP reliability (Dimitriadis, Gneiting and Jordan, 2021): calibration by isotonic regression, with no bins."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ledger.columns import Floats, Ints, starts
from ledger.stats.bins import Levels

_DRAWS = 200
_BAND_LEVELS = 150
_SEED = 2021


class Band(NamedTuple):
    """At each forecast `p`, where a calibrated forecaster's curve lies nine times in ten."""

    p: Floats
    low: Floats
    high: Floats


def isotonic(n: Ints, hits: Ints) -> Floats:
    """The non-decreasing frequencies closest to those observed."""
    from scipy.optimize import isotonic_regression

    fitted: Floats = isotonic_regression(hits / n, weights=n).x
    return fitted


@dataclass(frozen=True, eq=False)
class Corp:
    """The Brier score is `mcb` (miscalibration) - `dsc` (discrimination) + `unc` (uncertainty)."""

    levels: Levels
    fitted: Floats
    mcb: float
    dsc: float
    unc: float

    @property
    def curve(self) -> tuple[Floats, Floats]:
        """The corners of the curve: forecasts, and the frequencies fitted to them."""
        corner = starts(self.fitted) | starts(self.fitted[::-1])[::-1]
        return self.levels.p[corner], self.fitted[corner]

    @cached_property
    def band(self) -> Band:
        """The 90% consistency band, from outcomes redrawn from the forecasts with a fixed seed.

        Neighbouring levels are pooled first, far more finely than an isotonic fit can resolve.
        """
        p, n = self.levels.p, self.levels.n
        pool = np.flatnonzero(starts((np.cumsum(n) - n) * _BAND_LEVELS // n.sum(), np.floor(p * _BAND_LEVELS)))
        counts = np.add.reduceat(n, pool)
        means = np.minimum(np.add.reduceat(n * p, pool) / counts, 1)
        draws = np.random.default_rng(_SEED).binomial(counts, means, (_DRAWS, len(pool)))
        return Band(means, *np.quantile([isotonic(counts, hits) for hits in draws], [0.05, 0.95], axis=0))


def corp(levels: Levels) -> Corp | None:
    """With S the Brier score and r the isotonic fit: mcb = S(p) - S(r), unc = S(mean y), dsc = unc - S(r)."""
    if not (total := levels.total):
        return None
    fitted, rate = isotonic(levels.n, levels.hits), int(levels.hits.sum()) / total
    score = float(levels.squared_errors.sum()) / total
    recalibrated = float(Levels(fitted, levels.n, levels.hits).squared_errors.sum()) / total
    unc = rate * (1 - rate)
    return Corp(levels, fitted, max(score - recalibrated, 0.0), max(unc - recalibrated, 0.0), unc)
