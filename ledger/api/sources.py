"""The methods of `Ledger` that say who may report results."""

from ledger.api.base import Opened
from ledger.ingest import sources
from ledger.ingest.receipts import Receipt


class Sourcing(Opened):
    def add_source(self, name: str, *, url: str | None = None) -> Receipt:
        """Authorises a source to report results."""
        return self._write(lambda writer: sources.add(writer, name, url))

    def revoke_source(self, name: str) -> Receipt:
        """Stops a source's further reports, and keeps its past ones."""
        return self._write(lambda writer: sources.revoke(writer, name))

    def sources(self) -> list[sources.Source]:
        with self._book.database.session() as session:
            return sources.listed(session)
