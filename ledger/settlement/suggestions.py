"""Forecasts that found no match, each with its likely one. Similar spelling only ever makes a suggestion."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from ledger import times
from ledger.identity.meetings import NEAR_DAYS
from ledger.identity.names import Names
from ledger.records import Listing
from ledger.settlement.context import Context, in_force
from ledger.settlement.plan import fingerprints
from ledger.settlement.verdicts import Finding
from ledger.store import schema, shared
from ledger.store.expressions import among
from ledger.text import fold

_SEARCHED = 300
_AROUND = range(-NEAR_DAYS, NEAR_DAYS + 1)
_ALIKE = 70
_MOVED_BY_DAYS = range(-45, 300)

_l, _p, _x, _f = schema.listings.c, schema.placements.c, schema.fixtures.c, schema.forecasts.c
_FIELDS = shared.fields(schema.listings)[1:]
_IN_WINDOW = _l.day.between(sa.bindparam("first"), sa.bindparam("last"))
_WAITING = (
    sa.select(_p.fixture, *_FIELDS)
    .join_from(schema.placements, schema.listings, _l.id == _p.listing)
    .where(_p.waiting == sa.literal_column("1"), _p.deadline <= sa.bindparam("before"), _IN_WINDOW)
    .where(sa.exists().where(_f.listing == _l.id, in_force(schema.forecasts)))
)
_DECIDED = sa.select(*_FIELDS).join(schema.fixtures, _x.id == _l.id).where(_x.verdict != Finding.OPEN.value)
_ON_DAYS = _DECIDED.where(among(_l.day, "days"))
_OF_PAIRINGS = _DECIDED.where(among(_l.fingerprint, "pairings"))


@dataclass(frozen=True)
class Unsettled:
    """A forecast's listing with no result. `commands` confirm that it is the `likely` match, if one was found."""

    listing: str
    likely: str | None = None
    commands: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.likely is None:
            return self.listing
        return "\n".join([f"{self.listing}: is it {self.likely}?", *(f"  {line}" for line in self.commands)])


def command(*words: object) -> str:
    """A command line that is safe to paste."""
    return shlex.join(["forecast-ledger", *map(str, words)])


def alias_commands(listing: Listing, known: Listing, names: Names) -> tuple[str, ...]:
    """Those that would give two listings the same teams."""
    sides = zip(listing[1:3], known[1:3], strict=True)
    return tuple(command("alias", a, b) for a, b in sides if names.teams.key(a) != names.teams.key(b))


def waiting(context: Context, before: int, days: range = range(-(10**6), 10**6)) -> list[Listing]:
    """One listing for each undecided match that has forecasts and was due by then, latest first."""
    rows = context.rows(_WAITING, before=before, first=days.start, last=days.stop - 1)
    by_fixture = {row[0]: Listing._make(row[1:]) for row in sorted(rows, key=lambda row: row[1:])}
    return sorted(by_fixture.values(), key=lambda listing: (-listing.kickoff, listing))


def suggest(context: Context, listings: Sequence[Listing], ahead: Sequence[Listing] = ()) -> dict[Listing, Unsettled]:
    """Seeks each one's match among the decided ones and those `ahead`. Those that find one come first.

    Only `_SEARCHED` are tried, beginning with those whose teams are known.
    """
    if not listings:
        return {}
    names, by_day, by_pair = context.names, defaultdict(list), defaultdict(list)
    days = {day + n for day in {each.day for each in listings} for n in _AROUND}
    for match in (*map(Listing._make, context.session.rows(_ON_DAYS, days=days)), *ahead):
        by_day[match.day].append(match)
    known = {names.teams.key(team) for matches in by_day.values() for match in matches for team in match[1:3]}
    ranked = sorted(listings, key=lambda each: -len(known.intersection(names.pair(each.home, each.away))))
    pairings = {key for each in ranked[:_SEARCHED] for key in fingerprints(names, names.pair(each.home, each.away))}
    for match in map(Listing._make, context.session.rows(_OF_PAIRINGS, pairings=pairings)):
        by_pair[names.pair(match.home, match.away)].append(match)
    likely = {
        each: _under_other_names(each, [match for n in _AROUND for match in by_day[each.day + n]], names)
        or _on_another_day(each, by_pair[names.pair(each.home, each.away)], names)
        for each in ranked[:_SEARCHED]
    }
    found = {each: likely.get(each) or Unsettled(str(each)) for each in ranked}
    return dict(sorted(found.items(), key=lambda pair: pair[1].likely is None))


def _on_another_day(listing: Listing, meetings: Sequence[Listing], names: Names) -> Unsettled | None:
    home = names.teams.key(listing.home)
    for match in sorted(meetings, key=lambda match: (abs(match.day - listing.day), match)):
        gap = match.day - listing.day
        if names.teams.key(match.home) != home and not (match.neutral or listing.neutral):
            if abs(gap) <= NEAR_DAYS:
                hint = "# Its sides are the other way round. At a neutral venue, give the result with neutral=true."
                return Unsettled(str(listing), str(match), (hint,))
        elif gap in _MOVED_BY_DAYS:
            days = times.to_date(listing.day), "--to", times.to_date(match.day)
            return Unsettled(str(listing), str(match), (command("link", listing.home, listing.away, *days),))
    return None


def _under_other_names(listing: Listing, nearby: Sequence[Listing], names: Names) -> Unsettled | None:
    if not (ranked := likenesses(listing, nearby, names)):
        return None
    return Unsettled(str(listing), str(ranked[0][1]), alias_commands(listing, ranked[0][1], names))


def likenesses(listing: Listing, nearby: Sequence[Listing], names: Names) -> list[tuple[float, Listing]]:
    """The matches that it may be under other names, likeliest first."""
    return sorted(_likenesses(listing, nearby, names), key=lambda pair: (-pair[0], pair[1]))


def _likenesses(listing: Listing, nearby: Sequence[Listing], names: Names) -> Iterator[tuple[float, Listing]]:
    """Matches with one team in common that day, or with both names alike.

    A name that already has a match of its own on those days is another team, however it is spelt.
    """
    from rapidfuzz.fuzz import WRatio

    key = names.teams.key
    home, away = key(listing.home), key(listing.away)
    playing = {key(team) for match in nearby for team in match[1:3]}
    for match in nearby:
        same = home == key(match.home), away == key(match.away)
        if all(same) or (home in playing and not same[0]) or (away in playing and not same[1]):
            continue
        alike = [
            100 if equal else WRatio(fold(a), fold(b))
            for equal, a, b in zip(same, listing[1:3], match[1:3], strict=True)
        ]
        competitions = {names.competitions.key(each.competition) for each in (listing, match)} - {""}
        if min(alike) >= _ALIKE or (any(same) and abs(match.day - listing.day) <= 1 and len(competitions) < 2):
            yield sum(alike) - 10 * abs(match.day - listing.day), match
