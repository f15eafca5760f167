"""The methods of `Ledger` that say who may report results, and fetch what they report."""

from collections.abc import Sequence
from typing import Unpack

from ledger.api.base import Opened
from ledger.errors import LedgerError
from ledger.fetching import feeds
from ledger.fetching.feeds import Feed, FeedOptions
from ledger.ingest import sources, syncing
from ledger.ingest.receipts import Receipt
from ledger.progress import Progress


class Sourcing(Opened):
    def add_source(
        self,
        name: str,
        *,
        url: str | Sequence[str] | None = None,
        key: str | None = None,
        replace: bool = False,
        **how: Unpack[FeedOptions],
    ) -> Receipt:
        """Authorises a source to report results, and saves one URL or several for `sync`.

        They join the URLs that it has, unless they `replace` them. `key` and `how` are saved with these URLs
        alone. `key` names a kind of key, such as "rapidapi", and is never the key itself.
        """
        options = feeds.given(how)
        given = [Feed(each.strip(), key, options) for each in ([url] if isinstance(url, str) else url or ())]
        if not given and (key or replace or options):
            raise LedgerError("Those options are saved with a URL. Give --url too, even if the source has it already.")
        return self._write(lambda writer: sources.add(writer, name, given, replace=replace))

    def remove_urls(self, name: str, *urls: str, every: bool = False) -> Receipt:
        """Stops fetching some of a source's URLs, or `every` one. The source stays authorised."""
        if bool(urls) == every:
            raise LedgerError("Give either the URLs to remove or --all.")
        return self._write(lambda writer: sources.remove_urls(writer, name, urls or None))

    def revoke_source(self, name: str) -> Receipt:
        """Stops a source's further reports, and keeps its past ones."""
        return self._write(lambda writer: sources.revoke(writer, name))

    def sources(self) -> list[sources.Source]:
        with self._book.database.session() as session:
            return sources.listed(session)

    def sync(
        self, *names: str, dry_run: bool = False, again: bool = False, progress: Progress | None = None
    ) -> syncing.Synced:
        """Fetches the URLs of the named sources, or of every authorised one, and records what is new.

        A URL that fails raises nothing and stops no other: it makes the result false, and is in its `failures`.
        `again` reads even the files that have not changed since the last sync.
        """
        return syncing.sync(self._book, names, dry_run=dry_run, again=again, progress=progress)
