"""One look at a ledger: a snapshot, a clock, a selection, and the queries asked so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from ledger.columns import Ints
from ledger.evaluation.selection import Selection, Series
from ledger.records import State
from ledger.settlement.context import Context
from ledger.store.database import Select
from ledger.store.schema import standings
from ledger.text import printable
from ledger.times import HOUR
from ledger.witnesses import Stamp

OVERDUE_AFTER = 72 * HOUR


@dataclass(frozen=True)
class Query:
    """A query that was run, kept so that it can be shown."""

    purpose: str
    statement: Select
    parameters: dict[str, Any]
    dialect: type[sa.Dialect]

    def __str__(self) -> str:
        dialect = self.dialect(paramstyle="named")  # type: ignore[call-arg]
        sql = self.statement.params(self.parameters).compile(dialect=dialect, compile_kwargs={"literal_binds": True})
        return f"-- {printable(self.purpose)}\n{sql};"


@dataclass(frozen=True)
class Inquiry:
    context: Context
    selection: Selection
    now: int
    stamps: Callable[[], Sequence[Stamp]]
    asked: list[Query] = field(default_factory=list)

    def rows(self, purpose: str, statement: Select, **parameters: Any) -> list[tuple[Any, ...]]:
        return self.context.session.rows(self._noted(purpose, statement, parameters), **parameters)

    def numbers(self, purpose: str, statement: Select, **parameters: Any) -> dict[str, Ints]:
        return self.context.session.numbers(self._noted(purpose, statement, parameters), **parameters)

    def _noted(self, purpose: str, statement: Select, parameters: dict[str, Any]) -> Select:
        self.asked.append(Query(purpose, statement, parameters, type(self.context.session.connection.dialect)))
        return statement

    def state(self, stored: sa.ColumnElement[int], deadline: sa.ColumnElement[int]) -> sa.ColumnElement[int]:
        """A stored state by this inquiry's clock, which alone tells overdue from pending."""
        overdue = (stored == number(State.PENDING)) & (deadline <= number(self.now - OVERDUE_AFTER))
        return sa.case((overdue, number(State.OVERDUE)), else_=stored)


def number(value: int) -> sa.ColumnElement[int]:
    """A whole number written into the SQL, where planners and GROUP BY can see it."""
    return sa.literal_column(str(int(value)), sa.BigInteger)


def total(value: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    """A sum of whole numbers that is a whole number on both databases, and 0 over no rows."""
    return sa.cast(sa.func.coalesce(sa.func.sum(value), number(0)), sa.BigInteger)


def count_where(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[int]:
    return sa.func.count().filter(condition)


def scored(series: Series) -> sa.ColumnElement[bool]:
    """Picks a series' scored forecasts from `standings`."""
    return (standings.c.series == series.id) & (standings.c.state == number(State.SCORED))
