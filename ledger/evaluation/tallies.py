"""Counts and summed scores: of each series, and of its slices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from ledger import stats
from ledger.columns import Ints, starts
from ledger.evaluation.figures import Metric, Scores
from ledger.evaluation.inquiry import Inquiry, count_where, number, total
from ledger.evaluation.selection import Series
from ledger.markets import ONE, Market
from ledger.records import State, Track
from ledger.settlement.measures import LEADS, MEASURES, sliced
from ledger.store import schema

_LEAD_NAMES = (*LEADS, "a week or more")

_v, _s, _x, _b = schema.forecast_states.c, schema.standings.c, schema.fixtures.c, schema.bounds.c

SLICE_KEYS: dict[str, sa.ColumnElement[Any]] = {
    "competition": _x.competition,
    "season": _x.season,
    "month": _x.month,
    "lead": sa.case(
        *((_s.deadline - _s.made_at < number(limit), number(n)) for n, limit in enumerate(LEADS.values())),
        else_=number(len(LEADS)),
    ),
}
_CELL = SLICE_KEYS | {"outcome": _s.outcome}
_SUMS = [
    count_where(each) if isinstance(each.type, sa.Boolean) else total(each)
    for each in (measure(_s) for measure in MEASURES.values())
]


class Sums(NamedTuple):
    """The `MEASURES` of some scored forecasts."""

    n: int = 0
    leaks: int = 0
    impossible: int = 0
    brier: int = 0
    log_loss: int = 0
    rps: int = 0
    p1: int = 0
    p2: int = 0
    p3: int = 0
    y1: int = 0
    y2: int = 0
    y3: int = 0
    coarse_rps: int = 0
    coarse_squares: int = 0

    def counts(self, market: Market) -> Ints:
        return np.array((self.y1, self.y2, self.y3)[: len(market.outcomes)])

    def score(self, metric: Metric) -> float:
        summed: int = getattr(self, metric)
        return summed / self.n / ONE

    def scores(self, market: Market) -> Scores:
        if not self.n:
            return Scores(None, None, None)
        return Scores(self.score("brier"), self.score("log_loss"), self.score("rps") if market.ordered else None)

    def baseline(self, market: Market) -> Scores:
        if not (self.n and market.ordered):
            return Scores(None, None, None)
        return Scores(*(stats.base_rate(metric, self.counts(market)) for metric in ("brier", "log_loss", "rps")))

    def skill(self, market: Market, metric: Metric) -> float | None:
        if not (self.n and market.ordered):
            return None
        return stats.skill(self.score(metric), stats.base_rate(metric, self.counts(market)))

    def bias(self, market: Market) -> dict[str, float]:
        pairs = zip(market.calibrated, (self.y1, self.y2, self.y3), (self.p1, self.p2, self.p3), strict=False)
        return {outcome: (hits - expected / ONE) / self.n for outcome, hits, expected in pairs}


@dataclass
class Tally:
    """One series. `bounds` has its rows of that table, by column, unless filters make them of no use."""

    states: dict[State, int] = field(default_factory=lambda: dict.fromkeys(State, 0))
    kickoffs: list[int] = field(default_factory=list)
    leaks: int = 0
    sums: Sums = field(default_factory=Sums)
    slices: dict[str, dict[str, Sums]] = field(default_factory=lambda: {by: {} for by in _CELL})
    bounds: dict[str, Ints] | None = None


def slice_name(by: str, key: str) -> str:
    if by == "month":
        return "{}-{:02}".format(*divmod(int(key), 100))
    return _LEAD_NAMES[int(key)] if by == "lead" else key or "(not given)"


def slicings(series: Series) -> list[str]:
    """A backtest has no lead time."""
    return [by for by in SLICE_KEYS if by != "lead" or series.track is not Track.BACKTEST]


def tallies(inquiry: Inquiry) -> dict[int, Tally]:
    """By series id, for the series that have a selected forecast."""
    found: dict[int, Tally] = defaultdict(Tally)
    for series, code, count, leaks, *kickoffs in _unscored(inquiry):
        tally = found[series]
        tally.states[State(code)] = count
        tally.kickoffs += kickoffs
        tally.leaks += leaks if code > State.SUPERSEDED else 0
    slices = _summed(inquiry, found) if inquiry.selection.conditions() else _rolled_up(inquiry, found)
    for (series, by, key), sums in sorted(slices):
        found[series].slices[by][key] = Sums._make(sums)
    for tally in found.values():
        tally.sums = Sums(*map(sum, zip(*tally.slices["outcome"].values(), strict=True)))
        tally.states[State.SCORED] = tally.sums.n
        tally.leaks += tally.sums.leaks
    return dict(found)


def _unscored(inquiry: Inquiry) -> list[tuple[int, ...]]:
    state = inquiry.state(_v.state, _v.deadline)
    statement = (
        sa.select(_v.series, state, sa.func.count(), total(_v.leak), sa.func.min(_x.kickoff), sa.func.max(_x.kickoff))
        .join_from(schema.forecast_states, schema.fixtures, _x.id == _v.fixture)
        .where(_v.series.in_(inquiry.selection.ids), _v.state != number(State.SCORED), *inquiry.selection.conditions())
        .group_by(_v.series, state)
    )
    return inquiry.rows("Forecasts that are not scored, by state", statement)


_Sliced = Iterator[tuple[tuple[int, str, str], Sequence[int]]]


def _rolled_up(inquiry: Inquiry, found: dict[int, Tally]) -> _Sliced:
    """The sums of each slice, from the roll-ups. Notes each series' kickoffs and bounds in `found`."""
    ids = inquiry.selection.ids
    statement = sa.select(schema.bounds).where(_b.series.in_(ids)).order_by(_b.series, _b.block)
    bounds = inquiry.numbers("Where each series has its extremes", statement)
    for rows in np.split(np.arange(len(bounds["series"])), np.flatnonzero(starts(bounds["series"])))[1:]:
        tally = found[int(bounds["series"][rows[0]])]
        tally.bounds = {name: column[rows] for name, column in bounds.items()}
        tally.kickoffs += [int(tally.bounds["first_kickoff"].min()), int(tally.bounds["last_kickoff"].max())]
    statement = sa.select(schema.tallies).where(schema.tallies.c.series.in_(ids))
    return ((row[:3], row[3:]) for row in inquiry.rows("Summed scores, in billionths, of each slice", statement))


def _summed(inquiry: Inquiry, found: dict[int, Tally]) -> _Sliced:
    """The same from the standings, for filters on the fixtures."""
    statement = (
        sa.select(_s.series, *_CELL.values(), sa.func.min(_x.kickoff), sa.func.max(_x.kickoff), *_SUMS)
        .join_from(schema.standings, schema.fixtures, _x.id == _s.fixture)
        .where(_s.series.in_(inquiry.selection.ids), _s.state == number(State.SCORED), *inquiry.selection.conditions())
        .group_by(_s.series, *_CELL.values())
    )
    if not (rows := inquiry.rows("Summed scores by competition, season, month, lead time and outcome", statement)):
        return iter(())
    series, *columns = zip(*rows, strict=True)
    for id_, *kickoffs in zip(series, *columns[len(_CELL) : len(_CELL) + 2], strict=True):
        found[id_].kickoffs += kickoffs
    totals = sliced(np.array(series), dict(zip(_CELL, columns, strict=False)), np.array(columns[-len(_SUMS) :]).T)
    return ((key, sums.tolist()) for key, sums in totals)
