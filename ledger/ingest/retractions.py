"""Withdrawing a mistaken entry, in the open."""

import json

import sqlalchemy as sa

from ledger.errors import LedgerError
from ledger.ingest import rulings
from ledger.ingest.receipts import Receipt
from ledger.records import KINDS, State
from ledger.settlement.context import Context
from ledger.settlement.update import Touched, rebuild, settle
from ledger.store import schema, shared
from ledger.store.writer import Payload, Writer
from ledger.text import counted

_OTHERS = ("results", "prices", "alias", "link", "ruling")

_f, _s = schema.forecasts.c, schema.standings.c


def record(writer: Writer, target: int, reason: str) -> Receipt:
    session, entries = writer.session, schema.entries.c
    if not 0 < target <= writer.head.number:
        raise LedgerError(f"There is no entry {target}. Each receipt gives its number, and so does `list`.")
    ((kind, facts),) = session.rows(sa.select(entries.kind, entries.facts).where(entries.number == target))
    if kind not in (*KINDS.values(), *_OTHERS):
        raise LedgerError(
            f"Entry {target} is of the kind {kind!r}. Only forecasts, results, prices, aliases, links and "
            "rulings can be retracted."
        )
    if target in Context.of(writer).retracted:
        return Receipt(None, f"entry {target} is already retracted")
    private = json.loads(facts).get("private", False)  # The reason may give a private forecast away.
    row = {"target": target, "reason": rulings.reason(reason)}
    entry = writer.append("retraction", {"target": target}, Payload.of(schema.retractions, [row], private=private))
    context = Context.of(writer)
    if kind in _OTHERS:
        rebuild(context)
        return Receipt(entry, f"entry {target} ({kind}) is retracted")
    return _withdraw_forecasts(context, entry, target)


def _withdraw_forecasts(context: Context, entry: int, target: int) -> Receipt:
    session = context.session
    held = session.numbers(sa.select(_f.listing, _f.series).where(_f.entry == target))
    listings = shared.by_id(session, schema.listings, set(held["listing"].tolist()))
    settle(context, Touched([value[2:4] for value in listings.values()], listings, set(held["series"].tolist())))
    withdrawn = session.value(sa.select(sa.func.count()).where(_s.entry == target, _s.state == State.RETRACTED.value))
    kept = len(held["listing"]) - withdrawn
    note = f"Past the deadline, so only noted and still scored: {counted(kept, 'forecast')}."
    summary = f"{counted(withdrawn, 'forecast')} of entry {target} retracted"
    return Receipt(entry, summary, recorded=withdrawn, left_out=kept, notes=(note,) if kept else ())
