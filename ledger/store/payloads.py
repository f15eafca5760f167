"""The stored rows of a table, encoded again part by part, in little memory."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from ledger.store import encoding, tabular
from ledger.store.database import Session, or_missing, to_numbers
from ledger.store.tabular import Columns


def blocks(session: Session, table: sa.Table, last: int | None = None) -> Iterator[Columns]:
    """The rows of entries up to `last`, in blocks that split no part."""
    numeric = not any(isinstance(column.type, sa.Text) for column in table.c)
    columns = [table.c.entry, table.c.part, *encoding.encoded_columns(table)]
    names = [column.name for column in columns]
    statement = sa.select(*(or_missing(c) if numeric and c.nullable else c for c in columns))
    if last is not None:
        statement = statement.where(table.c.entry <= last)
    for rows in _whole_parts(session.blocks(statement.order_by(table.c.entry, table.c.part))):
        yield to_numbers(names, rows) if numeric else tabular.from_rows(names, rows)


def _whole_parts(stream: Iterator[Sequence[Sequence[Any]]]) -> Iterator[list[Sequence[Any]]]:
    held: list[Sequence[Any]] = []
    for block in stream:
        start, last = len(block), block[-1][:2]
        if block[0][:2] == last:
            start = 0
        while start and block[start - 1][:2] == last:
            start -= 1
        if start or (held and held[-1][:2] != last):
            yield held + list(block[:start])
            held = []
        held += block[start:]
    if held:
        yield held


def bodies(session: Session, table: sa.Table, last: int | None = None) -> Iterator[tuple[int, int, int, pa.Buffer]]:
    for block in blocks(session, table, last):
        yield from encoding.bodies(session, table, block)
