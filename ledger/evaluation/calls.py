"""Single forecasts that a report names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from ledger import times
from ledger.columns import Ints
from ledger.evaluation.figures import Call
from ledger.evaluation.inquiry import Inquiry, scored
from ledger.evaluation.selection import Series
from ledger.markets import ONE
from ledger.settlement.measures import POOL
from ledger.settlement.rollups import FIXTURES_IN_A_BLOCK
from ledger.stats import Levels
from ledger.store import schema
from ledger.store.expressions import among, in_byte_order

SHOWN = 5

_MOST_BLOCKS = 50

_s, _x = schema.standings.c, schema.fixtures.c


def extremes(
    inquiry: Inquiry, series: Series, levels: Sequence[Levels], bounds: dict[str, Ints] | None, *, worst: bool
) -> tuple[Call, ...]:
    """The forecasts that gave least, or most, to what happened. `levels` and `bounds` narrow the search."""
    sign, which = 1 if worst else -1, scored(series)
    if levels:
        cut = _cut(levels, sign)
        which &= _s.chance <= cut if worst else _s.chance >= -cut
    if bounds is not None:
        extreme = sign * bounds["least_chance" if worst else "most_chance"]
        blocks = bounds["block"][extreme <= np.sort(extreme)[:SHOWN][-1]]
        if len(blocks) <= min(_MOST_BLOCKS, len(extreme) / 4):
            ids = (blocks[:, None] * FIXTURES_IN_A_BLOCK + np.arange(FIXTURES_IN_A_BLOCK)).ravel()
            which &= among(_s.fixture, "likely", ids.tolist())
    purpose, order = ("its worst misses", _s.chance) if worst else ("its best calls", _s.chance.desc())
    return calls(inquiry, series, purpose, which, order, SHOWN)


def _cut(levels: Sequence[Levels], sign: int) -> int:
    """A value that `sign` times the chance given does not pass in any of the most extreme forecasts."""
    given = [each.p[each.hits > 0] for each in levels]
    if len(levels) == 1:
        given.append(1 - levels[0].p[levels[0].hits < levels[0].n])
    return int(np.sort(sign * np.concatenate(given))[:SHOWN].max(initial=-1) * ONE) + POOL + 1


def calls(
    inquiry: Inquiry,
    series: Series,
    purpose: str,
    which: sa.ColumnElement[bool],
    order: sa.ColumnElement[int],
    most: int,
) -> tuple[Call, ...]:
    """Those that `which` picks from the standings that have a result."""
    half_time = series.market.settles_on == "half_time"
    goals = (_x.ht_home_goals, _x.ht_away_goals) if half_time else (_x.home_goals, _x.away_goals)
    own_sides = sa.exists().where(schema.placed(_s), schema.placements.c.turned == 1)
    statement = (
        sa.select(_x.kickoff, _x.competition, _x.home, _x.away, *goals, _s.outcome, _s.chance, _s.brier)
        .add_columns(own_sides if series.market.handicapped else sa.false())
        .join_from(schema.standings, schema.fixtures, _x.id == _s.fixture)
        .where(which, *inquiry.selection.conditions())
        .order_by(order, _x.kickoff, *in_byte_order(_x.home, _x.away, _x.competition), _s.brier)
        .limit(most)
    )
    return tuple(_call(series, row) for row in inquiry.rows(f"{series}: {purpose}", statement))


def _call(series: Series, row: tuple[Any, ...]) -> Call:
    kickoff, competition, home, away, h, a, outcome, chance, brier, turned = row
    if turned:
        home, away, h, a = away, home, a, h
    named = series.market.name_of(outcome, h, a)
    return Call(times.iso(kickoff), competition, home, away, f"{h}-{a}", named, chance / ONE, brier / ONE)
