"""Getting a timestamp over the latest checkpoint. No lock is held while the authority is asked."""

import base64

import sqlalchemy as sa

from ledger import times
from ledger.errors import LedgerError
from ledger.ingest.receipts import Receipt
from ledger.store import schema, settings
from ledger.store.book import Book
from ledger.store.database import Session
from ledger.store.writer import Payload
from ledger.witnesses import Checkpoint

_TOPIC, _NAME = "stamp", "authority"


def chosen(session: Session) -> str | None:
    """The authority by which `log` stamps by itself."""
    return settings.read(session, _TOPIC).get(_NAME)


def forget(book: Book) -> Receipt:
    with book.writing() as writer:
        settings.write(writer.session, _TOPIC, _NAME, "")
    return Receipt(None, "`log` will no longer stamp by itself")


def stamp(book: Book, tsa: str | None, *, remember: bool = False) -> Receipt:
    from ledger import stamps

    with book.database.session() as session:
        checkpoint, url = Checkpoint.of(session), tsa or chosen(session)
        latest = session.value(sa.select(schema.stamps.c.covers).where(schema.stamps.c.entry == checkpoint.entries))
    if url is None:
        raise LedgerError(
            f"No authority is chosen. Give --tsa with a URL or one of {', '.join(stamps.SUGGESTED)}; "
            "add --remember to have `log` stamp by itself."
        )
    if tsa is None and latest == checkpoint.entries - 1:
        return Receipt(None, "every entry is already stamped")
    roots = stamps.Roots.load(book.ca)
    token = stamps.request(stamps.SUGGESTED.get(url, url), checkpoint.message)
    said = stamps.attest(token, checkpoint.message, roots)
    with book.writing() as writer:
        row = {"covers": checkpoint.entries, "token": base64.b64encode(token).decode()}
        entry = writer.append("stamp", {}, Payload.of(schema.stamps, [row]))
        if remember:
            settings.write(writer.session, _TOPIC, _NAME, url)
    notes = {
        "Its root is not a trusted one, so it witnesses nothing for a reader without --ca ROOT.pem.": not said.trusted,
        "From now on `log` stamps by itself.": remember,
    }
    summary = f"{said.authority} attests that entries 1 to {checkpoint.entries} existed by {times.iso(said.time)}"
    return Receipt(entry, summary, notes=tuple(note for note, applies in notes.items() if applies))


def after_logging(book: Book) -> tuple[str, ...]:
    """Stamps by the chosen authority, and gives notes for the receipt. The forecasts are safe already."""
    try:
        receipt = stamp(book, None)
    except LedgerError as error:
        return (f"Recorded, but NOT stamped: {error} Run `forecast-ledger stamp` before kickoff.",)
    return (f"Stamped: {receipt.summary}.", *receipt.notes)
