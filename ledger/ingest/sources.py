"""Who may report results."""

from dataclasses import dataclass

import sqlalchemy as sa

from ledger.errors import LedgerError
from ledger.ingest.receipts import Receipt
from ledger.settlement.context import RULING
from ledger.store import schema, settings
from ledger.store.database import Session
from ledger.store.writer import Payload, Writer
from ledger.text import clean, fold

_SOURCES = sa.select(schema.sources.c.name, schema.sources.c.authorised).order_by(schema.sources.c.entry)


@dataclass(frozen=True)
class Source:
    """`url` is a setting: it is outside the record, and is never exported or published."""

    name: str
    authorised: bool
    url: str | None


def listed(session: Session) -> list[Source]:
    latest, urls = dict(session.rows(_SOURCES)), settings.read(session, "url")
    return [Source(name, bool(authorised), urls.get(name)) for name, authorised in latest.items()]


def _named(session: Session, name: str) -> Source | None:
    return next((source for source in listed(session) if fold(source.name) == fold(name)), None)


def authorised(session: Session, name: str) -> str:
    """The name under which a source was authorised. Refuses any other."""
    source = _named(session, name)
    if source is None or not source.authorised:
        others = ", ".join(each.name for each in listed(session) if each.authorised)
        raise LedgerError(
            f"{name!r} is not an authorised source. Run `forecast-ledger source add {name}`"
            + (f", or use one of: {others}." if others else ".")
        )
    return source.name


def add(writer: Writer, name: str, url: str | None) -> Receipt:
    name = clean(name, "the source's name")
    if not name or fold(name) == fold(RULING):
        raise LedgerError(f"A source cannot be called {name!r}. Choose another name.")
    known = _named(writer.session, name)
    name = known.name if known else name
    if url is not None:
        settings.write(writer.session, "url", name, url)
    if known and known.authorised:
        return Receipt(None, f"{name} is already authorised" + ("; its URL is saved" if url else ""))
    return Receipt(_append(writer, name, authorised=True), f"{name} may report results")


def revoke(writer: Writer, name: str) -> Receipt:
    known = _named(writer.session, name)
    if known and not known.authorised:
        return Receipt(None, f"{known.name} is already revoked")
    name = authorised(writer.session, name)
    return Receipt(_append(writer, name, authorised=False), f"{name} may report no more; its past results stand")


def _append(writer: Writer, name: str, *, authorised: bool) -> int:
    return writer.append("source", {}, Payload.of(schema.sources, [{"name": name, "authorised": int(authorised)}]))
