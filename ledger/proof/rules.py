"""Checks that a record obeys the rules of writing, which someone who forged a whole chain could skip."""

import json
from collections.abc import Iterable, Iterator

import sqlalchemy as sa

from ledger.records import KINDS, Track
from ledger.store import schema
from ledger.store.chain import Entry
from ledger.store.database import Session
from ledger.times import DAY

_TABLES = {
    "init": (),
    **dict.fromkeys(KINDS.values(), ("forecasts", "repeats")),
    "results": ("results", "prices"),
    "prices": ("prices",),
    "ruling": ("rulings",),
    "alias": ("aliases",),
    "link": ("links",),
    "retraction": ("retractions",),
    "source": ("sources",),
    "model": ("models",),
    "stamp": ("stamps",),
}

_e, _f, _l, _s, _r = (t.c for t in (schema.entries, schema.forecasts, schema.listings, schema.series, schema.results))


def header_faults(entries: Iterable[Entry]) -> Iterator[str]:
    """Only forecasts can be withheld as private or as not yet played, and all of an entry's alike."""
    private: set[int] = set()
    for entry in entries:
        forecasts = entry.kind in KINDS.values()
        if forecasts and entry.facts.get("private"):
            private.add(entry.number)
        hidden = entry.number in private or (entry.kind == "retraction" and entry.facts.get("target") in private)
        if entry.kind not in _TABLES or any(part.name not in _TABLES[entry.kind] for part in entry.parts):
            yield f"entry {entry.number}: no entry of the kind {entry.kind!r} has such parts"
        elif any(bool(part.private) != hidden or (part.due and not forecasts) for part in entry.parts):
            yield f"entry {entry.number}: its parts' eligibility is not its own"
        elif forecasts and entry.kind != KINDS.get(entry.facts.get("track", "")):
            yield f"entry {entry.number}: its track is not that of its kind"


def row_faults(session: Session) -> Iterator[str]:
    yield from _forecast_faults(session)
    yield from _result_faults(session)
    target = schema.retractions.c
    for entry, number, facts in session.rows(
        sa.select(target.entry, target.target, _e.facts).join(schema.entries, _e.number == target.entry)
    ):
        if not json.loads(facts).get("target") == number < entry:
            yield f"entry {entry}: it does not retract the earlier entry that its header names"


def _forecast_faults(session: Session) -> Iterator[str]:
    held = (
        sa.select(_f.entry, _f.series, sa.func.min(_f.made_at).label("first"), sa.func.max(_f.made_at).label("last"))
        .group_by(_f.series, _f.entry)
        .subquery()
    )
    statement = (
        sa.select(
            _e.number, _e.recorded_at, _e.facts, held.c.first, held.c.last, _s.model, _s.version, _s.track, _s.private
        )
        .join_from(held, schema.entries, _e.number == held.c.entry)
        .join(schema.series, _s.id == held.c.series)
    )
    for entry, time, text, first, last, model, version, track, private in session.rows(statement):
        facts = json.loads(text)
        if (track, bool(private)) != (facts["track"], facts["private"]) or f"{model}@{version}" not in facts["models"]:
            yield f"entry {entry}: it has forecasts of a series that its header does not name"
        if last > time + DAY if track == Track.CLAIMED else (first, last) != (time, time):
            yield f"entry {entry}: its forecasts do not bear its time"


def _result_faults(session: Session) -> Iterator[str]:
    granted = session.rows(sa.select(*schema.sources.c["entry", "name", "authorised"]).order_by(schema.sources.c.entry))
    latest_played = sa.func.max(_l.kickoff).filter(_r.home_goals.is_not(None))
    statement = (
        sa.select(_r.entry, _l.source, _e.recorded_at, latest_played)
        .join_from(schema.results, schema.listings, _l.id == _r.listing)
        .join(schema.entries, _e.number == _r.entry)
        .group_by(_r.entry, _l.source, _e.recorded_at)
    )
    for entry, source, time, played in session.rows(statement):
        if not {name: authorised for number, name, authorised in granted if number < entry}.get(source):
            yield f"entry {entry}: its source was not authorised"
        if played is not None and played > time:
            yield f"entry {entry}: it has the result of a match that had not begun"
