"""Throwaway ledgers, for working on a record without touching where it came from."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ledger.errors import LedgerError
from ledger.proof import transfer
from ledger.store import chain
from ledger.store.database import Database, Session


@contextmanager
def empty() -> Iterator[Session]:
    with (
        TemporaryDirectory(prefix="forecast-ledger-") as folder,
        closing(Database(Path(folder) / "scratch.db", create=True)) as database,
        database.session(write=True) as session,
    ):
        yield session


@contextmanager
def as_it_stood(session: Session, entries: int | None) -> Iterator[Session]:
    """The ledger when it had that many entries, or as it is now."""
    if entries is None or entries == (latest := chain.head(session).number):
        yield session
        return
    if not 1 <= entries < latest:
        raise LedgerError(f"--at takes an entry number from 1 to {latest}.")
    kept = {entry.number: entry for entry, _ in chain.read(session, last=entries)}
    with empty() as past:
        transfer.load(past, kept, transfer.texts(session, kept))
        yield past
