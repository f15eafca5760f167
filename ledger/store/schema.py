"""The tables, as queries see them. The migrations create them, and a test holds the two together.

Instants are seconds since 1970 in UTC, days are counted from 1970-01-01, flags are 0 or 1, and
probabilities and scores are billionths. So every sum is exact, and the same on both databases.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import BigInteger, Column, Integer, Table, Text

metadata = sa.MetaData()


def _key(name: str, kind: Any = Integer, refers: Table | None = None) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False, info={"refers": refers})


def _required(kind: Any, *names: str, refers: Table | None = None) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False, info={"refers": refers}) for name in names]


def _optional(kind: Any, *names: str, refers: Table | None = None) -> list[Column[Any]]:
    return [Column(name, kind, info={"refers": refers}) for name in names]


def _where(condition: str) -> dict[str, Any]:
    """Notes that an index is partial. A query can use it only by repeating the condition, with its literal."""
    return {"info": {"where": condition}}


def _table(name: str, *items: Any) -> Table:
    return Table(name, metadata, *items, sqlite_with_rowid=False)


def _shared(name: str, *items: Any) -> Table:
    """Values that many rows refer to by id. `fingerprint` is a hash by which to look one up."""
    lookup = sa.Index(f"{name}_by_fingerprint", "fingerprint")
    return Table(name, metadata, _key("id"), *_required(BigInteger, "fingerprint"), *items, lookup)


def _decision(name: str, *items: Any) -> Table:
    """A table to which an entry adds one row."""
    return _table(name, _key("entry"), *_required(Integer, "part"), *items)


# The chain.

entries = _table(
    "entries",
    _key("number"),
    *_required(Text, "kind"),
    *_required(BigInteger, "recorded_at"),
    *_required(Text, "facts", "previous", "hash"),
)
parts = _table(
    "parts",
    _key("entry"),
    _key("part"),
    *_required(Text, "name"),
    *_required(Integer, "size", "private"),
    *_optional(BigInteger, "due"),
    *_required(Text, "sha256", "salt"),
)

# Shared values.

listings = _shared(
    "listings",
    *_required(Text, "source", "competition", "home", "away"),
    *_required(BigInteger, "kickoff", "latest"),
    *_required(Integer, "day", "neutral"),
    *_required(Text, "season"),
    sa.Index("listings_by_day", "day"),
    sa.Index("listings_by_season", "source", "competition", "season", **_where("source <> ''")),
)
series = _shared("series", *_required(Text, "model", "version", "market", "track"), *_required(Integer, "private"))
digests = _shared("digests", *_required(Text, "sha256"))
grids = _shared("grids", *_required(Text, "cells"))

# The payloads of entries.

forecasts = _table(
    "forecasts",
    _key("listing", refers=listings),
    _key("series", refers=series),
    _key("entry"),
    _key("made_at", BigInteger),
    *_required(Integer, "part", "p1", "p2", "p3"),
    *_optional(Integer, "grid", refers=grids),
    *_optional(Integer, "snapshot", refers=digests),
    *_optional(BigInteger, "data_through"),
    sa.CheckConstraint(
        "p1 >= 0 AND p2 >= 0 AND p3 >= 0 AND (p1 + p2 + p3 = 1000000000 OR grid IS NOT NULL)",
        name="forecasts_sum_to_one",
    ),
)
repeats = _table("repeats", _key("listing", refers=listings), _key("entry"), *_required(Integer, "part"))
results = _table(
    "results",
    _key("listing", refers=listings),
    _key("entry"),
    *_required(Integer, "part"),
    *_required(Integer, "file", refers=digests),
    *_required(Text, "status", "winner"),
    *_optional(Integer, "home_goals", "away_goals", "ht_home_goals", "ht_away_goals"),
    *_optional(Integer, "et_home_goals", "et_away_goals", "home_penalties", "away_penalties"),
)
prices = _table(
    "prices",
    _key("listing", refers=listings),
    _key("market", Text),
    _key("bookmaker", Text),
    _key("closing"),
    _key("quoted_at", BigInteger),
    _key("entry"),
    *_required(Integer, "part", "odds1", "odds2"),
    *_optional(Integer, "odds3"),
)
rulings = _decision(
    "rulings",
    *_required(Integer, "listing", refers=listings),
    *_required(Integer, "void"),
    *_required(Text, "winner"),
    *_optional(Integer, "home_goals", "away_goals", "ht_home_goals", "ht_away_goals"),
    *_optional(BigInteger, "kickoff"),
    *_required(Text, "reason"),
)
links = _table(
    "links",
    _key("entry"),
    _key("listing", refers=listings),
    *_required(Integer, "part"),
    *_required(Integer, "target", refers=listings),
)
aliases = _decision("aliases", *_required(Text, "kind", "name", "known"), *_required(Integer, "inferred"))
retractions = _decision("retractions", *_required(Integer, "target"), *_required(Text, "reason"))
sources = _decision("sources", *_required(Text, "name"), *_required(Integer, "authorised"))
models = _decision("models", *_required(Text, "parameters", "revision"))
stamps = _decision("stamps", *_required(Integer, "covers"), *_required(Text, "token"))

# Derived from the record, by `ledger.settlement` alone.

fixtures = _table(
    "fixtures",
    _key("id"),
    *_required(Text, "competition", "season", "home", "away"),
    *_required(BigInteger, "kickoff"),
    *_required(Integer, "day", "month", "corrected"),
    sa.Index("fixtures_corrected", "corrected", **_where("corrected > 0")),
    *_required(Text, "verdict", "contested", "winner"),
    *_optional(Integer, "home_goals", "away_goals", "ht_home_goals", "ht_away_goals"),
)
placements = _table(
    "placements",
    _key("listing"),
    _key("entry"),
    *_required(Integer, "fixture"),
    *_required(BigInteger, "deadline", "witness_by"),
    *_required(Integer, "turned", "moved", "hindsight", "waiting", "by_batch"),
    sa.Index("placements_waiting", "listing", **_where("waiting = 1")),
    sa.Index("placements_moved", "listing", **_where("moved = 1")),
)
standings = _table(
    "standings",
    _key("series"),
    _key("fixture"),
    _key("listing"),
    _key("entry"),
    _key("made_at", BigInteger),
    *_required(BigInteger, "deadline"),
    *_required(Integer, "state", "leak"),
    *_required(BigInteger, "p1", "p2", "p3"),
    *_optional(Integer, "outcome"),
    *_optional(BigInteger, "chance", "brier", "log_loss", "rps"),
    sa.Index("standings_unscored", "series", "state", "leak", "deadline", **_where("state <> 5")),
)
forecast_states = sa.table(
    "forecast_states",
    *(
        sa.column(name, BigInteger)
        for name in ("series", "fixture", "listing", "entry", "made_at", "deadline", "state", "leak")
    ),
)
"""A view of every forecast: the standings, and the pending forecasts that have no row there yet."""

# Roll-ups of the scored standings, so that a report need not read them all.

tallies = _table(
    "tallies",
    _key("series"),
    _key("slicing", Text),
    _key("slice", Text),
    *_required(BigInteger, "n", "leaks", "impossible", "brier", "log_loss", "rps", "p1", "p2", "p3", "y1", "y2", "y3"),
    *_required(BigInteger, "coarse_rps", "coarse_squares"),
)
pools = _table("pools", _key("series"), _key("pool"), *_required(BigInteger, "n", "hits", "p"))
bounds = _table(
    "bounds",
    _key("series"),
    _key("block"),
    *_required(BigInteger, "least_chance", "most_chance", "first_kickoff", "last_kickoff"),
)

# Outside the record.

settings = _table("settings", _key("name", Text), *_required(Text, "value"))

SHARED = (listings, series, digests, grids)
PAYLOADS = (
    forecasts,
    repeats,
    results,
    prices,
    rulings,
    links,
    aliases,
    retractions,
    sources,
    models,
    stamps,
)
DERIVED = (fixtures, placements, standings, tallies, pools, bounds)


def same_forecast(one: Any, other: Any) -> sa.ColumnElement[bool]:
    """Joins the columns of two tables that each have the key of `forecasts`."""
    return sa.and_(*(one[key.name] == other[key.name] for key in forecasts.primary_key))


def placed(forecast: Any) -> sa.ColumnElement[bool]:
    """Joins the columns of such a table to its placement, which is for every entry or for its own."""
    every, own = placements.c.entry == sa.literal_column("0"), placements.c.entry == forecast.entry
    return sa.and_(placements.c.listing == forecast.listing, every | own)
