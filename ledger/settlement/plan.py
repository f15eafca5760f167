"""What `fixtures` and `placements` should hold for some pairings, worked out from the record alone."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

import sqlalchemy as sa

from ledger import times
from ledger.columns import MISSING
from ledger.identity.meetings import Row
from ledger.identity.names import Names
from ledger.records import Listing, Track
from ledger.settlement.context import Context, Ruling, score
from ledger.settlement.placing import Batches, Pairing, Placement
from ledger.settlement.verdicts import Word
from ledger.store import shared
from ledger.store.database import Session
from ledger.store.expressions import among
from ledger.store.schema import entries, forecasts, listings, repeats, results, series

Pair = tuple[str, str]
"""The keys of two teams, as `Names.pair` gives them."""

_LISTINGS_AT_ONCE = 10_000

_WORD = ("entry", "file", "status", "winner", "home_goals", "away_goals", "ht_home_goals", "ht_away_goals")
_WORDS = (
    sa.select(results.c.listing, *(results.c[name] for name in _WORD))
    .where(among(results.c.listing, "ids"))
    .order_by(results.c.listing, results.c.entry)
)
_MADE = sa.case((series.c.track == Track.BACKTEST.value, MISSING), else_=forecasts.c.made_at)
_BATCHES = sa.union_all(
    sa.select(
        repeats.c.entry, repeats.c.listing, sa.case((entries.c.kind == "log", entries.c.recorded_at), else_=MISSING)
    )
    .join(entries, entries.c.number == repeats.c.entry)
    .where(among(repeats.c.listing, "ids")),
    sa.select(forecasts.c.entry, forecasts.c.listing, sa.func.min(_MADE))
    .join(series, series.c.id == forecasts.c.series)
    .where(among(forecasts.c.listing, "same_ids"))
    .group_by(forecasts.c.listing, forecasts.c.entry),
)
_SIZES = (
    sa.select(listings.c.home, listings.c.away, sa.func.count())
    .group_by(listings.c.home, listings.c.away)
    .order_by(sa.func.min(listings.c.id))
)


class Fixture(NamedTuple):
    """A row of `fixtures`."""

    id: int
    competition: str
    season: str
    home: str
    away: str
    kickoff: int
    day: int
    month: int
    corrected: int
    verdict: str
    contested: str
    winner: str
    home_goals: int | None
    away_goals: int | None
    ht_home_goals: int | None
    ht_away_goals: int | None


@dataclass(frozen=True)
class Plan:
    pairings: list[Pairing]
    fixtures: dict[int, Fixture]
    placements: list[Placement]

    @property
    def listings(self) -> list[int]:
        return [row.id for pairing in self.pairings for row in pairing.rows]


def plan(context: Context, pairs: Collection[Pair]) -> Plan:
    by_pair = _rows(context, pairs)
    words = _words(context, {row.id: row for rows in by_pair for row in rows if row.source})
    pairings = [Pairing(rows, words, context, partial(batches, context.session)) for rows in by_pair]
    fixtures = {fixture.id: fixture for pairing in pairings for fixture in _fixtures(pairing)}
    return Plan(pairings, fixtures, [placement for pairing in pairings for placement in pairing.placements])


def every_pair(context: Context) -> Iterator[list[Pair]]:
    """All the ledger's pairings, in groups small enough to plan in little memory."""
    sizes: dict[Pair, int] = defaultdict(int)
    for home, away, count in chain.from_iterable(context.session.blocks(_SIZES)):
        sizes[context.names.pair(home, away)] += count
    group: list[Pair] = []
    held = 0
    for pair, count in sizes.items():
        group.append(pair)
        if (held := held + count) >= _LISTINGS_AT_ONCE:
            yield group
            group, held = [], 0
    if group:
        yield group


def fingerprints(names: Names, pair: Pair) -> list[int]:
    """Those of two teams' listings, under all their names."""
    return [shared.pairing(a, b) for a in names.teams.members(pair[0]) for b in names.teams.members(pair[1])]


def _rows(context: Context, pairs: Collection[Pair]) -> list[list[Row]]:
    team, competition = context.names.teams.key, context.names.competitions.key
    keys = {key for pair in pairs for key in fingerprints(context.names, pair)}
    by_pair: dict[Pair, list[Row]] = {pair: [] for pair in pairs}
    for id_, value in shared.by_fingerprint(context.session, listings, keys).items():
        listing = tuple.__new__(Listing, value[1:])
        home, away = team(listing.home), team(listing.away)
        if (rows := by_pair.get((home, away) if home <= away else (away, home))) is not None:
            rows.append(Row(id_, value[0], listing, home, competition(listing.competition), listing.day))
    return list(by_pair.values())


def _words(context: Context, rows: dict[int, Row]) -> dict[int, list[Word]]:
    """The words in force about each listing. Notes on each row the entries that spoke of it."""
    if not rows:
        return {}
    words = defaultdict(list)
    for id_, entry, file, status, winner, home, away, ht_home, ht_away in context.session.rows(_WORDS, ids=rows):
        if entry not in context.retracted:
            words[id_].append(Word(entry, rows[id_], file, status, winner, score(home, away), score(ht_home, ht_away)))
    for id_, row in rows.items():
        said: Sequence[Word | Ruling] = words[id_] if id_ in words else context.rulings.get(id_, [])
        row.entries = {each.entry for each in said}
    return dict(words)


def batches(session: Session, rows: Sequence[Row]) -> Batches:
    ids = [row.id for row in rows]
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for entry, listing, made in session.rows(_BATCHES, ids=ids, same_ids=ids):
        found[entry][listing] = min(made, found[entry].get(listing, made))
    return found


@lru_cache(maxsize=1 << 16)
def _month(day: int) -> int:
    date = times.to_date(day)
    return date.year * 100 + date.month


def _fixtures(pairing: Pairing) -> Iterator[Fixture]:
    title, placed = pairing.names.competitions.title, {placement.fixture for placement in pairing.placements}
    named = _competitions(pairing) if any(not row.competition for row in pairing.rows) else {}
    for meeting, verdict in pairing.verdicts.items():
        row = meeting.rows[0]
        if row.id in placed:
            competition, home, away, kickoff, _, day, _, season = row.listing
            yield Fixture(
                row.id,
                title(competition or named.get(row.id, "")),
                season or ("" if len(meeting.rows) == 1 else max(each.listing.season for each in meeting.rows)),
                home,
                away,
                kickoff if verdict.kickoff is None else verdict.kickoff,
                day,
                _month(day),
                verdict.corrected,
                str(verdict.finding),
                verdict.contested,
                verdict.winner,
                *verdict.score or (None, None),
                *verdict.half_time or (None, None),
            )


def _competitions(pairing: Pairing) -> dict[int, str]:
    """By fixture, for those whose leading row names none."""
    listed = {row.id: row.listing.competition for row in pairing.rows}
    return dict(sorted((placement.fixture, listed[placement.listing]) for placement in pairing.placements))
