"""Fetching the sources' URLs and recording what is new. Each file is its own write, and no lock is held between."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from enum import StrEnum
from textwrap import indent
from typing import Any, cast

from ledger import times
from ledger.errors import DatabaseError, InputError, LedgerError
from ledger.fetching import urls
from ledger.fetching.client import AbsentError, Fetcher
from ledger.fetching.feeds import Feed
from ledger.ingest import reading, results, sources
from ledger.ingest.reading import HowToRead
from ledger.ingest.receipts import Receipt, marked
from ledger.ingest.sources import FAILURES, Source
from ledger.progress import Progress
from ledger.readers.document import Download
from ledger.readers.scores import NoMatchesError
from ledger.records import Results
from ledger.store import settings
from ledger.store.book import Book
from ledger.store.database import Session
from ledger.text import counted, printable

_SEEN = "sync-seen"
_LONGEST_MESSAGE = 600


class Outcome(StrEnum):
    RECORDED = "recorded"
    UNCHANGED = "unchanged"
    EMPTY = "empty"
    ABSENT = "absent"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class Fetched:
    """What came of one URL. It has a `receipt` if its matches were read and compared with the record."""

    source: str
    url: str
    outcome: Outcome
    message: str
    receipt: Receipt | None = None

    def __str__(self) -> str:
        detail = self.receipt if self.receipt and self.outcome is Outcome.RECORDED else self.message
        return f"{self.source}: {self.url}\n{indent(str(detail), '  ')}"


@dataclass(frozen=True)
class Synced:
    """What a sync did, file by file. It is true if none failed."""

    files: tuple[Fetched, ...]
    simulated: bool = False
    dry_run: bool = False

    @property
    def failures(self) -> tuple[Fetched, ...]:
        return tuple(file for file in self.files if file.outcome is Outcome.FAILED)

    @property
    def recorded(self) -> int:
        """How many matches with a score were new."""
        return sum(file.receipt.recorded for file in self.files if file.receipt)

    @property
    def entry(self) -> int | None:
        """The last file's entry, or None if nothing changed."""
        return max((file.receipt.entry for file in self.files if file.receipt and file.receipt.entry), default=None)

    def __bool__(self) -> bool:
        return not self.failures

    def to_dict(self) -> dict[str, Any]:
        return {"ok": bool(self), "entry": self.entry, "recorded": self.recorded, **asdict(self)}

    def __str__(self) -> str:
        lead = ("Dry run" if self.dry_run else "Synced") + (" (simulated)" if self.simulated else "")
        if not self.files:
            return f"{lead}: no source has a URL. Give one with `forecast-ledger source add NAME --url URL`."
        failed = f"; {len(self.failures):,} failed" if self.failures else ""
        total = f"{lead}: {counted(self.recorded, 'new result')} in {counted(len(self.files), 'file')}{failed}"
        return "\n".join([*(str(file) for file in self.files if file.outcome is not Outcome.FAILED), total])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text("\n".join(map(str, (*self.failures, self))))


def sync(book: Book, names: Sequence[str], *, dry_run: bool, again: bool, progress: Progress | None) -> Synced:
    with book.database.session() as session:
        chosen, today = _chosen(session, names), times.to_datetime(book.now(session)).date()
    run, files = _Run(book, today, dry_run, again), []
    for done, source in enumerate(chosen):
        if progress:
            progress("Syncing", done, len(chosen))
        fetched = [file for feed in source.feeds for file in run.feed(source.name, feed)]
        files += fetched
        if not dry_run:
            _save_failure(book, source.name, Synced(tuple(fetched)).failures)
    return Synced(tuple(files), book.charter.simulated, dry_run)


def _chosen(session: Session, names: Sequence[str]) -> list[Source]:
    ready = {source.name: source for source in sources.listed(session) if source.authorised and source.feeds}
    wanted = dict.fromkeys(sources.authorised(session, name) for name in names)
    if bare := next((name for name in wanted if name not in ready), None):
        raise LedgerError(f"{bare} has no URL. Give it one with `forecast-ledger source add {bare} --url URL`.")
    return [ready[name] for name in wanted or ready]


@dataclass(frozen=True)
class _Run:
    book: Book
    today: date
    dry_run: bool
    again: bool
    fetcher: Fetcher = field(default_factory=Fetcher)

    def feed(self, source: str, feed: Feed) -> list[Fetched]:
        """Of the two files that a URL stands for while seasons overlap, one may be absent."""
        try:
            feed.check()
        except LedgerError as error:
            remedy = "Save the source's URLs again with `source add --replace`."
            return [Fetched(source, urls.shown(feed.url), Outcome.FAILED, f"{error} {remedy}")]
        files = [self._file(source, feed, url) for url in urls.on(feed.url, self.today)]
        if all(file.outcome is Outcome.ABSENT for file in files):
            return [replace(file, outcome=Outcome.FAILED) for file in files]
        excuse = "Not on the server, which is usual around the start of a season"
        return [replace(file, message=excuse) if file.outcome is Outcome.ABSENT else file for file in files]

    def _file(self, source: str, feed: Feed, url: str) -> Fetched:
        try:
            return Fetched(source, url, *self._take(source, feed, url))
        except DatabaseError:
            raise
        except LedgerError as error:
            return Fetched(
                source, url, Outcome.ABSENT if isinstance(error, AbsentError) else Outcome.FAILED, _line(error)
            )

    def _take(self, source: str, feed: Feed, url: str) -> tuple[Outcome, str, Receipt | None]:
        """A file that is as it last was is not read again, so one that was retracted stays out."""
        withdrawn = Outcome.SKIPPED, "Skipped, as the source was revoked or its URL changed meanwhile", None
        with self.book.database.session() as session:
            if not _wanted(session, source, feed):
                return withdrawn
            seen = settings.read(session, _SEEN)
        pages = self.fetcher.fetch(url, feed.key)
        name, digest = _digest(source, url), _digest(feed.options, *(hashlib.sha256(p).hexdigest() for p in pages))
        if seen.get(name) == digest and not self.again:
            return Outcome.UNCHANGED, "No change: the file is as it was at the last sync", None
        if not (files := list(_read(self.book, pages, feed))):
            return Outcome.EMPTY, "No change: it lists no matches yet", None
        with self.book.writing(dry_run=self.dry_run) as writer:
            if not _wanted(writer.session, source, feed):
                return withdrawn
            receipt = results.record(writer, files, source)
            settings.write(writer.session, _SEEN, name, digest)
        if receipt.entry is None:
            outcome, message = Outcome.UNCHANGED, f"No change: {receipt.summary}"
        else:
            outcome, message = Outcome.RECORDED, receipt.summary
        return outcome, message, marked(receipt, simulated=self.book.charter.simulated, dry_run=self.dry_run)


def _wanted(session: Session, name: str, feed: Feed) -> bool:
    source = sources.named(session, name)
    return source is not None and source.authorised and feed in source.feeds


def _read(book: Book, pages: Sequence[bytes], feed: Feed) -> Iterator[Results]:
    """The pages that list any match."""
    for number, page in enumerate(pages, 1):
        origin = f"page {number}" if len(pages) > 1 else "the file"
        try:
            file = reading.results(book, Download(origin, page), cast(HowToRead, feed.options))
        except NoMatchesError:
            continue
        except LedgerError:
            raise
        except Exception as error:  # Whatever one server sends, the other sources must still be synced.
            raise InputError(origin, f"it cannot be read ({type(error).__name__}). Check the URL.") from None
        if file.results or file.prices:
            yield file


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _line(error: LedgerError) -> str:
    """The first of an error's problems, on one line."""
    more = len(error.problems) - 1 if isinstance(error, InputError) else 0
    text = str(InputError(error.origin, error.problems[:1]) if isinstance(error, InputError) else error)
    rest = f" It has {counted(more, 'more problem')}." if more > 0 else ""
    if isinstance(error, InputError) and " --" in text:
        rest += " To save an option, give it to `source add` with this URL."
    return printable(" ".join(text.split()))[:_LONGEST_MESSAGE] + rest


def _save_failure(book: Book, name: str, failures: Sequence[Fetched]) -> None:
    line = f"{failures[0].url}: {failures[0].message}" if failures else ""
    if len(failures) > 1:
        line += f" {counted(len(failures) - 1, 'other URL')} failed too."
    with book.writing() as writer:
        source = sources.named(writer.session, name)
        settings.write(writer.session, FAILURES, name, line if source and source.authorised and source.feeds else "")
