"""Single forecasts that a report names."""

import numpy as np
import sqlalchemy as sa

from ledger import times
from ledger.columns import Ints
from ledger.evaluation.figures import Call
from ledger.evaluation.inquiry import Inquiry, scored
from ledger.evaluation.selection import Series
from ledger.markets import ONE
from ledger.settlement.rollups import FIXTURES_IN_A_BLOCK
from ledger.store import schema
from ledger.store.expressions import among, in_byte_order

SHOWN = 5

_MOST_BLOCKS = 50

_s, _x = schema.standings.c, schema.fixtures.c


def extremes(inquiry: Inquiry, series: Series, bounds: dict[str, Ints] | None, *, worst: bool) -> tuple[Call, ...]:
    """The forecasts that gave least, or most, to what happened."""
    order, which = _s.chance if worst else _s.chance.desc(), scored(series)
    if bounds is not None:
        extreme = bounds["least_chance"] if worst else -bounds["most_chance"]
        blocks = bounds["block"][extreme <= np.sort(extreme)[:SHOWN][-1]]
        if len(blocks) <= min(_MOST_BLOCKS, len(extreme) / 2):
            ids = (blocks[:, None] * FIXTURES_IN_A_BLOCK + np.arange(FIXTURES_IN_A_BLOCK)).ravel()
            which &= among(_s.fixture, "likely", ids.tolist())
    # Finding the cut first spares the join and the sort for all the rest.
    few = inquiry.selection.narrow(sa.select(_s.chance).where(which), _s.fixture).order_by(order).limit(SHOWN)
    which &= _s.chance.in_(few.correlate(None))
    return calls(inquiry, series, "its worst misses" if worst else "its best calls", which, order, SHOWN)


def calls(
    inquiry: Inquiry,
    series: Series,
    purpose: str,
    which: sa.ColumnElement[bool],
    order: sa.ColumnElement[int],
    most: int,
) -> tuple[Call, ...]:
    """Those that `which` picks from the standings that have a result."""
    goals = (
        (_x.ht_home_goals, _x.ht_away_goals)
        if series.market.settles_on == "half_time"
        else (_x.home_goals, _x.away_goals)
    )
    statement = (
        sa.select(_x.kickoff, _x.competition, _x.home, _x.away, *goals, _s.outcome, _s.chance, _s.brier)
        .join_from(schema.standings, schema.fixtures, _x.id == _s.fixture)
        .where(which, *inquiry.selection.conditions())
        .order_by(order, _x.kickoff, *in_byte_order(_x.home, _x.away, _x.competition), _s.brier)
        .limit(most)
    )
    return tuple(
        Call(
            times.iso(kickoff),
            competition,
            home,
            away,
            f"{h}-{a}",
            series.market.name_of(k, h, a),
            chance / ONE,
            brier / ONE,
        )
        for kickoff, competition, home, away, h, a, k, chance, brier in inquiry.rows(f"{series}: {purpose}", statement)
    )
