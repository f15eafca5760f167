"""One series' scored forecasts in order of kickoff, for the statistics that no aggregate can give."""

from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from ledger.columns import Flags, Floats, Ints
from ledger.evaluation.inquiry import Inquiry, scored
from ledger.evaluation.selection import Series
from ledger.markets import ONE
from ledger.store import schema
from ledger.store.dialects import in_byte_order

_s, _x = schema.standings.c, schema.fixtures.c


class Sample(NamedTuple):
    """A row for each fixture. `p` has a column for each outcome."""

    fixture: Ints
    day: Ints
    made_at: Ints
    deadline: Ints
    leak: Ints
    outcome: Ints
    p: Floats

    @property
    def size(self) -> int:
        return len(self.fixture)

    def take(self, rows: Flags | Ints) -> "Sample":
        return Sample._make(column[rows] for column in self)

    def common(self, fixtures: Ints) -> tuple[Ints, Ints]:
        """The rows whose fixture is among those distinct ones, in order, and where each is there."""
        _, ours, theirs = np.intersect1d(self.fixture, fixtures, assume_unique=True, return_indices=True)
        order = np.argsort(ours)
        return ours[order], theirs[order]


def sample(inquiry: Inquiry, series: Series, which: sa.ColumnElement[bool] | None = None) -> Sample:
    """The scored forecasts, or those that `which` picks from `standings`."""
    shares = [_s.p1, _s.p2][: len(series.market.outcomes) - 1]
    statement = (
        sa.select(_s.fixture, _x.day, _s.made_at, _s.deadline, _s.leak, _s.outcome, *shares)
        .join_from(schema.standings, schema.fixtures, _x.id == _s.fixture)
        .where(scored(series) if which is None else which, *inquiry.selection.conditions())
        .order_by(_x.kickoff, *in_byte_order(_x.home, _x.away, _x.competition), _s.entry, _s.p1, _s.p2)
    )
    found = inquiry.numbers(f"{series}: forecasts in order of kickoff", statement)
    given = [found.pop(column.name) for column in shares]
    return Sample(**found, p=np.column_stack([*given, ONE - sum(given)]) / ONE)
