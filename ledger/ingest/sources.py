"""Who may report results, and where their files are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ledger.errors import LedgerError
from ledger.fetching import feeds, urls
from ledger.fetching.feeds import Feed
from ledger.ingest.receipts import Receipt
from ledger.settlement.context import RULING
from ledger.store import schema, settings
from ledger.store.database import Session
from ledger.store.writer import Payload, Writer
from ledger.text import clean, counted, fold

FAILURES = "sync-failure"
"""The topic of the settings that hold each source's failure at its latest sync, on one line."""

_URLS = "url"
_SOURCES = sa.select(schema.sources.c.name, schema.sources.c.authorised).order_by(schema.sources.c.entry)


@dataclass(frozen=True)
class Source:
    """`feeds` are its URLs. They are settings: outside the record, and never exported or published."""

    name: str
    authorised: bool
    feeds: tuple[Feed, ...] = ()

    @property
    def url(self) -> str | None:
        """The first of its URLs."""
        return urls.shown(self.feeds[0].url) if self.feeds else None

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "authorised": self.authorised, "feeds": [feed.to_dict() for feed in self.feeds]}


def listed(session: Session) -> list[Source]:
    latest, saved = dict(session.rows(_SOURCES)), settings.read(session, _URLS)
    return [Source(name, bool(authorised), feeds.load(saved.get(name, ""))) for name, authorised in latest.items()]


def named(session: Session, name: str) -> Source | None:
    return next((source for source in listed(session) if fold(source.name) == fold(name)), None)


def authorised(session: Session, name: str) -> str:
    """The name under which a source was authorised. Refuses any other."""
    source = named(session, name)
    if source is None or not source.authorised:
        others = ", ".join(each.name for each in listed(session) if each.authorised)
        raise LedgerError(
            f"{name!r} is not an authorised source. Run `forecast-ledger source add {name}`"
            + (f", or use one of: {others}." if others else ".")
        )
    return source.name


def add(writer: Writer, name: str, given: Sequence[Feed] = (), *, replace: bool = False) -> Receipt:
    """The feeds join those that the source has, unless they `replace` them. A known URL takes the new options."""
    name = clean(name, "the source's name")
    if not name or fold(name) == fold(RULING):
        raise LedgerError(f"A source cannot be called {name!r}. Choose another name.")
    known = named(writer.session, name) or Source(name, authorised=False)
    saved = ""
    if given:
        for feed in given:
            feed.check()
        kept = {feed.url: feed for feed in (*(() if replace else known.feeds), *given)}
        saved = "; " + _save(writer.session, known, list(kept.values()))
    notes = tuple(dict.fromkeys(f"Before `sync`: {need}" for feed in given if (need := feed.needs())))
    if known.authorised:
        return Receipt(None, f"{known.name} is already authorised{saved}", notes=notes)
    return Receipt(_append(writer, known.name, authorised=True), f"{known.name} may report results{saved}", notes=notes)


def remove_urls(writer: Writer, name: str, unwanted: Sequence[str] | None) -> Receipt:
    """Forgets those URLs, or with None all of them."""
    known = named(writer.session, name)
    if known is None or not set(unwanted or ()) <= {feed.url for feed in known.feeds}:
        what = "no such URL" if known else "never been a source"
        raise LedgerError(f"{name!r} has {what}. `forecast-ledger source list` shows the sources and their URLs.")
    kept = [] if unwanted is None else [feed for feed in known.feeds if feed.url not in unwanted]
    return Receipt(None, f"{known.name} keeps its past results; {_save(writer.session, known, kept)}")


def revoke(writer: Writer, name: str) -> Receipt:
    known = named(writer.session, name)
    if known and not known.authorised:
        return Receipt(None, f"{known.name} is already revoked")
    name = authorised(writer.session, name)
    settings.write(writer.session, FAILURES, name, "")
    return Receipt(_append(writer, name, authorised=False), f"{name} may report no more; its past results stand")


def _save(session: Session, source: Source, kept: Sequence[Feed]) -> str:
    settings.write(session, _URLS, source.name, feeds.dump(kept))
    if not kept:
        settings.write(session, FAILURES, source.name, "")
    return f"it now has {counted(len(kept), 'URL')}"


def _append(writer: Writer, name: str, *, authorised: bool) -> int:
    return writer.append("source", {}, Payload.of(schema.sources, [{"name": name, "authorised": int(authorised)}]))
