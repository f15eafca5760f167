"""Recording what a source's file says: fixtures, results and prices."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from ledger import times
from ledger.errors import InputError, LedgerError, Problem
from ledger.identity.meetings import NEAR_DAYS
from ledger.ingest import aliases, prices, sources
from ledger.ingest.receipts import Receipt
from ledger.records import Listing, Result, Results, Status
from ledger.settlement import suggestions
from ledger.settlement.context import Context
from ledger.settlement.update import Touched, settle
from ledger.store import schema, shared, tabular
from ledger.store.expressions import among
from ledger.store.writer import Payload, Writer
from ledger.text import counted

_DETAILS = ("ht_home_goals", "ht_away_goals", "et_home_goals", "et_away_goals", "home_penalties", "away_penalties")
_SAID = ("status", "home_goals", "away_goals", "winner", *_DETAILS)
_NO_SCORE = (None, None)

Said = tuple[Any, ...]
"""The `_SAID` columns of one row."""

_r, _l, _p = schema.results.c, schema.listings.c, schema.placements.c
_EARLIER = (
    sa.select(_r.entry, _r.listing, _p.fixture, *(_r[name] for name in _SAID))
    .select_from(schema.listings)
    .join(schema.results, _r.listing == _l.id)
    .outerjoin(schema.placements, _p.listing == _l.id)
    .where(among(_l.fingerprint, "pairings"), _l.source == sa.bindparam("source"))
    .order_by(_r.entry)
)
_SAME_FILE = sa.select(schema.entries.c.number, schema.entries.c.facts).where(
    schema.entries.c.kind == "results", schema.entries.c.facts.contains(sa.bindparam("sha256"))
)
_FORECAST_ON = sa.select(_l.competition, _l.home, _l.away, _l.day).where(among(_l.day, "days"), _l.source == "")


def record_prices(writer: Writer, files: Sequence[Results], source: str) -> Receipt:
    """For files of prices alone."""
    source = sources.authorised(writer.session, source)
    entry, _, quoted = _record_all(writer, files, source)
    unchanged, first = sum(len(file.prices) for file in files) - quoted, files[0].prices[0]
    odds = ", ".join(f"{each / 1000:g}" for each in first.odds)
    return Receipt(
        entry,
        f"{counted(quoted, 'price set')} from {source}, {unchanged:,} unchanged",
        recorded=quoted,
        unchanged=unchanged,
        first=f"{first.listing}: {first.bookmaker}'s {'' if first.closing else 'pre-'}closing {first.market} {odds}",
        readings=tuple(file.reading for file in files),
    )


def record(writer: Writer, files: Sequence[Results], source: str) -> Receipt:
    source = sources.authorised(writer.session, source)
    entry, new, quoted = _record_all(writer, files, source)
    notes = aliases.infer(writer, [result.listing for result in new], source)
    recorded = sum(result.score is not None for result in new)
    unchanged = sum(result.score is not None for file in files for result in file.results) - recorded
    also = [counted(n, noun) for n, noun in ((len(new) - recorded, "other fixture"), (quoted, "price set")) if n]
    return Receipt(
        entry,
        f"{counted(recorded, 'result')} from {source}, {unchanged:,} unchanged" + "".join(f"; {each}" for each in also),
        recorded=recorded,
        unchanged=unchanged,
        first=next((_in_words(result) for file in files for result in file.results), ""),
        readings=tuple(file.reading for file in files),
        notes=notes,
        unsettled=_unsettled(writer, files),
    )


def _unsettled(writer: Writer, files: Sequence[Results]) -> tuple[suggestions.Unsettled, ...]:
    if not (days := [result.listing.day for file in files for result in file.results if result.score]):
        return ()
    context = Context.of(writer)
    waiting = suggestions.waiting(context, writer.now, range(min(days) - NEAR_DAYS, max(days) + NEAR_DAYS + 1))
    return tuple(suggestions.suggest(context, waiting).values())


def _record_all(writer: Writer, files: Sequence[Results], source: str) -> tuple[int | None, list[Result], int]:
    """Appends an entry for each file that says anything new. Gives the last, the new rows and the new price sets."""
    if not files:
        raise LedgerError("Give at least one file.")
    entries, new, quoted = zip(*(_record(writer, file, source) for file in files), strict=True)
    return max(filter(None, entries), default=None), [row for rows in new for row in rows], sum(quoted)


def _record(writer: Writer, file: Results, source: str) -> tuple[int | None, list[Result], int]:
    session, context = writer.session, Context.of(writer)
    _check(writer, context, file, source)
    listed = list(dict.fromkeys(row.listing for rows in (file.results, file.prices) for row in rows))
    values = [shared.listing(source, listing) for listing in listed]
    pairings = set(shared.fingerprints(schema.listings, values))
    stored = {value: id_ for id_, value in shared.by_fingerprint(session, schema.listings, pairings).items()}
    known = {listing: stored[value] for listing, value in zip(listed, values, strict=True) if value in stored}
    new = _news(context, file.results, known, pairings, source)
    quoted = prices.news(context, file.prices, known)
    if not new and not quoted:
        return None, [], 0
    rows = new + _twins(context, file.results, new)
    used = list(dict.fromkeys(row.listing for rows_ in (rows, quoted) for row in rows_))
    ids = shared.intern(session, schema.listings, [shared.listing(source, listing) for listing in used])
    id_of = dict(zip(used, ids.tolist(), strict=True))
    seasons = {(row.listing.competition, row.listing.season) for row in new if row.score and row.listing.season}
    spans = {season: context.season(source, *season) for season in seasons}
    entry = writer.append(
        "results" if file.results else "prices",
        {"source": source, "sha256": file.sha256},
        _payload(writer, file, rows, id_of),
        prices.payload(quoted, id_of),
    )
    context = Context.of(writer)
    settle(context, Touched([*(listing[1:3] for listing in used), *_maybe_moved(context, source, spans)]))
    return entry, new, len(quoted)


def _check(writer: Writer, context: Context, file: Results, source: str) -> None:
    clock = f"the ledger's clock, {times.iso(writer.now)}"
    remedy = "Move it on with --now" if writer.charter.simulated else "Check the date and the zone"
    if early := [
        Problem(line, f"{result.listing} has a score, but is dated after {clock}. {remedy}.")
        for line, result in zip(file.lines, file.results, strict=True)
        if result.score is not None and result.listing.kickoff > writer.now
    ]:
        raise InputError(file.reading.origin, early)
    for number, facts in writer.session.rows(_SAME_FILE, sha256=file.sha256):
        if number not in context.retracted and (other := json.loads(facts)["source"]) != source:
            raise InputError(
                file.reading.origin,
                f"entry {number} has this same file from {other}, and one file counts once. "
                f"Give a file that {source} made itself.",
            )


def _said(result: Result) -> Said:
    _, status, score, half_time, extra_time, shoot_out, winner = result
    details = (half_time or _NO_SCORE) + (extra_time or _NO_SCORE) + (shoot_out or _NO_SCORE)
    return str(status), *(score or _NO_SCORE), winner or "", *details


def _news(
    context: Context, results: Sequence[Result], known: dict[Listing, int], pairings: set[int], source: str
) -> list[Result]:
    """The rows that add to what the source has said."""
    latest: dict[int, tuple[int, Said]] = {}
    last_scored: dict[int, int] = {}
    for entry, listing, fixture, *said in context.session.rows(_EARLIER, pairings=pairings, source=source):
        if entry not in context.retracted:
            latest[listing] = fixture, tuple(said)
            if said[1] is not None:
                last_scored[fixture] = listing

    def adds(result: Result) -> bool:
        if (listing := known.get(result.listing, 0)) not in latest:
            return True
        fixture, before = latest[listing]
        if result.score is None:
            return before[1] is None and result.status not in (before[0], Status.SCHEDULED)
        corrected_since = last_scored.get(fixture) != listing
        return corrected_since or any(
            now not in (then, None, "") for now, then in zip(_said(result), before, strict=True)
        )

    return [result for result in results if adds(result)]


def _twins(context: Context, results: Sequence[Result], new: list[Result]) -> list[Result]:
    """Unchanged rows close to a new one. Recording them again shows that one file had both."""
    if len(new) == len(results):
        return []
    days = defaultdict(list)
    for result in new:
        days[context.names.pair(*result.listing[1:3])].append(result.listing.day)
    fresh = set(new)
    return [
        result
        for result in results
        if result not in fresh
        and any(
            abs(day - result.listing.day) <= NEAR_DAYS for day in days.get(context.names.pair(*result.listing[1:3]), ())
        )
    ]


def _payload(writer: Writer, file: Results, results: Sequence[Result], id_of: dict[Listing, int]) -> Payload:
    (digest,) = shared.intern(writer.session, schema.digests, [(file.sha256,)]).tolist() if results else (0,)
    rows = sorted(((id_of[result.listing], digest, *_said(result)) for result in results), key=lambda row: row[0])
    return Payload(schema.results, tabular.from_rows(("listing", "file", *_SAID), rows))


def _maybe_moved(context: Context, source: str, before: dict[tuple[str, str], range]) -> set[tuple[str, str]]:
    """The teams of forecasts listed on the days that seasons, which spanned `before`, have just come to span."""
    key = context.names.competitions.key
    gained: dict[str, set[int]] = defaultdict(set)
    for (competition, season), days in before.items():
        gained[key(competition)] |= set(context.season(source, competition, season)).difference(days)
    if not (every_day := set().union(*gained.values())):
        return set()
    listed = context.session.rows(_FORECAST_ON, days=every_day)
    return {(home, away) for competition, home, away, day in listed if day in gained.get(key(competition), ())}


def _in_words(result: Result) -> str:
    score = "" if result.score is None else " {}-{}".format(*result.score)
    return f"{result.listing}: {result.status.replace('_', ' ')}{score}"
