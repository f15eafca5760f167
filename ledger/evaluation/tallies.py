"""Counts and summed scores, by series and state."""

from collections import defaultdict
from dataclasses import dataclass, field

import sqlalchemy as sa

from ledger.evaluation.inquiry import Inquiry, count_where, number, total
from ledger.records import State
from ledger.store import schema

_v, _s, _x = schema.forecast_states.c, schema.standings.c, schema.fixtures.c


@dataclass
class Tally:
    """Scores are sums in billionths over the scored forecasts."""

    states: dict[State, int] = field(default_factory=lambda: dict.fromkeys(State, 0))
    kickoffs: list[int] = field(default_factory=list)
    leaks: int = 0
    impossible: int = 0
    scores: dict[str, int] = field(default_factory=dict)


def tallies(inquiry: Inquiry) -> dict[int, Tally]:
    """By series id, for the series that have a selected forecast."""
    ids = [each.id for each in inquiry.selection.series]
    found: dict[int, Tally] = defaultdict(Tally)
    state = inquiry.state(_v.state, _v.deadline)
    counts = (
        sa.select(_v.series, state, sa.func.count(), total(_v.leak), sa.func.min(_x.kickoff), sa.func.max(_x.kickoff))
        .join_from(schema.forecast_states, schema.fixtures, _x.id == _v.fixture)
        .where(_v.series.in_(ids), *inquiry.selection.conditions())
        .group_by(_v.series, state)
    )
    for series, code, count, leaks, *kickoffs in inquiry.rows("Forecasts by state", counts):
        found[series].states[State(code)] = count
        found[series].kickoffs += kickoffs
        found[series].leaks += leaks if code > State.SUPERSEDED else 0
    names = ("brier", "log_loss", "rps")
    sums = sa.select(_s.series, count_where(_s.chance == 0), *(total(_s[name]) for name in names))
    sums = sums.where(_s.series.in_(ids), _s.state == number(State.SCORED)).group_by(_s.series)
    for series, impossible, *scores in inquiry.rows("Summed scores", inquiry.selection.narrow(sums, _s.fixture)):
        found[series].impossible, found[series].scores = impossible, dict(zip(names, scores, strict=True))
    return dict(found)
