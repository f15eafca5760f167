"""Sums over the scored standings, kept in step with them.

tallies   each series' measures, by competition, season, month, lead time and outcome
pools     a large series' forecasts of each outcome, by their first four decimals
bounds    the extremes of each series within each block of fixtures, which say where to look
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import sqlalchemy as sa

from ledger.columns import Ints, ints, summed
from ledger.records import State
from ledger.settlement.judging import Table
from ledger.settlement.measures import EXACT_UP_TO, LEADS, MEASURES, POOL, POOLS, sliced
from ledger.settlement.plan import Fixture
from ledger.store import schema
from ledger.store.database import Session
from ledger.store.expressions import among
from ledger.store.schema import bounds, pools, tallies

FIXTURES_IN_A_BLOCK = 256

_s, _x, _t = schema.standings.c, schema.fixtures.c, tallies.c
_SCORED = _s.state == sa.literal_column(str(State.SCORED.value))
_BLOCK = _s.fixture // sa.literal_column(str(FIXTURES_IN_A_BLOCK), sa.Integer)
_MOST_NAMED = 500

_SIZES = (
    sa.select(_t.series, sa.cast(sa.func.sum(_t.n), sa.BigInteger)).where(_t.slicing == "outcome").group_by(_t.series)
)
BOUNDS = (
    sa.select(
        _s.series,
        _BLOCK,
        *(extreme(each) for each in (_s.chance, _x.kickoff) for extreme in (sa.func.min, sa.func.max)),
    )
    .join_from(schema.standings, schema.fixtures, _x.id == _s.fixture)
    .where(_SCORED, among(_s.series, "ids"), _s.fixture.between(sa.bindparam("first"), sa.bindparam("last")))
    .group_by(_s.series, _BLOCK)
)
_FILL_BOUNDS = sa.insert(bounds).from_select(list(bounds.c), BOUNDS)
_DROP_BOUNDS = sa.delete(bounds).where(among(bounds.c.series, "ids"), among(bounds.c.block, "blocks"))
_FORECASTS = sa.select(_s.outcome, _s.p1, _s.p2, _s.p3).where(_SCORED, _s.series == sa.bindparam("series"))
_SOME_POOLS = (pools.c.series == sa.bindparam("id")) & among(pools.c.pool, "keys")
_STORED_POOLS, _DROP_POOLS = sa.select(pools).where(_SOME_POOLS), sa.delete(pools).where(_SOME_POOLS)


def _large(session: Session) -> set[int]:
    return {series for series, size in session.rows(_SIZES) if size > EXACT_UP_TO}


class Change:
    """What some standings add to the roll-ups, or take from them."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.tallies: dict[tuple[int, str, str], Ints] = defaultdict(lambda: np.zeros(len(MEASURES), np.int64))
        self.pools: dict[int, Ints] = defaultdict(lambda: np.zeros((3, 3 * POOLS), np.int64))
        self.blocks: set[int] = set()

    @cached_property
    def pooled(self) -> set[int]:
        """The series that had pools before this change."""
        return _large(self.session)

    def add(self, standings: Table, fixtures: Mapping[int, Fixture], sign: int = 1) -> None:
        """Counts the scored rows in, or with a `sign` of -1, out."""
        if not (scored := standings["state"] == State.SCORED).any():
            return
        s = standings if scored.all() else {name: column[scored] for name, column in standings.items()}
        ids, at = np.unique(s["fixture"], return_inverse=True)
        self.blocks.update((ids // FIXTURES_IN_A_BLOCK).tolist())
        rps = s["rps"].clip(0)  # A grid's is `MISSING`.
        self._tally(s | {"rps": rps}, [fixtures[id_] for id_ in ids.tolist()], at, sign)
        for series in self.pooled.intersection(np.unique(s["series"]).tolist() if self.pooled else ()):
            own = s["series"] == series
            self._pool(series, {name: s[name][own] for name in ("outcome", "p1", "p2", "p3")}, sign)

    def _tally(self, s: Table, fixtures: list[Fixture], at: Ints, sign: int) -> None:
        """Sums the rows by cell, which is one slice of every slicing, and then the few cells by slice."""
        places: dict[tuple[str, str, int], int] = {}
        numbered = (places.setdefault((each.competition, each.season, each.month), len(places)) for each in fixtures)
        place = ints(numbered)[at]
        lead = np.searchsorted(list(LEADS.values()), s["deadline"] - s["made_at"], side="right")
        cell = ((s["series"] * len(places) + place) * (len(LEADS) + 1) + lead) * 3 + s["outcome"]
        rows, sums = summed(cell, *(measure(s) for measure in MEASURES.values()))
        competition, season, month = (np.array(names)[place[rows]] for names in zip(*places, strict=True))
        slices = {"competition": competition, "season": season, "month": month}
        slices |= {"lead": lead[rows], "outcome": s["outcome"][rows]}
        for key, total in sliced(s["series"][rows], slices, sums):
            self.tallies[key] += sign * total

    def _pool(self, series: int, s: Table, sign: int) -> None:
        for k, p in enumerate((s["p1"], s["p2"], s["p3"])):
            pool = k * POOLS + p // POOL
            for column, values in zip(self.pools[series], (np.ones_like(p), s["outcome"] == k, p), strict=True):
                np.add.at(column, pool, sign * values)

    def pool_rows(self, series: int) -> Ints:
        """The series' pools that are not all zero here, as rows of `pools`."""
        keys = np.flatnonzero(self.pools[series].any(axis=0))
        return np.column_stack([np.full(len(keys), series), keys, self.pools[series][:, keys].T])

    def write(self) -> None:
        """Adds the change to the tables. The standings themselves must be written first."""
        if not self.tallies:
            return
        session, series = self.session, {key[0] for key in self.tallies}
        self._write_tallies(session, series)
        now_pooled = _large(session)
        for id_ in series.intersection(self.pooled) - now_pooled:
            session.run(sa.delete(pools).where(pools.c.series == id_))
        for id_ in sorted(series & now_pooled):
            if id_ not in self.pooled:
                self._pool(id_, session.numbers(_FORECASTS, series=id_), 1)
            self._write_pools(session, id_)
        session.run(_DROP_BOUNDS, ids=series, blocks=self.blocks)
        for first, last in _spans(self.blocks):
            session.run(_FILL_BOUNDS, ids=series, first=first, last=last)

    def _write_tallies(self, session: Session, series: set[int]) -> None:
        names = sorted({key[2] for key in self.tallies})
        these = [among(_t.series, "ids"), *([_t.slice.in_(names)] if len(names) <= _MOST_NAMED else [])]
        for row in session.rows(sa.select(tallies).where(*these), ids=series):
            self.tallies[row[:3]] += row[3:]
        session.run(sa.delete(tallies).where(*these), ids=series)
        session.insert_rows(tallies, self.tally_rows())

    def tally_rows(self) -> list[tuple[Any, ...]]:
        return sorted((*key, *total.tolist()) for key, total in self.tallies.items() if total[0])

    def _write_pools(self, session: Session, series: int) -> None:
        keys = self.pool_rows(series)[:, 1].tolist()
        stored = session.numbers(_STORED_POOLS, id=series, keys=keys)
        self.pools[series][:, stored["pool"]] += [stored[name] for name in ("n", "hits", "p")]
        session.run(_DROP_POOLS, id=series, keys=keys)
        session.insert(pools, dict(zip(pools.c.keys(), self.pool_rows(series).T, strict=True)))
        del self.pools[series]


def _spans(blocks: Iterable[int]) -> Iterator[tuple[int, int]]:
    """The first and last fixture of each run of blocks."""
    ordered = np.array(sorted(blocks))
    for run in np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1):
        yield int(run[0]) * FIXTURES_IN_A_BLOCK, (int(run[-1]) + 1) * FIXTURES_IN_A_BLOCK - 1
