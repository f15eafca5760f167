"""Recording a batch of forecasts on one of the three tracks."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import sqlalchemy as sa

from ledger import grids, times
from ledger.columns import MISSING, Flags, Ints, factorise, ints, starts
from ledger.errors import InputError
from ledger.ingest import aliases
from ledger.ingest.receipts import Receipt
from ledger.markets import ONE
from ledger.records import KINDS, Forecasts, State, Track
from ledger.settlement.context import Context
from ledger.settlement.update import Touched, settle
from ledger.store import schema, shared
from ledger.store.database import or_missing
from ledger.store.expressions import among
from ledger.store.writer import Payload, Writer
from ledger.text import counted

_VALUES = ("p1", "p2", "p3", "grid", "snapshot")

_f, _p, _s = schema.forecasts.c, schema.placements.c, schema.standings.c
_STORED = (
    sa.select(
        _f.listing, _f.series, _f.entry, _f.made_at, *(or_missing(_f[name]) for name in _VALUES), or_missing(_s.state)
    )
    .join_from(schema.forecasts, schema.placements, schema.placed(_f))
    .outerjoin(schema.standings, (_s.fixture == _p.fixture) & schema.same_forecast(_s, _f))
    .where(among(_f.listing, "listings"), among(_f.series + 0, "series"))
)


def record(
    writer: Writer,
    batch: Forecasts,
    track: Track,
    *,
    private: bool = False,
    snapshot: str | None = None,
    facts: dict[str, Any] | None = None,
) -> Receipt:
    """Appends what is new in the batch. `snapshot` overrides the batch's own; `facts` join the header."""
    left_out = batch.left_out
    if track is Track.PROSPECTIVE:
        in_time = ints(listing.latest for listing in batch.listings)[batch.listing] > writer.now
        batch, left_out = batch.take(in_time), left_out + int((~in_time).sum())
    _check(writer, batch, track, left_out)
    context = Context.of(writer)
    known = shared.last_id(writer.session, schema.listings)
    rows = _rows(writer, batch, track, private, snapshot)
    new = ~_unchanged(context, rows, known, by_time=track is Track.CLAIMED)
    entry = _append(writer, context, batch, rows, new, _facts(batch, new, track, private) | (facts or {}))
    recorded, noun = int(new.sum()), f"private {track} forecast" if private else f"{track} forecast"
    return Receipt(
        entry,
        f"{counted(recorded, noun)} of {_models(batch)}, {len(batch) - recorded:,} unchanged",
        recorded=recorded,
        unchanged=len(batch) - recorded,
        left_out=left_out,
        rescaled=batch.rescaled,
        first=_first_row(batch),
        notes=_notes(batch.rescaled, left_out) + aliases.infer(writer, batch.listings if entry else ()),
        readings=(batch.reading,),
    )


def _check(writer: Writer, batch: Forecasts, track: Track, left_out: int) -> None:
    origin, clock = batch.reading.origin, times.iso(writer.now)
    if left_out and not len(batch):
        raise InputError(
            origin,
            f"every match had started by the ledger's clock, {clock}. Record these with `backtest`, or with "
            "`history` if they were made before kickoff and kept elsewhere.",
        )
    if not len(batch):
        raise InputError(origin, "it has no forecasts.")
    if track is Track.CLAIMED and batch.made_at.max() > writer.now + times.DAY:
        row = batch.made_at.argmax()
        raise InputError(
            origin,
            f"{batch.listings[batch.listing[row]]} has made_at {times.iso(int(batch.made_at[row]))}, after the "
            f"ledger's clock, {clock}. Check that column's dates and zone.",
        )


def _rows(writer: Writer, batch: Forecasts, track: Track, private: bool, snapshot: str | None) -> dict[str, Ints]:
    """The batch as columns of `forecasts`."""
    session, size = writer.session, len(batch)

    def stored(table: sa.Table, index: Ints, value: Any) -> Ints:
        used = np.flatnonzero(np.bincount(index[index >= 0]))
        ids = np.full(index.max(initial=0) + 2, MISSING, np.int64)
        ids[used] = shared.intern(session, table, [value(n) for n in used.tolist()])
        return ids.take(np.maximum(index, -1))

    def series(n: int) -> shared.Value:
        model, market = divmod(n, len(batch.markets))
        return *batch.models[model], batch.markets[market].name, track.value, int(private)

    snapshots, index = (batch.snapshots, batch.snapshot) if snapshot is None else ([snapshot], np.zeros(size, np.int64))
    return {
        "listing": stored(schema.listings, batch.listing, lambda n: shared.listing("", batch.listings[n])),
        "series": stored(schema.series, batch.model * len(batch.markets) + batch.market, series),
        "made_at": batch.made_at if track is Track.CLAIMED else np.full(size, writer.now, np.int64),
        **dict(zip(("p1", "p2", "p3"), batch.p.T, strict=True)),
        "grid": stored(schema.grids, batch.grid, lambda n: (batch.grids[n],)),
        "snapshot": stored(schema.digests, index, lambda n: (snapshots[n],)),
        "data_through": batch.data_through,
    }


def _unchanged(context: Context, rows: dict[str, Ints], known: int, *, by_time: bool) -> Flags:
    """Which rows equal the latest forecast of their series and fixture. Listings above `known` are new."""
    same = np.zeros(len(rows["listing"]), bool)
    if not len(listings := np.unique(rows["listing"][rows["listing"] <= known])):
        return same
    old = context.session.numbers(_STORED, listings=listings.tolist(), series=np.unique(rows["series"]).tolist())
    live = np.flatnonzero(~np.isin(old["entry"], list(context.retracted)))
    if not len(live):
        return same
    keys = ("listing", "series", "made_at") if by_time else ("listing", "series")
    _, key = factorise(*(np.concatenate([rows[name], old[name][live]]) for name in keys))
    latest = np.full(key.max() + 1, -1)
    by_age = np.argsort(old["entry"][live], kind="stable")
    latest[key[len(same) :][by_age]] = live[by_age]  # Of several writes to one place, the last stays.
    match = latest[key[: len(same)]]
    same[:] = (match >= 0) & (by_time | (old["state"][match] != State.SUPERSEDED))
    for name in _VALUES:
        same &= old[name][match] == rows[name]
    return same


def _facts(batch: Forecasts, new: Flags, track: Track, private: bool) -> dict[str, Any]:
    markets = [batch.markets[n] for n in np.flatnonzero(np.bincount(batch.market[new]))]
    return {
        "track": track.value,
        "private": private,
        "forecasts": int(new.sum()),
        "models": sorted(str(batch.models[n]) for n in np.flatnonzero(np.bincount(batch.model[new]))),
        "markets": {m.name: {"outcomes": list(m.outcomes), "definition": m.definition} for m in markets},
    }


def _append(
    writer: Writer, context: Context, batch: Forecasts, rows: dict[str, Ints], new: Flags, facts: dict[str, Any]
) -> int | None:
    if not new.any():
        return None
    order = np.flatnonzero(new)
    order = order[np.argsort(rows["listing"][order] << 32 | rows["series"][order], kind="stable")]
    columns = {name: column[order] for name, column in rows.items()}
    firsts = order[starts(columns["listing"])]
    teams = [batch.listings[n][1:3] for n in batch.listing[firsts].tolist()]
    due, repeats = _due(writer, batch), _repeats(context, batch, rows, new, teams)
    entry = writer.append(
        KINDS[facts["track"]],
        facts,
        Payload(schema.forecasts, columns, facts["private"], due[batch.listing[order]]),
        Payload(schema.repeats, {"listing": rows["listing"][repeats]}, facts["private"], due[batch.listing[repeats]]),
    )
    listings, series = rows["listing"][firsts].tolist(), np.flatnonzero(np.bincount(columns["series"])).tolist()
    settle(context, Touched(teams, listings, series, columns | {"entry": np.full(len(order), entry, np.int64)}))
    return entry


def _due(writer: Writer, batch: Forecasts) -> Ints:
    """When each listing's match day ends, or 0 if it has."""
    days, index = np.unique(ints(each.day for each in batch.listings), return_inverse=True)
    ends = ints(times.start_of(day + 1, writer.charter.zone) for day in days.tolist())
    # A bare date given in another zone may end after the ledger's day does.
    due = np.maximum(ends[index], ints(each.latest for each in batch.listings))
    return np.where(due > writer.now, due, 0)


def _repeats(
    context: Context, batch: Forecasts, rows: dict[str, Ints], new: Flags, teams: Iterable[tuple[str, str]]
) -> Ints:
    """A row for each unchanged listing of the teams that have a new row: it still claims its own match."""
    if new.all():
        return ints(())
    pairs = {context.names.pair(*each) for each in teams}
    related = np.array([context.names.pair(each.home, each.away) in pairs for each in batch.listings])
    listings, first = np.unique(rows["listing"], return_index=True)
    return first.compress(related[batch.listing[first]] & ~np.isin(listings, rows["listing"][new]))


def _models(batch: Forecasts) -> str:
    return ", ".join(map(str, batch.models)) if len(batch.models) < 4 else counted(len(batch.models), "model")


def _first_row(batch: Forecasts) -> str:
    same = (batch.listing == batch.listing[0]) & (batch.model == batch.model[0]) & (batch.made_at == batch.made_at[0])
    markets = []
    for row in np.flatnonzero(same):
        market = batch.markets[batch.market[row]]
        chances = (f"{name} {p / ONE:.1%}" for name, p in zip(market.outcomes, batch.p[row], strict=False))
        if not market.ordered:
            chances = (f"{name} {p:.1%}" for name, p in grids.likeliest(grids.labelled(batch.grids[batch.grid[row]])))
        markets.append(f"{market.name} {', '.join(chances)}")
    return f"{batch.listings[batch.listing[0]]}: {'; '.join(markets)}"


def _notes(rescaled: int, left_out: int) -> tuple[str, ...]:
    notes = {
        f"Rescaled {counted(rescaled, 'forecast')} to sum to 1.": rescaled,
        f"Left out {counted(left_out, 'forecast')} on started matches; see `backtest` and `history`.": left_out,
    }
    return tuple(note for note, count in notes.items() if count)
