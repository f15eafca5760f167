"""football-data.co.uk: its season files, its `new/` leagues and `fixtures.csv`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import product

import numpy as np

from ledger import times
from ledger.columns import MISSING
from ledger.readers.coded import combine
from ledger.readers.document import Document
from ledger.readers.fields import Fields
from ledger.readers.kickoffs import Calendar
from ledger.readers.listings import read_listings
from ledger.readers.options import ReadOptions
from ledger.readers.prices import HIGHEST_ODDS, LOWEST_ODDS
from ledger.readers.scores import gather, read_scores, require_rows
from ledger.readers.table import Column, Table
from ledger.records import Listing, Price, Result, Results, Score, Status

_ZONE = "Europe/London"
_SIGNATURES = (
    {"div", "date", "hometeam", "awayteam"},
    {"div", "date", "ht", "at", "fthg"},
    {"country", "league", "season", "date", "home", "away", "hg", "ag"},
    {"country", "league", "date", "home", "away", "avgh"},
)
_HEADERS = {
    "date": ("date",),
    "time": ("time",),
    "country": ("country",),
    "competition": ("div", "league"),
    "season": ("season",),
    "home": ("hometeam", "home", "ht"),
    "away": ("awayteam", "away", "at"),
    "home_goals": ("fthg", "hg"),
    "away_goals": ("ftag", "ag"),
    "ht_home_goals": ("hthg",),
    "ht_away_goals": ("htag",),
}

# A price's header is the bookmaker, then C if it is the closing price, then the outcome.
_BOOKMAKERS = {"pinnacle": ("ps", "p"), "betfair": ("bfe",), "average": ("avg", "bbav"), "bet365": ("b365",)}
_OUTCOMES = {"1x2": ("h", "d", "a"), "ou2.5": (">2.5", "<2.5")}

_PLAYED_INTO_AUGUST_2020 = ("I1", "SP2")
_PLAY_OFFS_FROM = {"USA": (10, 15)}


def recognises(document: Document) -> bool:
    """A user's own table with the same first headers is told apart by columns that these files lack."""
    found = _columns(document.table).keys()
    own = found & {"status", "neutral", "winner", "score", "home_goals", "homegoals", "home goals"}
    return not own and any(signature <= found for signature in _SIGNATURES)


def read(document: Document, options: ReadOptions) -> Results:
    columns = _columns(document.table)
    prices = dict(_price_headers(columns))
    known = {meant: columns[h] for meant, usual in _HEADERS.items() for h in usual[::-1] if h in columns}
    priced = {header: columns[header] for headers in prices.values() for header in headers}
    fields = Fields(document.table, known | priced)
    require_rows(fields)
    fields.notes.append("football-data.co.uk")
    listings = _listings(fields, options)
    quoted = [price for key, headers in prices.items() for price in _prices(fields, listings, key, headers)]
    fields.columns = {meant: fields.columns[meant] for meant in known}
    return gather(fields, document.sha256, _results(fields, listings, options), quoted)


def _columns(table: Table) -> dict[str, Column]:
    return {column.header.lower(): column for column in table.columns}


def _listings(fields: Fields, options: ReadOptions) -> list[Listing]:
    local = replace(options, tz=_ZONE, dayfirst=options.dayfirst is not False)
    names = combine(fields.names("country"), fields.names("competition")).map(lambda n: " ".join(n).strip())
    seasons = fields.names("season").map(lambda name: re.sub(r"^(\d{4})/\d\d(\d\d)$", r"\1-\2", name))
    listings = read_listings(fields, local, Calendar(fields, local, lenient=True), names, seasons)
    if "country" in fields:
        return listings.rows()
    return combine(listings, names).map(lambda pair: _in_season(*pair)).rows()


def _in_season(listing: Listing, division: str) -> Listing:
    """Seasons turn on 1 July, except that 2019-20 was finished in the summer of 2020."""
    if listing.day == MISSING:
        return listing
    day = _local_date(listing)
    turn = 7 if day.year != 2020 else 9 if division in _PLAYED_INTO_AUGUST_2020 else 8
    first = day.year - (day.month < turn)
    return listing._replace(season=f"{first}-{(first + 1) % 100:02}")


def _local_date(listing: Listing) -> date:
    return times.to_date(times.day_of(listing.kickoff, times.zone(_ZONE)))


def _results(fields: Fields, listings: list[Listing], options: ReadOptions) -> list[Result]:
    scores, halves = read_scores(fields).rows(), read_scores(fields, "ht_").rows()
    has_halves = any(halves)
    results = []
    for listing, country, score, half in zip(listings, fields.text("country").rows(), scores, halves, strict=True):
        in_play_offs = not options.no_extra_time and _in_play_offs(listing, country)
        results.append(_result(listing, score, half, doubtful=in_play_offs or (has_halves and not half)))
    if held := sum(result.status is Status.LOOKS_AWARDED for result in results):
        why = "they have no half-time score" if has_halves else "play-off scores may include extra time"
        fields.notes.append(f"scores held for a second source or a ruling, as {why}: {held:,}")
    return results


def _result(listing: Listing, score: Score | None, half: Score | None, *, doubtful: bool) -> Result:
    if score is None:
        return Result(listing, Status.SCHEDULED)
    return Result(listing, Status.LOOKS_AWARDED if doubtful else Status.FINISHED, score, half)


def _in_play_offs(listing: Listing, country: str) -> bool:
    if country not in _PLAY_OFFS_FROM or listing.day == MISSING:
        return False
    day = _local_date(listing)
    return (day.month, day.day) >= _PLAY_OFFS_FROM[country]


def _price_headers(columns: dict[str, Column]) -> Iterator[tuple[tuple[str, str, bool], list[str]]]:
    """The headers of each market, bookmaker and time that the file prices. The preferred ones come last."""
    for market, outcomes in _OUTCOMES.items():
        for bookmaker, prefixes in _BOOKMAKERS.items():
            for prefix, closing in product(prefixes[::-1], (False, True)):
                headers = [prefix + "c" * closing + outcome for outcome in outcomes]
                if all(header in columns for header in headers):
                    yield (market, bookmaker, closing), headers


def _prices(fields: Fields, listings: list[Listing], key: tuple[str, str, bool], headers: list[str]) -> Iterator[Price]:
    odds = np.column_stack([fields.columns[header].numbers.values for header in headers])
    rows = np.flatnonzero(((odds >= LOWEST_ODDS) & (odds < HIGHEST_ODDS)).all(axis=1))
    thousandths = np.rint(odds[rows] * 1000).astype(np.int64)
    for row, quote in zip(rows.tolist(), thousandths.tolist(), strict=True):
        yield Price(listings[row], *key, tuple(quote))
