"""A series' forecasts pooled by probability, which is all that calibration needs."""

import sqlalchemy as sa

from ledger.evaluation.inquiry import Inquiry, count_where, number, total
from ledger.evaluation.selection import Series
from ledger.markets import ONE
from ledger.records import State
from ledger.stats import Levels
from ledger.store import schema

EXACT_UP_TO = 50_000
"""A larger series is pooled by the first four decimals of p, each pool standing at its mean."""

_POOL = ONE // 10_000

_s = schema.standings.c


def levels(inquiry: Inquiry, series: Series, position: int, size: int, bins: int) -> Levels:
    """For the outcome at that position, in a series of that size."""
    p = _s[f"p{position + 1}"]
    # The bin is part of the key, so that no pool straddles an edge.
    key = [p] if size <= EXACT_UP_TO else [p // number(_POOL), p * number(bins) // number(ONE)]
    statement = (
        sa.select(total(p).label("p"), sa.func.count().label("n"))
        .add_columns(count_where(_s.outcome == number(position)).label("hits"))
        .where(_s.series == number(series.id), _s.state == number(State.SCORED))
        .group_by(*key)
        .order_by(*key)
    )
    purpose = f"Forecasts of {series.market.outcomes[position]} in series {series.id}, pooled by probability"
    found = inquiry.numbers(purpose, inquiry.selection.narrow(statement, _s.fixture))
    return Levels(found["p"] / found["n"] / ONE, found["n"], found["hits"])
