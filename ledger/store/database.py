"""Connections and transactions."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import sqlalchemy as sa

from ledger.columns import MISSING, Ints
from ledger.errors import DatabaseError
from ledger.store import tabular
from ledger.store.dialects import Dialect, locate
from ledger.store.tabular import Columns

Select: TypeAlias = "sa.Select[*tuple[Any, ...]]"

BLOCK = 100_000
"""How many rows are held in memory at once on bulk paths."""


class Session:
    """One transaction, which sees one state of the ledger."""

    def __init__(self, connection: sa.Connection, dialect: Dialect) -> None:
        self.connection = connection
        self.dialect = dialect

    def run(self, statement: sa.Executable, **parameters: Any) -> sa.CursorResult[Any]:
        return self.connection.execute(statement, parameters)

    def rows(self, statement: sa.Executable, **parameters: Any) -> list[tuple[Any, ...]]:
        """Plain tuples, straight from the driver."""
        with self.run(statement, **parameters) as result:
            return list(result.cursor.fetchall())

    def value(self, statement: sa.Executable, **parameters: Any) -> Any:
        return self.run(statement, **parameters).scalar()

    def numbers(self, statement: sa.Executable, **parameters: Any) -> dict[str, Ints]:
        """The columns of a query that gives whole numbers and no NULL (see `or_missing`)."""
        with self.run(statement, **parameters) as result:
            return to_numbers(list(result.keys()), result.cursor.fetchall())

    def blocks(self, statement: sa.Executable, **parameters: Any) -> Iterator[Sequence[Sequence[Any]]]:
        """The rows of a query, a `BLOCK` at a time."""
        options = {"stream_results": True, "max_row_buffer": BLOCK}
        with self.connection.execute(statement, parameters, execution_options=options) as result:
            yield from result.partitions(BLOCK)

    def insert(self, table: sa.Table, columns: Columns) -> None:
        for start in range(0, tabular.length(columns), BLOCK):
            self.dialect.insert(self.connection, table, tabular.sliced(columns, start, start + BLOCK))

    def insert_rows(self, table: sa.Table, rows: Sequence[Sequence[Any]]) -> None:
        """Inserts rows that have every column of the table, in its order."""
        self.insert(table, tabular.from_rows(table.c.keys(), rows))

    def clock(self) -> int:
        return self.dialect.clock(self.connection)

    def commit(self) -> None:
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


def or_missing(column: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    """The column with `MISSING` for NULL, under its own name."""
    return sa.func.coalesce(column, sa.literal_column(str(MISSING))).label(column.name)


def to_numbers(names: Sequence[str], rows: Sequence[Sequence[int]]) -> dict[str, Ints]:
    flat = np.fromiter(chain.from_iterable(rows), np.int64, len(rows) * len(names))
    return dict(zip(names, flat.reshape(-1, len(names)).T.copy(), strict=True))
