"""The matches that sources' schedules still have to come."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import sqlalchemy as sa

from ledger.identity.meetings import Meeting, Row
from ledger.records import Listing, Status
from ledger.settlement.context import RULING, Context
from ledger.settlement.placing import Pairing
from ledger.settlement.plan import plan
from ledger.store import schema
from ledger.times import DAY

_l = schema.listings.c
_TEAMS = sa.select(_l.home, _l.away).where(_l.day.between(sa.bindparam("first"), sa.bindparam("last")), _l.source != "")
_SPELT = sa.select(_l.source, _l.id, _l.home, _l.away).where(_l.day >= sa.bindparam("first"), _l.source != RULING)
_REMEMBERED_DAYS = 400


class Coming(NamedTuple):
    """`listing` is the latest word on the match."""

    listing: Listing
    fixture: int


def coming(context: Context, now: int, until: int) -> list[Coming]:
    """Those that kick off after `now` and by `until`, in order."""
    teams = context.session.rows(_TEAMS.distinct(), first=now // DAY - 1, last=until // DAY + 1)
    found = [
        Coming(row.listing, meeting.lead.id)
        for pairing in plan(context, {context.names.pair(*each) for each in teams}).pairings
        for meeting, row in scheduled(pairing, now)
        if row.listing.kickoff <= until
    ]
    return sorted(found, key=lambda each: (each.listing.kickoff, each.listing))


def scheduled(pairing: Pairing, now: int) -> Iterator[tuple[Meeting, Row]]:
    """A pairing's matches to come, each with its latest row.

    A source says nothing when it moves a match: it only lists a new date. So a match that first appears after
    others of the same sides and season takes the place of the nearest of them.
    """
    latest = {
        meeting: max(rows, key=lambda row: (max(row.entries), row.listing.timed))
        for meeting in pairing.sourced
        if (rows := [row for row in meeting.rows if row.source != RULING]) and not pairing.verdicts[meeting].decided
    }
    standing: dict[Meeting, Row] = {}
    for meeting, row in sorted(latest.items(), key=lambda pair: min(pair[1].entries)):
        if older := [other for other, theirs in standing.items() if _replaces(row, theirs)]:
            del standing[min(older, key=lambda other: abs(other.day - meeting.day))]
        standing[meeting] = row
    for meeting, row in standing.items():
        if row.listing.latest > now and pairing.words[row.id][-1].status == Status.SCHEDULED:
            yield meeting, row


def _replaces(new: Row, old: Row) -> bool:
    same = all(getattr(new, name) == getattr(old, name) for name in ("source", "home", "competition"))
    return same and new.listing.season == old.listing.season and min(new.entries) > max(old.entries)


def spellings(context: Context, now: int, source: str = "") -> Callable[[str], str]:
    """Spells a team as that source last did, or with none, as the forecasts did; failing that, as any source did."""
    key, known = context.names.teams.key, {}
    rows = context.session.rows(_SPELT, first=now // DAY - _REMEMBERED_DAYS)
    for _, _, *teams in sorted(rows, key=lambda row: (row[0] == source, row[0], row[1])):
        known.update({key(team): team for team in teams})
    return lambda name: known.get(key(name), name)
