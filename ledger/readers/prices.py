"""A user's own table of decimal odds, in the layouts that forecasts have."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ledger.columns import MISSING
from ledger.errors import LedgerError
from ledger.readers import headers, layouts
from ledger.readers.coded import Coded
from ledger.readers.fields import Fields, quoted
from ledger.readers.kickoffs import Calendar
from ledger.readers.listings import LISTING_COLUMNS, identify, read_listings, require_listing
from ledger.readers.options import ReadOptions
from ledger.readers.table import Table
from ledger.records import Price, Results
from ledger.text import clean, fold

LOWEST_ODDS, HIGHEST_ODDS = 1.001, 10**6

_COLUMNS = LISTING_COLUMNS | {*layouts.LONG_COLUMNS, "bookmaker", "closing", "quoted_at"}
_ODDS = re.compile(r"(decimal[\W_]*)?(odds?|prices?)", re.I)
_CLOSING = dict.fromkeys(("true", "yes", "y", "1", "closing", "close"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "preclosing", "opening", "open"), False
)
_BENCHMARKS = {name: name for name in ("pinnacle", "betfair", "average", "bet365")} | {
    "pinnaclesports": "pinnacle",
    "betfairexchange": "betfair",
    "avg": "average",
    "marketaverage": "average",
}
_LEAST_BOOK = 0.5
"""The least that a market's implied chances can add up to. Percentages and American odds fall far below it."""


def prices_in(
    table: Table, sha256: str, options: ReadOptions, *, closing: bool | None, bookmaker: str | None, otherwise: str
) -> Results:
    if options.units not in (None, "odds"):
        raise LedgerError("Prices are decimal odds. Leave out --units.")
    fields = _fields(table, options, closing)
    calendar = Calendar(fields, options, also=("quoted_at",))
    size = len(fields)
    named = Coded.constant(bookmaker, size) if bookmaker else fields.text("bookmaker")
    context: list[Coded[Any]] = [
        read_listings(fields, options, calendar),
        fields.parse(named, lambda name: _bookmaker(name or otherwise), ""),
        fields.parse(fields.text("closing"), _closing, False) if closing is None else Coded.constant(closing, size),
        # A bare date does not say whether a price was on offer at a given hour.
        calendar.column("quoted_at").map(lambda when: when.start if MISSING < when.start == when.end else None),
    ]
    identify(fields, context[0])
    seen: dict[tuple[object, ...], tuple[int, Price]] = {}
    for quotes in layouts.read_quotes(fields, [column.codes for column in context]):
        for row, price in _prices(fields, quotes, context):
            first, earlier = seen.setdefault((*price[:4], price.quoted_at), (row, price))
            if earlier != price:
                fields.refuse_repeat(row, first, "price")
    if not seen and not fields.problems:
        fields.refuse_file("it has no prices. Give a row of decimal odds for each match.")
    fields.check()
    return Results(fields.reading(), sha256, [], [], [price for _, price in seen.values()])


def _fields(table: Table, options: ReadOptions, closing: bool | None) -> Fields:
    """A header that says odds or price means what it would if it said probability."""
    usual = {header: _ODDS.sub("prob", header) for header in table.named if _ODDS.search(header)}
    chosen = {theirs: _ODDS.sub("prob", ours) for theirs, ours in options.mapping.items()}
    taken = set(map(headers.meaning, chosen.values())) | {None}
    mapping = {theirs: ours for theirs, ours in usual.items() if headers.meaning(ours) not in taken} | chosen
    fields = Fields.recognise(table, lambda meant: meant in _COLUMNS or headers.is_probability(meant), mapping)
    require_listing(fields)
    layouts.choose_layout(fields)
    if closing is None and "closing" not in fields:
        fields.refuse_file("it does not say which prices these are. Give --closing, --pre-closing or a closing column.")
    fields.check_columns()
    return fields


def _bookmaker(name: str) -> str:
    return _BENCHMARKS.get(fold(name), clean(name, "the bookmaker").lower())


def _closing(text: str) -> bool:
    if fold(text) not in _CLOSING:
        raise LedgerError(f"closing is {quoted(text)}. Write true or false.")
    return _CLOSING[fold(text)]


def _prices(fields: Fields, quotes: layouts.Quotes, context: list[Coded[Any]]) -> Iterator[tuple[int, Price]]:
    name = quotes.market.name
    sound = ((quotes.values >= LOWEST_ODDS) & (quotes.values < HIGHEST_ODDS) & ~quotes.percent).all(axis=1)
    for row in quotes.rows[~sound & ~np.isinf(quotes.values).any(axis=1)].tolist():
        outcomes = ", ".join(quotes.market.outcomes)
        fields.refuse_row(row, f"{name} needs decimal odds above 1 for each of {outcomes}. Give them all, or none.")
    books = (1 / quotes.values[sound]).sum(axis=1)
    for row, book in zip(quotes.rows[sound][books < _LEAST_BOOK].tolist(), books[books < _LEAST_BOOK], strict=True):
        why = f"as decimal odds, the chances of {name} add up to only {book:.0%}."
        fields.refuse_row(row, f"{why} Convert percentages or American odds to decimal odds.")
    rows, thousandths = quotes.rows[sound], np.rint(quotes.values[sound] * 1000).astype(np.int64).tolist()
    columns = (column.take(rows).rows() for column in context)
    for row, odds, listing, bookmaker, closing, time in zip(rows.tolist(), thousandths, *columns, strict=True):
        yield row, Price(listing, name, bookmaker, closing, tuple(odds), time)
