"""Opening a ledger, and what every other method of `Ledger` starts from."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from typing import Self

from ledger import times, witnesses
from ledger.evaluation.inquiry import Inquiry
from ledger.evaluation.selection import Filters, select
from ledger.ingest.receipts import Receipt, marked
from ledger.proof import scratch
from ledger.settlement.context import Context
from ledger.store import book, chain
from ledger.store.book import Book, Location
from ledger.store.writer import Clock, Writer
from ledger.witnesses import Paths


class Opened:
    def __init__(self, opened: Book) -> None:
        self._book = opened

    @classmethod
    def create(
        cls,
        db: Location = "ledger.db",
        *,
        tz: str | None = None,
        quorum: int = 1,
        simulated: bool = False,
        now: datetime | str | None = None,
    ) -> Self:
        """Makes a ledger at a path, or in an empty database at a postgresql:// URL.

        `tz` is the zone of dates and times that name none. `quorum` is how many sources must agree on a
        result. A `simulated` ledger takes its time from `now` and `set_clock`, and says so in every output.
        """
        return cls(replace(Book.create(db, _clock(now), tz=tz, quorum=quorum, simulated=simulated), ca=trust_roots(())))

    @classmethod
    def open(
        cls,
        db: Location = "ledger.db",
        *,
        now: datetime | str | None = None,
        confirm_date: date | str | None = None,
        ca: Paths = (),
    ) -> Self:
        """Opens a ledger. `confirm_date` is today's date, needed to write after a year without an entry.

        `ca` are files of trust roots for timestamps, beside the packaged ones and those in LEDGER_CA.
        """
        return cls(replace(Book.open(db, _clock(now, confirm_date)), ca=trust_roots(ca)))

    @staticmethod
    def upgrade(db: Location = "ledger.db") -> bool:
        """Migrates a ledger to this program's format. Says whether there was anything to do."""
        return book.upgrade(db)

    def close(self) -> None:
        self._book.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Ledger {self._book.database.name}{' (simulated)' if self.simulated else ''}>"

    @property
    def name(self) -> str:
        """The path, or the URL without its user and password."""
        return self._book.database.name

    @property
    def simulated(self) -> bool:
        return self._book.charter.simulated

    def set_clock(self, now: datetime | str) -> None:
        """Moves a simulated ledger's clock."""
        clock = _clock(now)
        clock.check(self._book.charter)
        self._book.clock = clock

    def _write(self, write: Callable[[Writer], Receipt], dry_run: bool = False) -> Receipt:
        with self._book.writing(dry_run=dry_run) as writer:
            return self._marked(write(writer), dry_run)

    def _marked(self, receipt: Receipt, dry_run: bool = False) -> Receipt:
        return marked(receipt, simulated=self.simulated, dry_run=dry_run)

    @contextmanager
    def _inquiry(self, filters: Filters, at: int | None = None, *, by_the_record: bool = False) -> Iterator[Inquiry]:
        with self._book.database.session() as present, scratch.as_it_stood(present, at) as session:
            now = self._book.now(session) if at is None and not by_the_record else chain.head(session).recorded_at
            context = Context(session, self._book.charter.quorum)
            yield Inquiry(context, select(context, filters), now, partial(witnesses.stored, session, self._book.ca))


def trust_roots(ca: Paths) -> Paths:
    return [
        *([ca] if isinstance(ca, str | os.PathLike) else ca),
        *filter(None, os.environ.get("LEDGER_CA", "").split(os.pathsep)),
    ]


def _clock(now: datetime | str | None, confirm_date: date | str | None = None) -> Clock:
    return Clock(
        None if now is None else times.to_instant(now), None if confirm_date is None else times.to_day(confirm_date)
    )
