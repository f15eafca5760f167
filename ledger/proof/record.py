"""Checks of the record: the chain, each part against its hash, and the shared values that parts refer to."""

from collections.abc import Iterable, Iterator

import numpy as np
import sqlalchemy as sa

from ledger.columns import Flags
from ledger.store import chain, encoding, payloads, schema, shared, tabular
from ledger.store.chain import Entry, Part
from ledger.store.database import Session
from ledger.witnesses import Checkpoint


def chain_faults(entries: Iterable[tuple[Entry, str]]) -> Iterator[str]:
    """Given each entry with the hash that is claimed for it."""
    number, previous, time = 0, chain.BEFORE_THE_FIRST, 0
    for entry, claimed in entries:
        if entry.number != number + 1:
            yield f"entry {number + 1} is missing"
        elif entry.previous != previous:
            yield f"entry {entry.number} does not follow from entry {number}: one of them was altered"
        if entry.hash != claimed:
            yield f"entry {entry.number}: its header does not match its hash"
        if entry.recorded_at < time:
            yield f"entry {entry.number} is dated before the one before it"
        if (entry.kind == "init") != (entry.number == 1):
            yield f"entry {entry.number}: the first entry, and only that, creates the ledger"
        number, previous, time = entry.number, claimed, entry.recorded_at


def holds(session: Session, checkpoint: Checkpoint) -> bool:
    """Whether the chain passes through a checkpoint."""
    if checkpoint.ledger != chain.charter(session).id or not 0 < checkpoint.entries <= chain.head(session).number:
        return False
    return any(stored == checkpoint.head for _, stored in chain.read(session, checkpoint.entries, checkpoint.entries))


def payload_faults(session: Session, withheld: int) -> Iterator[str]:
    """Encodes every stored row again. Only so many parts may be withheld, having neither salt nor rows."""
    expected = {
        (entry, number): Part(*part) for entry, number, *part in session.rows(sa.select(schema.parts)) if part[-1]
    }
    unsalted = session.rows(sa.select(schema.parts.c.entry, schema.parts.c.part).where(schema.parts.c.salt == ""))
    for entry, number in unsalted if len(unsalted) != withheld else ():
        yield f"entry {entry}, part {number}: its salt is missing"
    headless = ~sa.exists().where(schema.entries.c.number == schema.parts.c.entry)
    for (entry,) in session.rows(sa.select(schema.parts.c.entry).where(headless).distinct()):
        yield f"entry {entry} has a payload but no header"
    used = {table: np.zeros(shared.last_id(session, table) + 1, bool) for table in schema.SHARED}
    for table in schema.PAYLOADS:
        try:
            yield from _table_faults(session, table, expected, used)
        except (ValueError, TypeError, AttributeError, OverflowError):
            yield f"table {table.name} has a value of the wrong type"
    for (entry, number), part in expected.items():
        yield f"entry {entry}, part {number}: its {part.size:,} rows of {part.name} are missing"
    for table in schema.SHARED:
        try:
            yield from _shared_faults(session, table, used[table])
        except (TypeError, AttributeError):
            yield f"table {table.name} has a value of the wrong type"


def _table_faults(
    session: Session, table: sa.Table, expected: dict[tuple[int, int], Part], used: dict[sa.Table, Flags]
) -> Iterator[str]:
    for block in payloads.blocks(session, table):
        for column in table.c:
            if (refers := column.info["refers"]) is not None:
                ids = tabular.as_ints(block[column.name])
                used[refers][ids[(ids >= 0) & (ids < len(used[refers]))]] = True
        for entry, number, size, body in encoding.bodies(table, block, encoding.spellings(session, table, block)):
            part = expected.get((entry, number))
            if part is None or part.name != table.name:
                yield f"entry {entry}: table {table.name} has {size:,} rows that its header does not list"
                continue
            del expected[entry, number]
            if (encoding.sha256(table, part.salt, body), size) != (part.sha256, part.size):
                yield f"entry {entry}, part {number}: its rows of {table.name} do not match their hash"


def _shared_faults(session: Session, table: sa.Table, used: Flags) -> Iterator[str]:
    for block in session.blocks(sa.select(table)):
        keys = shared.fingerprints(table, [row[2:] for row in block])
        for row, key in zip(block, keys, strict=True):
            if row[0] < 1 or not used[row[0]]:
                yield f"table {table.name}, row {row[0]}: no entry holds it"
            elif row[1] != key:
                yield f"table {table.name}, row {row[0]}: it does not match its fingerprint"
