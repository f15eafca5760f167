"""A version's forecasts of one market, as material for recalibration."""

from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from ledger.backtesting import timing
from ledger.columns import MISSING, Flags, Floats, Ints, starts
from ledger.evaluation.inquiry import number
from ledger.evaluation.selection import Series
from ledger.markets import ONE
from ledger.records import State, Track
from ledger.store import schema
from ledger.store.database import Session, or_missing

_v, _f, _s, _x, _l = (
    t.c for t in (schema.forecast_states, schema.forecasts, schema.standings, schema.fixtures, schema.listings)
)
_STANDING = (
    sa.select(_v.fixture, _v.listing, _v.deadline, _v.leak, schema.placements.c.turned, _f.p1, _f.p2, _f.p3)
    .add_columns(or_missing(_f.snapshot), or_missing(_f.data_through), or_missing(_s.outcome))
    .add_columns(_x.kickoff, _l.kickoff.label("listed"), _l.latest)
    .select_from(schema.forecast_states)
    .join(schema.forecasts, schema.same_forecast(_f, _v))
    .join(schema.placements, schema.placed(_v))
    .join(schema.fixtures, _x.id == _v.fixture)
    .join(schema.listings, _l.id == _v.fixture)
    .outerjoin(schema.standings, (_s.fixture == _v.fixture) & schema.same_forecast(_s, _v))
    .where(_v.series == sa.bindparam("series"), _v.state > number(State.SUPERSEDED))
)


class Parent(NamedTuple):
    """A forecast for each fixture, with the sides as it listed them, in the order in which results became known.

    `outcome` is `MISSING` where it was not scored.
    """

    listing: Ints
    deadline: Ints
    known_at: Ints
    leak: Ints
    private: Ints
    snapshot: Ints
    data_through: Ints
    outcome: Ints
    p: Floats

    def take(self, rows: Flags | Ints) -> "Parent":
        return Parent._make(column[rows] for column in self)

    def lessons(self) -> "Parent":
        """Those fit to learn from. A leak would pass on what it saw."""
        return self.take((self.outcome != MISSING) & (self.leak == 0))


def parent(session: Session, series: list[Series]) -> Parent:
    """Where several of the series have a fixture, that of the most trusted track, and then a public one."""
    ranked = sorted(series, key=lambda each: (list(Track).index(each.track), each.private))
    parts = [session.numbers(_STANDING, series=each.id) for each in ranked]
    found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    found["private"] = np.repeat([int(each.private) for each in ranked], [len(part["leak"]) for part in parts])
    found["known_at"] = timing.known_at(found["kickoff"], found["listed"], found["latest"])
    market = series[0].market
    turned = (found["turned"] == 1) & (found["outcome"] != MISSING) & market.sided
    found["outcome"][turned] = len(market.outcomes) - 1 - found["outcome"][turned]
    p = np.column_stack([found[name] for name in ("p1", "p2", "p3")[: len(market.outcomes)]]) / ONE
    rows = np.argsort(found["fixture"], kind="stable")
    rows = rows[starts(found["fixture"][rows])]
    rows = rows[np.lexsort((found["outcome"][rows], *p[rows].T, found["known_at"][rows]))]
    return Parent(**{name: found[name] for name in Parent._fields[:-1]}, p=p).take(rows)
