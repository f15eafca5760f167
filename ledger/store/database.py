"""Connections and transactions."""

import gc
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, TypeAlias

import numpy as np
import sqlalchemy as sa

from ledger.columns import MISSING, Ints
from ledger.errors import DatabaseError
from ledger.store import tabular
from ledger.store.dialects import Dialect, locate
from ledger.store.expressions import listed
from ledger.store.tabular import Columns

Select: TypeAlias = "sa.Select[*tuple[Any, ...]]"

BLOCK = 100_000
"""How many rows are written at once on bulk paths."""

READ_AT_ONCE = 20_000

_FETCHED = 2_000
_WORTH_A_SURVEY = 10_000


class Session:
    """One transaction, which sees one state of the ledger."""

    def __init__(self, connection: sa.Connection, dialect: Dialect) -> None:
        self.connection = connection
        self.dialect = dialect
        self._inserted: Counter[sa.Table] = Counter()
        self.interned: dict[sa.Table, dict[int, tuple[Any, ...]]] = {}
        """By table and id, the shared values that were last looked up for writing. They never change."""

    def run(self, statement: sa.Executable, **parameters: Any) -> sa.CursorResult[Any]:
        return self.connection.execute(statement, parameters)

    def rows(self, statement: sa.Executable, **parameters: Any) -> list[tuple[Any, ...]]:
        """Plain tuples, straight from the driver."""
        with self.run(statement, **parameters) as result:
            return list(result.cursor.fetchall())

    def value(self, statement: sa.Executable, **parameters: Any) -> Any:
        return self.run(statement, **parameters).scalar()

    def numbers(self, statement: Select, **parameters: Any) -> dict[str, Ints]:
        """The columns of a query that gives whole numbers and no NULL (see `or_missing`).

        Each comes from the database as one piece of text, which is twice as quick as a Python object a value.
        """
        ((size, *written),) = self.rows(_as_text(statement), **parameters)
        found = [np.fromstring(text or "", np.int64, sep=",") for text in written]
        if any(len(column) != size for column in found):
            raise ValueError("a column has a value that is no whole number")
        return dict(zip(statement.selected_columns.keys(), found, strict=True))

    def blocks(self, statement: sa.Executable, **parameters: Any) -> Iterator[Sequence[tuple[Any, ...]]]:
        """The rows of a query, some at a time."""
        with self._stream(statement, parameters) as (_, rows):
            while block := list(islice(rows, READ_AT_ONCE)):
                yield block

    def columns(self, statement: sa.Executable, **parameters: Any) -> Iterator[dict[str, Ints]]:
        """The columns of a query like those of `numbers`, some rows at a time."""
        with self._stream(statement, parameters) as (names, rows):
            while tabular.length(block := to_numbers(names, islice(rows, READ_AT_ONCE))):
                yield block

    @contextmanager
    def _stream(
        self, statement: sa.Executable, parameters: dict[str, Any]
    ) -> Iterator[tuple[list[str], Iterator[Any]]]:
        with self.connection.execute(statement, parameters, execution_options={"stream_results": True}) as result:
            # Over a server's cursor, SQLAlchemy has already taken a row from the driver's.
            names, first = list(result.keys()), result.fetchone()
            rest = iter(partial(result.cursor.fetchmany, _FETCHED), []) if first else ()
            yield names, chain([tuple(first)] if first else [], chain.from_iterable(rest))

    def insert(self, table: sa.Table, columns: Columns) -> None:
        if size := tabular.length(columns):
            self._inserted[table] += size
            self.dialect.insert(self.connection, table, tabular.in_blocks(columns, BLOCK))

    def insert_rows(self, table: sa.Table, rows: Sequence[Sequence[Any]]) -> None:
        """Inserts rows that have every column of the table, in its order."""
        self.insert(table, tabular.from_rows(table.c.keys(), rows))

    def clock(self) -> int:
        return self.dialect.clock(self.connection)

    def commit(self) -> None:
        if self._inserted.total() >= _WORTH_A_SURVEY:
            self.dialect.survey(self.connection, self._inserted)
        self.connection.commit()


class Database:
    """A SQLite file or a Postgres database, which may or may not hold a ledger."""

    def __init__(self, location: str | os.PathLike[str], *, create: bool = False) -> None:
        self.dialect = locate(location)
        self.name = self.dialect.name
        self._engine = self.dialect.engine(create=create)

    @contextmanager
    def session(self, *, write: bool = False) -> Iterator[Session]:
        """A snapshot to read, or the write lock. Writes are undone unless the session commits."""
        errors, connection = (sa.exc.DBAPIError, self.dialect.error), None
        try:
            with self._engine.connect() as connection:
                self.dialect.begin(connection, write=write)
                yield Session(connection, self.dialect)
        except errors as error:
            cause = getattr(error, "orig", error)
            raise DatabaseError(self.dialect.explain(cause, connected=connection is not None)) from None

    def close(self) -> None:
        self._engine.dispose()


@lru_cache(maxsize=64)
def _as_text(statement: Select) -> Select:
    rows = statement.subquery()
    return sa.select(sa.func.count(), *map(listed, rows.c))


def or_missing(column: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    """The column with `MISSING` for NULL, under its own name."""
    return sa.func.coalesce(column, sa.literal_column(str(MISSING))).label(column.name)


def to_numbers(names: Sequence[str], rows: Iterable[Sequence[int]]) -> dict[str, Ints]:
    flat = np.fromiter(chain.from_iterable(rows), np.int64)
    return dict(zip(names, flat.reshape(-1, len(names)).T.copy(), strict=True))


@contextmanager
def in_bulk() -> Iterator[None]:
    """Pauses the collector of cycles, which would spend a fifth of the time walking rows that form none."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
