"""An open ledger: a database that is known to hold one, with its charter and its clock."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self, TypeAlias

from ledger import times
from ledger.errors import DatabaseError, LedgerError
from ledger.store import chain, migrate
from ledger.store.chain import Charter
from ledger.store.database import Database, Session, in_bulk
from ledger.store.dialects import SQLite
from ledger.store.writer import Clock, Writer

Location: TypeAlias = str | os.PathLike[str]


@dataclass
class Book:
    database: Database
    charter: Charter
    clock: Clock
    ca: Sequence[Location] = ()
    """Files of trust roots for timestamps, beside the packaged ones."""

    @classmethod
    def create(cls, location: Location, clock: Clock, *, tz: str | None, quorum: int, simulated: bool) -> Self:
        times.zone(tz)
        if quorum < 1:
            raise LedgerError("The quorum is the number of sources that must agree, and is at least 1.")
        charter = Charter(secrets.token_hex(16), tz, quorum, simulated)
        clock.check(charter)
        with vacant(location) as (database, session):
            Writer(session, charter, clock).append("init", asdict(charter))
        return cls(database, charter, clock)

    @classmethod
    def open(cls, location: Location, clock: Clock) -> Self:
        with ExitStack() as on_failure:
            database = on_failure.enter_context(closing(Database(location)))
            with database.session() as session:
                migrate.require_current(session)
                charter = chain.charter(session)
            clock.check(charter)
            on_failure.pop_all()
        return cls(database, charter, clock)

    @contextmanager
    def writing(self, *, dry_run: bool = False) -> Iterator[Writer]:
        """Everything written inside is committed together, or not at all."""
        with in_bulk(), self.database.session(write=True) as session:
            yield Writer(session, self.charter, self.clock)
            if not dry_run:
                session.commit()

    def now(self, session: Session) -> int:
        return self.clock.read(session, self.charter, chain.head(session))


@contextmanager
def vacant(location: Location) -> Iterator[tuple[Database, Session]]:
    """A migrated database that has no entries yet, to be filled in one transaction."""
    with ExitStack() as stack:
        database = Database(location, create=True)
        if isinstance(place := database.dialect, SQLite) and not place.path.exists():
            stack.callback(_remove_if_empty, place.path)
        session = stack.enter_context(stack.enter_context(closing(database)).session(write=True))
        if migrate.revision(session) and (entries := chain.head(session).number):
            raise DatabaseError(
                f"{database.name} is already a ledger, up to entry {entries:,}. To make another, name it with --db."
            )
        migrate.upgrade(session)
        yield database, session
        session.commit()


def _remove_if_empty(path: Path) -> None:
    if path.is_file() and not path.stat().st_size:
        path.unlink()


def upgrade(location: Location) -> bool:
    """Migrates a ledger to this program's format. Says whether there was anything to do."""
    with closing(Database(location)) as database, database.session(write=True) as session:
        if migrate.revision(session) is None:
            migrate.require_current(session)
        upgraded = migrate.upgrade(session)
        session.commit()
        return upgraded
