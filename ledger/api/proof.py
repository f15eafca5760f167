"""The methods of `Ledger` that let a stranger check it, and that move it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ledger.api.base import Opened, trust_roots
from ledger.errors import LedgerError
from ledger.ingest import stamping
from ledger.ingest.receipts import Receipt
from ledger.settlement import update
from ledger.settlement.context import Context
from ledger.store import book
from ledger.store.book import Location
from ledger.witnesses import Checkpoint, Paths

if TYPE_CHECKING:
    from ledger.proof.exports import Manifest
    from ledger.proof.verification import Verification
    from ledger.publish.site import Site


class Proving(Opened):
    def checkpoint(self) -> Checkpoint:
        """A line to post in public. Any later change to the entries so far will then show."""
        with self._book.database.session() as session:
            return Checkpoint.of(session)

    def stamp(self, tsa: str | None = None, *, remember: bool = False) -> Receipt:
        """Gets an RFC 3161 timestamp over the checkpoint. Only a hash is sent.

        `tsa` is an authority's URL, `digicert` or `identrust`. Once one is remembered, `log` stamps by itself.
        """
        return self._marked(stamping.stamp(self._book, tsa, remember=remember))

    def forget_authority(self) -> Receipt:
        """Stops `log` from stamping by itself."""
        return self._marked(stamping.forget(self._book))

    def verify(self, *, checkpoints: Sequence[Location] = ()) -> "Verification":
        """Checks the chain, every stored row, the derived tables, the stamps, and files of posted checkpoints."""
        from ledger.proof import verification

        with self._book.database.session() as session:
            return verification.of_ledger(session, self._book.ca, _posted(checkpoints))

    @staticmethod
    def verify_folder(folder: Location, *, checkpoints: Sequence[Location] = (), ca: Paths = ()) -> "Verification":
        """Checks an export or a published site, offline and with no ledger."""
        from ledger.publish import checking

        return checking.verify(Path(folder), trust_roots(ca), _posted(checkpoints))

    def export(self, folder: Location) -> "Manifest":
        """Writes the whole ledger as text, private forecasts included. It replaces an earlier export there."""
        from ledger.proof import exports, folders

        with self._book.database.session() as session, folders.staged(session, Path(folder), public=False) as new:
            return exports.write(session, new)

    @classmethod
    def restore(cls, folder: Location, db: Location = "ledger.db") -> Self:
        """Makes a ledger from an export that verifies, on either database, with the same head."""
        from ledger.proof import exports, folders, verification

        if (Path(folder) / folders.RECORD).is_dir() or (export := exports.Export(Path(folder))).manifest.published:
            raise LedgerError(f"{folder} is the public part of a ledger. Restore needs a folder made by `export`.")
        with book.vacant(db) as (_, session):
            if not (checked := verification.of_export(export, session, (), ())):
                raise LedgerError(f"Nothing was restored. {checked}")
        return cls.open(db)

    def publish(self, folder: Location, *, upcoming: bool = False, prices: bool = False) -> "Site":
        """Writes a static site from what may be public. It replaces an earlier site there.

        Private forecasts never appear. Days not yet played and prices do only if asked for.
        """
        from ledger.publish import site

        with self._book.database.session() as session:
            now = self._book.now(session)
            return site.publish(session, Path(folder), now, self._book.ca, upcoming=upcoming, prices=prices)

    def rebuild(self) -> None:
        """Works out the derived tables again from the record."""
        with self._book.database.session(write=True) as session:
            update.rebuild(Context(session, self._book.charter.quorum))
            session.commit()


def _posted(files: Sequence[Location]) -> list[Checkpoint]:
    return [checkpoint for file in files for checkpoint in Checkpoint.read(file)]
