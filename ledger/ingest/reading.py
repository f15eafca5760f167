"""Reading users' files on behalf of one ledger, before its write lock is taken."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict

from ledger import readers
from ledger.ingest import sources
from ledger.readers import Data, ReadOptions, Units
from ledger.records import Forecasts, Model, Results, Track
from ledger.settlement import lookup
from ledger.settlement.context import Context
from ledger.store.book import Book
from ledger.store.database import in_bulk


class HowToRead(TypedDict, total=False):
    """What a file does not say itself. docs/inputs.md explains each."""

    tz: str | None
    dayfirst: bool | None
    competition: str | None
    units: Units | None
    mapping: Mapping[str, str]
    sheet: str | None
    no_extra_time: bool
    markets: Sequence[str] | None
    fixtures: str | None
    progress: Callable[[str, int, int], None] | None


@contextmanager
def _options(book: Book, how: HowToRead) -> Iterator[ReadOptions]:
    given: dict[str, Any] = dict(how)
    source = given.pop("fixtures", None)
    options = ReadOptions(ledger_tz=book.charter.tz, **given)
    if source is None:
        yield options
        return
    with book.database.session() as session:
        context, name = Context(session, book.charter.quorum), sources.authorised(session, source)
        yield replace(options, next_meeting=partial(lookup.next_meeting, context, name, book.now(session)))


@in_bulk()
def forecasts(book: Book, data: Data, track: Track, model: str | None, how: HowToRead) -> Forecasts:
    after = None
    if track is Track.PROSPECTIVE:
        with book.database.session() as session:
            after = book.now(session)
    named = None if model is None else Model.parse(model)
    with _options(book, how) as options:
        return readers.read_forecasts(data, options, model=named, after=after, made_at=track is Track.CLAIMED)


@in_bulk()
def results(book: Book, data: Data, how: HowToRead) -> Results:
    with _options(book, how) as options:
        return readers.read_results(data, options)


@in_bulk()
def prices(book: Book, data: Data, how: HowToRead, closing: bool | None, bookmaker: str | None, source: str) -> Results:
    with _options(book, how) as options:
        return readers.read_prices(data, options, closing=closing, bookmaker=bookmaker, otherwise=source)
