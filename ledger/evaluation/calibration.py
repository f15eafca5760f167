"""A series' forecasts pooled by probability in SQL, and the calibration that follows from them."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from ledger import stats
from ledger.columns import Flags, Floats, Ints
from ledger.evaluation.choices import Choices
from ledger.evaluation.figures import Calibration
from ledger.evaluation.inquiry import Inquiry, count_where, number, scored, total
from ledger.evaluation.selection import Series
from ledger.evaluation.tallies import SLICE_KEYS
from ledger.markets import ONE
from ledger.settlement.measures import EXACT_UP_TO, POOL, POOLS
from ledger.stats import Bin, Levels, Line
from ledger.store import schema
from ledger.store.database import Select

CONFIDENT = 0.7

_s, _p = schema.standings.c, schema.pools.c
_ROLLED_UP = (
    sa.select(_p.pool, _p.n, _p.hits, _p.p)
    .where(_p.series == sa.bindparam("series"), _p.pool < sa.bindparam("beyond"))
    .order_by(_p.pool)
)


class Binning(NamedTuple):
    bins: int
    equal_count: bool

    @classmethod
    def of(cls, choices: Choices, size: int) -> "Binning":
        return cls(choices.bins or stats.default_bins(size), choices.equal_count)

    def edges(self, levels: Levels) -> Floats:
        return stats.equal_count(levels, self.bins) if self.equal_count else stats.equal_width(self.bins)

    def __str__(self) -> str:
        return f"{self.bins} bins of equal {'count' if self.equal_count else 'width'}"


def _pooled(position: int, size: int, bins: int, *first: sa.ColumnElement[object]) -> Select:
    p = _s[f"p{position + 1}"]
    # The bin is part of the key, so that no pool straddles an edge.
    key = [p] if size <= EXACT_UP_TO else [p // number(POOL), p * number(bins) // number(ONE)]
    sums = total(p).label("p"), sa.func.count().label("n"), count_where(_s.outcome == number(position)).label("hits")
    return sa.select(*first, *sums).select_from(schema.standings).group_by(*first, *key).order_by(*first, *key)


def levels(inquiry: Inquiry, series: Series, size: int, bins: int) -> list[Levels]:
    """One for each calibrated outcome of a series of that size."""
    if not (outcomes := series.market.calibrated):
        return []
    if size <= EXACT_UP_TO:
        # Forecasts are nearly all distinct, so grouping them in SQL would sort them and save no rows.
        statement = sa.select(_s.outcome, _s.p1, _s.p2).where(scored(series))
        found = inquiry.numbers(f"{series}: forecasts and outcomes", inquiry.selection.narrow(statement, _s.fixture))
        p = (found["p1"], found["p2"], ONE - found["p1"] - found["p2"])
        return [Levels.of(p[k] / ONE, found["outcome"] == k) for k in range(len(outcomes))]
    if not inquiry.selection.conditions() and ONE % (bins * POOL) == 0:  # No stored pool straddles an edge.
        purpose, beyond = f"{series}: forecasts pooled by outcome and probability", len(outcomes) * POOLS
        found = inquiry.numbers(purpose, _ROLLED_UP, series=series.id, beyond=beyond)
        return [_levels(found, found["pool"] // POOLS == k) for k in range(len(outcomes))]
    pooled = []
    for position, outcome in enumerate(outcomes):
        statement = inquiry.selection.narrow(_pooled(position, size, bins).where(scored(series)), _s.fixture)
        pooled.append(_levels(inquiry.numbers(f"{series}: forecasts of {outcome}, pooled", statement)))
    return pooled


def _levels(pools: dict[str, Ints], rows: Flags | slice = slice(None)) -> Levels:
    return Levels(pools["p"][rows] / pools["n"][rows] / ONE, pools["n"][rows], pools["hits"][rows])


def by_slice(
    inquiry: Inquiry, series: Series, size: int, choices: Choices, by: str
) -> dict[str, dict[str, Calibration]]:
    found: dict[str, dict[str, Calibration]] = {}
    for position, outcome in enumerate(series.market.calibrated):
        statement = (
            _pooled(position, size, Binning.of(choices, size).bins, SLICE_KEYS[by])
            .join(schema.fixtures, schema.fixtures.c.id == _s.fixture)
            .where(scored(series), *inquiry.selection.conditions())
        )
        rows = inquiry.rows(f"{series}: forecasts of {outcome}, pooled by {by} and probability", statement)
        for key, pools in groupby(rows, lambda row: row[0]):
            p, n, hits = np.array([pool[1:] for pool in pools], np.int64).T
            each = Levels(p / n / ONE, n, hits)
            figures = calibration(each, stats.calibration_line(each), Binning.of(choices, each.total))
            found.setdefault(str(key), {})[outcome] = figures
    return found


def calibration(levels: Levels, line: Line | None, binning: Binning) -> Calibration:
    table, corp = stats.reliability(levels, binning.edges(levels)), stats.corp(levels)
    return Calibration(
        ece=table.ece,
        mce=table.mce,
        ece_floor=table.ece_floor,
        squared_error=table.squared_error,
        bias=stats.residuals(levels).mean if levels.total else None,
        mcb=corp.mcb if corp else None,
        dsc=corp.dsc if corp else None,
        unc=corp.unc if corp else None,
        auc=stats.auc(levels),
        slope=line.slope if line else None,
        slope_low=line.low if line else None,
        slope_high=line.high if line else None,
        intercept=line.intercept if line else None,
        z=stats.spiegelhalter(levels),
        bins=table.bins,
        corp=corp,
    )


def confident(outcomes: Sequence[Levels]) -> Bin | None:
    """The outcomes that were given `CONFIDENT` or more. A forecast has at most one."""
    sides = [(each.p, each.n, each.hits) for each in outcomes]
    if len(sides) == 1:
        sides += [(1 - p, n, n - hits) for p, n, hits in sides]
    n = hits = expected = 0
    for p, count, came_true in sides:
        sure = np.round(p, 9) >= CONFIDENT
        n, hits, expected = n + count[sure].sum(), hits + came_true[sure].sum(), expected + (count * p)[sure].sum()
    return stats.pooled(CONFIDENT, 1, n, hits, expected) if n else None
