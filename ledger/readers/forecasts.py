"""A table of forecasts, checked and turned into columns of whole numbers."""

import re
from typing import NamedTuple

import numpy as np

from ledger.columns import MISSING, Flags, Ints, ints
from ledger.errors import LedgerError
from ledger.markets import SCORE, Market
from ledger.readers import grids, headers, layouts, probabilities
from ledger.readers.coded import Coded, combine, first_alike, group
from ledger.readers.fields import Fields, quoted
from ledger.readers.kickoffs import Calendar, When
from ledger.readers.listings import LISTING_COLUMNS, identify, read_listings, require_listing
from ledger.readers.options import ReadOptions
from ledger.readers.probabilities import Checked
from ledger.readers.table import NOT_GIVEN, Table
from ledger.records import Forecasts, Listing, Model

_COLUMNS = LISTING_COLUMNS | {*layouts.LONG_COLUMNS, "grid", "snapshot", "data_through"}
_SHA256 = re.compile("[0-9a-f]{64}")
_STEPS = 4


class _Context(NamedTuple):
    """Everything that each row says, other than its probabilities."""

    listing: Coded[Listing]
    model: Coded[Model]
    snapshot: Coded[str]
    made_at: Coded[int]
    data_through: Coded[int]

    def take(self, rows: Flags | Ints) -> "_Context":
        listing, model, snapshot, made_at, data_through = self
        return _Context(
            listing.take(rows), model.take(rows), snapshot.take(rows), made_at.take(rows), data_through.take(rows)
        )


class _Rows(NamedTuple):
    """A row for each forecast: the table's row, the market's index, and what was forecast."""

    row: Ints
    market: Ints
    p: Ints
    grid: Ints
    rescaled: Flags

    def take(self, rows: Flags | Ints) -> "_Rows":
        return _Rows._make(column[rows] for column in self)


def forecasts_in(
    table: Table, options: ReadOptions, *, model: Model | None, after: int | None, made_at: bool, seasons: bool
) -> Forecasts:
    options.report("Checking", 1, _STEPS)
    fields = _fields(table, options, model, made_at, seasons)
    context, left_out = _upcoming(fields, _context(fields, options, model), after, options)
    options.report("Checking", 2, _STEPS)
    markets, texts, rows = _stacked([each for each in _checked(fields, context, options) if len(each.rows)])
    options.report("Checking", 3, _STEPS)
    rows = _distinct(fields, context, rows)
    if not (fields.problems or len(rows.row) or left_out):
        fields.refuse_file("it has no forecasts. Give a row with probabilities for each match.")
    fields.check()
    options.report("Checking", _STEPS, _STEPS)
    return _batch(fields, context.take(rows.row), markets, texts, rows, left_out)


def _fields(table: Table, options: ReadOptions, model: Model | None, made_at: bool, seasons: bool) -> Fields:
    wanted = _COLUMNS.union(
        () if model else ("model", "version"), ("made_at",) if made_at else (), ("season",) if seasons else ()
    )
    unmapped = table.named.keys() - options.mapping.keys()
    mapping = {**headers.sides_as_outcomes(unmapped), **options.mapping}
    fields = Fields.recognise(table, lambda m: m in wanted or headers.is_probability(m), mapping)
    require_listing(
        fields, dated=not options.next_meeting, otherwise=", or take dates from a schedule with --fixtures SOURCE"
    )
    layouts.choose_layout(fields)
    if not model and "model" not in fields:
        fields.refuse_file("no column names the model. Give --model NAME@VERSION.")
    if made_at and "made_at" not in fields:
        fields.lacks("the time when each forecast was made", "made_at")
    fields.check_columns()
    return fields


def _context(fields: Fields, options: ReadOptions, model: Model | None) -> _Context:
    calendar = Calendar(fields, options, also=("made_at", "data_through"))
    return _Context(
        read_listings(fields, options, calendar),
        Coded.constant(model, len(fields)) if model else _models(fields),
        fields.parse(fields.text("snapshot"), _snapshot, ""),
        calendar.column("made_at", required=True).map(_last_second),
        calendar.column("data_through").map(lambda when: when.start),
    )


def _last_second(when: When) -> int:
    return max(when.start, when.end - 1)


def _models(fields: Fields) -> Coded[Model]:
    return fields.parse(combine(fields.text("model"), fields.text("version")), _model, Model("?", "?"))


def _model(cells: tuple[str, ...]) -> Model:
    name, version = cells
    if not name:
        raise LedgerError("the model is empty. Name it, or give --model NAME@VERSION.")
    if version and "@" in name and Model.parse(name).version != version:
        raise LedgerError(f"the model is {quoted(name)} but the version is {quoted(version)}. Give one version.")
    return Model.parse(f"{name}@{version}" if version and "@" not in name else name)


def _snapshot(text: str) -> str:
    if (digest := text.lower()) in NOT_GIVEN:
        return ""
    if not _SHA256.fullmatch(digest):
        raise LedgerError(f"the snapshot {quoted(text)} is not a SHA-256. Give its 64 hex digits.")
    return digest


def _upcoming(fields: Fields, context: _Context, after: int | None, options: ReadOptions) -> tuple[_Context, int]:
    """Leaves out the matches that have started, and counts their forecasts."""
    if after is None:
        return context, 0
    started = context.listing.where(lambda listing: MISSING < listing.latest <= after)
    if not started.any():
        return context, 0
    from_grids = [each.name for each in (SCORE, *grids.yielded(options.markets))] if "grid" in fields else []
    count = layouts.count_forecasts(fields, started, [context.listing.codes, context.model.codes], from_grids)
    fields.keep(~started)
    return context.take(~started), count


def _checked(fields: Fields, context: _Context, options: ReadOptions) -> list[Checked]:
    found = []
    if quotes := layouts.read_quotes(fields, [column.codes for column in context]):
        units = probabilities.decide_units(fields, quotes, options.units)
        found = [probabilities.check(fields, each, units) for each in quotes]
    if "grid" in fields:
        _, forecast = group(column.codes for column in context)
        stated = {each.market.name: np.isin(forecast, forecast[each.rows]) for each in quotes}
        found += grids.read(fields, options, stated)
    elif options.markets:
        fields.lacks("the grid from which --markets are derived", "grid")
    return found


def _stacked(checked: list[Checked]) -> tuple[list[Market], list[str], _Rows]:
    """The markets, the distinct grids, and every forecast in the order of the file."""
    markets = list(dict.fromkeys(each.market for each in checked))
    texts: dict[str, int] = {}
    none = np.empty(0, np.int64)
    parts = [_Rows(none, none, np.empty((0, 3), np.int64), none, np.empty(0, bool))]
    for market, row, p, rescaled, written in checked:
        grid = ints(texts.setdefault(text, len(texts)) for text in written) if written else np.full(len(row), MISSING)
        parts.append(_Rows(row, np.full(len(row), markets.index(market)), p, grid, rescaled))
    rows = parts[1] if len(checked) == 1 else _Rows._make(map(np.concatenate, zip(*parts, strict=True)))
    return markets, list(texts), rows.take(np.argsort(rows.row, kind="stable")) if len(checked) > 1 else rows


def _distinct(fields: Fields, context: _Context, rows: _Rows) -> _Rows:
    """Each forecast once. A repeat that differs is a problem."""
    keys = (identify(fields, context.listing), context.model.codes, context.made_at.codes)
    if fields.problems:
        rows = rows.take(fields.sound()[rows.row])
    first = first_alike([rows.market, *(key[rows.row] for key in keys)])
    repeated = first != np.arange(len(first))
    if not repeated.any():
        return rows
    later, earlier = rows.take(repeated), rows.take(first[repeated])
    differs = (later.p != earlier.p).any(axis=1) | (later.grid != earlier.grid)
    timing = context.listing.map(lambda listing: (listing.kickoff, listing.latest, listing.neutral))
    for column in (timing, context.snapshot, context.data_through):
        differs |= column.codes[later.row] != column.codes[earlier.row]
    for row, other in zip(later.row[differs].tolist(), earlier.row[differs].tolist(), strict=True):
        fields.refuse_repeat(row, other, "forecast")
    fields.notes.append(f"repeated forecasts read once: {len(later.row):,}")
    return rows.take(~repeated)


def _batch(
    fields: Fields, context: _Context, markets: list[Market], texts: list[str], rows: _Rows, left_out: int
) -> Forecasts:
    snapshots = {digest: code for code, digest in enumerate(filter(None, context.snapshot.values))}
    return Forecasts(
        reading=fields.reading(),
        listings=context.listing.values,
        models=context.model.values,
        markets=markets,
        snapshots=list(snapshots),
        grids=texts,
        listing=context.listing.codes,
        model=context.model.codes,
        market=rows.market,
        snapshot=context.snapshot.numbers(lambda digest: snapshots.get(digest, MISSING)),
        made_at=context.made_at.numbers(int),
        data_through=context.data_through.numbers(int),
        p=rows.p,
        grid=rows.grid,
        rescaled=int(rows.rescaled.sum()),
        left_out=left_out,
    )
