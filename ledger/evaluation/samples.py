"""One series' scored forecasts in order of kickoff, for the statistics that no aggregate can give."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from ledger import grids
from ledger.columns import Flags, Floats, Ints
from ledger.evaluation.inquiry import Inquiry, number, scored
from ledger.evaluation.selection import Series
from ledger.markets import ONE, Market
from ledger.store import schema, shared
from ledger.store.expressions import in_byte_order

_s, _x, _f = schema.standings.c, schema.fixtures.c, schema.forecasts.c
_GRID = (_f.grid, schema.placements.c.turned, _x.home_goals, _x.away_goals)


class Sample(NamedTuple):
    """A row for each fixture. `p` has a column for each outcome.

    The correct score has none. Its `grid` has each one's id, whether it is turned round, and the score.
    `fixture` is a `key`, on which samples and prices are paired.
    """

    fixture: Ints
    day: Ints
    made_at: Ints
    deadline: Ints
    leak: Ints
    outcome: Ints
    p: Floats
    grid: Ints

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


def key(market: Market, fixture: sa.ColumnElement[int]) -> sa.ColumnElement[int]:
    """The fixture's id, negated for a handicap that is turned round: the other team gives it, so it is another bet."""
    if not market.handicapped:
        return fixture
    return sa.case((schema.placements.c.turned == number(1), -fixture), else_=fixture).label("fixture")


def sample(inquiry: Inquiry, series: Series, which: sa.ColumnElement[bool] | None = None) -> Sample:
    """The scored forecasts, or those that `which` picks from `standings`."""
    said = [_s.p1, _s.p2][: len(series.market.outcomes) - 1] if series.market.ordered else _GRID
    statement = (
        sa.select(key(series.market, _s.fixture), _x.day, _s.made_at, _s.deadline, _s.leak, _s.outcome, *said)
        .join_from(schema.standings, schema.fixtures, _x.id == _s.fixture)
        .where(scored(series) if which is None else which, *inquiry.selection.conditions())
        .order_by(_x.kickoff, *in_byte_order(_x.home, _x.away, _x.competition), _s.entry, _s.p1, _s.p2)
    )
    if not series.market.ordered:
        statement = statement.join(schema.forecasts, schema.same_forecast(_f, _s))
    if series.market.handicapped or not series.market.ordered:
        statement = statement.join(schema.placements, schema.placed(_s))
    found = inquiry.numbers(f"{series}: forecasts in order of kickoff", statement)
    given = np.column_stack([found.pop(column.name) for column in said])
    if not series.market.ordered:
        return Sample(**found, p=np.empty((len(given), 0)), grid=given)
    return Sample(**found, p=np.column_stack([given, ONE - given.sum(axis=1)]) / ONE, grid=given[:, :0])


def side_by_side(inquiry: Inquiry, *samples: Sample) -> Iterator[tuple[list[Floats], Ints]]:
    """The probabilities of samples on the same fixtures, and the outcomes, some rows at a time.

    Grids are cut to the largest shape that they all have, so that they answer one question.
    """
    first = samples[0]
    if first.p.shape[1] or not first.size:
        yield [each.p if each.p.shape[1] else np.empty((0, 4)) for each in samples], first.outcome
        return
    shape = tuple(np.min([_smallest(inquiry, each.grid) for each in samples], axis=0))
    for start in range(0, first.size, grids.STACK):
        blocks = [each.grid[start : start + grids.STACK] for each in samples]
        found = [grids.as_outcomes(_cut(inquiry, block, shape), *block[:, 2:].T) for block in blocks]
        yield [p for p, _ in found], found[0][1]


def _oriented(inquiry: Inquiry, grid: Ints) -> Iterator[tuple[Ints, Ints]]:
    for turned in (0, 1):
        rows = np.flatnonzero(grid[:, 1] == turned)
        for at, stack in shared.stacks(inquiry.context.session, grid[rows, 0]):
            yield rows[at], stack.swapaxes(1, 2) if turned else stack


def _smallest(inquiry: Inquiry, grid: Ints) -> Ints:
    smallest: Ints = np.min([stack.shape[1:] for _, stack in _oriented(inquiry, grid)], axis=0)
    return smallest


def _cut(inquiry: Inquiry, grid: Ints, shape: tuple[int, ...]) -> Ints:
    found = np.empty((len(grid), *shape), np.int64)
    for rows, stack in _oriented(inquiry, grid):
        found[rows] = grids.cut(stack, shape)
    return found
