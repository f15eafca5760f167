"""Counts and summed scores: of each series, and of its slices."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from ledger import stats
from ledger.columns import Ints
from ledger.evaluation.figures import Metric, Scores
from ledger.evaluation.inquiry import Inquiry, count_where, number, total
from ledger.evaluation.selection import Series
from ledger.markets import ONE, Market
from ledger.records import State, Track
from ledger.store import schema
from ledger.times import DAY, HOUR

LEADS = {"under 6 hours": 6 * HOUR, "6 to 24 hours": DAY, "1 to 3 days": 3 * DAY, "3 to 7 days": 7 * DAY}
_LEAD_NAMES = (*LEADS, "a week or more")

_v, _s, _x = schema.forecast_states.c, schema.standings.c, schema.fixtures.c

SLICE_KEYS: dict[str, sa.ColumnElement[object]] = {
    "competition": _x.competition,
    "season": _x.season,
    "month": _x.month,
    "lead": sa.case(
        *((_s.deadline - _s.made_at < number(limit), number(n)) for n, limit in enumerate(LEADS.values())),
        else_=number(len(LEADS)),
    ),
}


class Sums(NamedTuple):
    """Over scored forecasts, in billionths: their scores and probabilities; and how often each outcome occurred."""

    n: int = 0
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

    def counts(self, market: Market) -> Ints:
        return np.array(self[-3:][: len(market.outcomes)])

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
        pairs = zip(market.calibrated, self[-3:], self[-6:-3], strict=False)
        return {outcome: (hits - expected / ONE) / self.n for outcome, hits, expected in pairs}


@dataclass
class Tally:
    """One series. `first_entry` is the entry that began it."""

    states: dict[State, int] = field(default_factory=lambda: dict.fromkeys(State, 0))
    kickoffs: list[int] = field(default_factory=list)
    first_entry: int = 2**62
    leaks: int = 0
    sums: Sums = field(default_factory=Sums)
    slices: dict[str, dict[object, Sums]] = field(default_factory=dict)


def slice_name(by: str, key: object) -> str:
    if by == "month":
        return "{}-{:02}".format(*divmod(int(str(key)), 100))
    return _LEAD_NAMES[int(str(key))] if by == "lead" else str(key) or "(not given)"


def slicings(series: Series) -> list[str]:
    """A backtest has no lead time."""
    return [by for by in SLICE_KEYS if by != "lead" or series.track is not Track.BACKTEST]


def tallies(inquiry: Inquiry) -> dict[int, Tally]:
    """By series id, for the series that have a selected forecast."""
    found: dict[int, Tally] = defaultdict(Tally)
    for series, code, count, leaks, entry, *kickoffs in _counts(inquiry):
        tally = found[series]
        tally.states[State(code)] = count
        tally.kickoffs += kickoffs
        tally.first_entry = min(tally.first_entry, entry)
        tally.leaks += leaks if code > State.SUPERSEDED else 0
    cells = defaultdict(list)
    for series, *cell in _cells(inquiry):
        cells[series].append(cell)
    for series, rows in cells.items():
        sums = np.array([row[len(SLICE_KEYS) :] for row in rows], np.int64)
        found[series].sums = Sums(*sums.sum(axis=0).tolist())
        found[series].slices = {by: dict(_grouped([row[n] for row in rows], sums)) for n, by in enumerate(SLICE_KEYS)}
    return dict(found)


def _grouped(keys: list[object], sums: Ints) -> Iterator[tuple[object, Sums]]:
    distinct, index = np.unique(np.array(keys), return_inverse=True)
    totals = np.zeros((len(distinct), sums.shape[1]), np.int64)
    np.add.at(totals, index, sums)
    return zip(distinct.tolist(), map(Sums._make, totals.tolist()), strict=True)


def _counts(inquiry: Inquiry) -> list[tuple[int, ...]]:
    state = inquiry.state(_v.state, _v.deadline)
    statement = (
        sa.select(_v.series, state, sa.func.count(), total(_v.leak), sa.func.min(_v.entry))
        .add_columns(sa.func.min(_x.kickoff), sa.func.max(_x.kickoff))
        .join_from(schema.forecast_states, schema.fixtures, _x.id == _v.fixture)
        .where(_v.series.in_(inquiry.selection.ids), *inquiry.selection.conditions())
        .group_by(_v.series, state)
    )
    return inquiry.rows("Forecasts by state", statement)


def _cells(inquiry: Inquiry) -> list[tuple[int, ...]]:
    statement = (
        sa.select(_s.series, *SLICE_KEYS.values(), sa.func.count(), count_where(_s.chance == number(0)))
        .add_columns(*(total(_s[name]) for name in ("brier", "log_loss", "rps", "p1", "p2", "p3")))
        .add_columns(*(count_where(_s.outcome == number(k)) for k in range(3)))
        .join_from(schema.standings, schema.fixtures, _x.id == _s.fixture)
        .where(_s.series.in_(inquiry.selection.ids), _s.state == number(State.SCORED), *inquiry.selection.conditions())
        .group_by(_s.series, *SLICE_KEYS.values())
    )
    return inquiry.rows("Summed scores by competition, season, month and lead time", statement)
