"""The one path by which the record grows, and the clock that it obeys."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from ledger import times
from ledger.columns import Ints, starts
from ledger.errors import LedgerError
from ledger.store import chain, encoding, tabular
from ledger.store.chain import Charter, Entry, Head, Part
from ledger.store.database import BLOCK, Session
from ledger.store.tabular import Column, Columns

_YEAR = 366 * times.DAY


@dataclass(frozen=True)
class Clock:
    """A real ledger's clock is the database's. A simulated one stands still until `now` moves it."""

    now: int | None = None
    confirmed_day: int | None = None

    def check(self, charter: Charter) -> None:
        if self.now is not None and not charter.simulated:
            raise LedgerError("This ledger reads its own clock. Only one made with `init --simulated` takes --now.")

    def read(self, session: Session, charter: Charter, head: Head) -> int:
        if not charter.simulated:
            return session.clock()
        return head.recorded_at if self.now is None else self.now

    def read_to_write(self, session: Session, charter: Charter, head: Head) -> int:
        now = self.read(session, charter, head)
        said = f"The clock says {times.iso(now)}, and entry {head.number} was made at {times.iso(head.recorded_at)}."
        if now < head.recorded_at:
            remedy = "Give a later --now" if charter.simulated else "Put the clock right"
            raise LedgerError(f"{said} Time never runs backwards in a ledger. {remedy}.")
        today = times.day_of(now, times.zone(None))
        jumped = head.number and not charter.simulated and now - head.recorded_at > _YEAR
        if jumped and self.confirmed_day != today:
            raise LedgerError(
                f"{said} A wrong date would block every later write. "
                f"If it is right, put --confirm-date {times.to_date(today)} before the command."
            )
        return now


class Payload(NamedTuple):
    """Rows for one table, in the order of its key, with every column but `entry` and `part`.

    Rows with the same `due` share a part. The others, whose `due` is 0, are cut into parts of `BLOCK`.
    """

    table: sa.Table
    columns: Columns
    private: bool = False
    due: Ints | None = None

    @classmethod
    def of(cls, table: sa.Table, rows: Sequence[Mapping[str, Any]], *, private: bool = False) -> "Payload":
        names = [column.name for column in encoding.encoded_columns(table)]
        return cls(table, {name: [row[name] for row in rows] for name in names}, private)


class Writer:
    """Appends entries within a session that holds the write lock. All of them bear the time `now`."""

    def __init__(self, session: Session, charter: Charter, clock: Clock) -> None:
        self.session = session
        self.charter = charter
        self.head = chain.head(session)
        self.now = clock.read_to_write(session, charter, self.head)

    def append(self, kind: str, facts: dict[str, Any], *payloads: Payload) -> int:
        """Adds an entry, and gives its number."""
        number = self.head.number + 1
        parts: list[Part] = []
        for payload in payloads:
            if tabular.length(payload.columns):
                parts += self._store(payload, number, first_part=len(parts) + 1)
        entry = Entry(number, kind, self.now, facts, self.head.hash, tuple(parts))
        chain.seal(self.session, entry)
        self.head = Head(number, entry.hash, self.now)
        return number

    def _store(self, payload: Payload, entry: int, first_part: int) -> list[Part]:
        table, size = payload.table, tabular.length(payload.columns)
        due = np.zeros(size, np.int64) if payload.due is None else payload.due
        order, part = _cut(due)
        columns = {**payload.columns, "entry": np.full(size, entry, np.int64), "part": part + first_part}
        due_by_part = due[order[starts(part[order])]].tolist()
        spelt = encoding.spellings(self.session, table, columns)

        def hashed() -> list[Part]:
            parts = []
            for rows in _whole_parts(order, part[order]):
                block = {name: _taken(column, rows) for name, column in columns.items()}
                for _, number, count, body in encoding.bodies(table, block, spelt):
                    salt, when = secrets.token_hex(16), due_by_part[number - first_part] or None
                    digest = encoding.sha256(table, salt, body)
                    parts.append(Part(table.name, count, int(payload.private), when, digest, salt))
            return parts

        return _beside(hashed, lambda: self.session.insert(table, columns), worth_a_thread=size > BLOCK)


def _beside(work: Callable[[], list[Part]], other: Callable[[], None], *, worth_a_thread: bool) -> list[Part]:
    """Does both. Encoding and hashing need no interpreter lock, so they can run while the database inserts."""
    if not worth_a_thread:
        other()
        return work()
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(work)
        other()
        return done.result()


def _cut(due: Ints) -> tuple[Ints, Ints]:
    """The rows in order of part, and each row's part, from 0."""
    order = np.argsort(due, kind="stable")
    first = starts(due[order])
    position = np.arange(len(due))
    within = position - np.maximum.accumulate(np.where(first, position, 0))
    part = np.empty(len(due), np.int64)
    part[order] = np.cumsum(within % BLOCK == 0) - 1
    return order, part


def _whole_parts(order: Ints, part: Ints) -> Iterator[Ints]:
    """Runs of about `BLOCK` rows that split no part."""
    start = 0
    while start < len(order):
        stop = int(np.searchsorted(part, part[min(start + BLOCK, len(order)) - 1], side="right"))
        yield order[start:stop]
        start = stop


def _taken(column: Column, rows: Ints) -> Column:
    return column[rows] if isinstance(column, np.ndarray) else [column[row] for row in rows.tolist()]
