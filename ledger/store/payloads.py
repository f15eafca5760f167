"""The stored rows of a table, encoded again part by part, in little memory."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ledger.columns import starts
from ledger.store import encoding, tabular
from ledger.store.database import Session, or_missing
from ledger.store.tabular import Columns


def blocks(session: Session, table: sa.Table, last: int | None = None) -> Iterator[Columns]:
    """The rows of entries up to `last`, in blocks that split no part."""
    numeric = not any(isinstance(column.type, sa.Text) for column in table.c)
    columns = [table.c.entry, table.c.part, *encoding.encoded_columns(table)]
    statement = sa.select(*(or_missing(c) if numeric and c.nullable else c for c in columns))
    statement = (statement if last is None else statement.where(table.c.entry <= last)).order_by(*columns[:2])
    if numeric:
        return _whole_parts(session.columns(statement))
    return _whole_parts(tabular.from_rows([c.name for c in columns], rows) for rows in session.blocks(statement))


def _whole_parts(stream: Iterator[Columns]) -> Iterator[Columns]:
    held = None
    for block in stream:
        block = block if held is None else tabular.stacked(held, block)
        start = int(np.flatnonzero(starts(*(tabular.as_ints(block[name]) for name in ("entry", "part"))))[-1])
        held = tabular.sliced(block, start, tabular.length(block))
        if start:
            yield tabular.sliced(block, 0, start)
    if held is not None:
        yield held


def bodies(session: Session, table: sa.Table, last: int | None = None) -> Iterator[tuple[int, int, int, pa.Buffer]]:
    for block in blocks(session, table, last):
        yield from encoding.bodies(table, block, encoding.spellings(session, table, block))
