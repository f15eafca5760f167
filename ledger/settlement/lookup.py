"""The match that a user means by two teams and a date."""

from typing import NamedTuple

import sqlalchemy as sa

from ledger import times
from ledger.errors import LedgerError
from ledger.identity.meetings import NEAR_DAYS, Meeting, Row, distance
from ledger.records import Listing
from ledger.settlement.coming import scheduled
from ledger.settlement.context import Context
from ledger.settlement.placing import Pairing
from ledger.settlement.plan import plan
from ledger.settlement.suggestions import likenesses
from ledger.store import schema, shared
from ledger.text import clean

_SUGGESTED = 3
_AROUND = (
    sa.select(*shared.fields(schema.listings)[1:])
    .join(schema.fixtures, schema.fixtures.c.id == schema.listings.c.id)
    .where(schema.listings.c.day.between(sa.bindparam("first"), sa.bindparam("last")))
)


class Found(NamedTuple):
    """`row` is the listing that fits best. `turned` says that the user gave the sides the other way round."""

    pairing: Pairing
    meeting: Meeting
    row: Row
    turned: bool


def candidates(context: Context, home: str, away: str, day: int, competition: str = "") -> list[Found]:
    """Every listing of those teams within three days, with its match, best first. Refuses if there is none."""
    names, home, away = context.names, clean(home), clean(away)
    (pairing,) = plan(context, [names.pair(home, away)]).pairings
    listing = Listing(competition, home, away, day * times.DAY, (day + 1) * times.DAY, day)
    asked = Row(0, "", listing, names.teams.key(home), names.competitions.key(competition), day)
    rows, meetings = {row.id: row for row in pairing.rows}, {m.lead.id: m for m in pairing.verdicts}
    fits = []
    for placement in pairing.placements:
        row, meeting = rows[placement.listing], meetings[placement.fixture]
        if (fit := distance(asked, Meeting([row], row.day), names)) is not None:
            fits.append(((*fit[:3], not row.source, row.listing), Found(pairing, meeting, row, meeting.turns(asked))))
    if not fits:
        nearest = sorted((each.lead.listing for each in pairing.verdicts), key=lambda each: (abs(each.day - day), each))
        hint = "; ".join(map(str, (nearest or _alike(context, listing))[:_SUGGESTED]))
        raise LedgerError(
            f"The ledger has no {home} v {away} within three days of {times.to_date(day)}. "
            + (f"It has {hint}." if hint else "See the names that it has with `forecast-ledger list`.")
        )
    return [found for _, found in sorted(fits, key=lambda pair: pair[0])]


def _alike(context: Context, asked: Listing) -> list[Listing]:
    """The matches around that day whose names are most like those asked for."""
    rows = context.session.rows(_AROUND, first=asked.day - NEAR_DAYS, last=asked.day + NEAR_DAYS)
    return [match for _, match in likenesses(asked, list(map(Listing._make, rows)), context.names)]


def find(context: Context, home: str, away: str, day: int, competition: str = "", *, sourced: bool = False) -> Found:
    """The one match that is meant. With `sourced`, it must be one that a source or a ruling names."""
    found = candidates(context, home, away, day, competition)
    if sourced and not (found := [each for each in found if each.row.source and each.row.entries]):
        raise LedgerError(f"No source has {home} v {away} around {times.to_date(day)}. Record its result first.")
    best, *others = found
    rivals = {
        other.row.listing.competition
        for other in others
        if other.meeting is not best.meeting
        and (other.row.day, bool(other.row.source), other.turned) == (best.row.day, bool(best.row.source), best.turned)
    } - {best.row.listing.competition}
    if rivals and not competition:
        named = ", ".join(sorted({best.row.listing.competition, *rivals}))
        raise LedgerError(f"{home} v {away} is listed that day in {named}. Choose one with --competition.")
    return best


def next_meeting(context: Context, source: str, now: int, home: str, away: str) -> Listing | None:
    """A source's next match of those teams; if it has none to come, its only one."""
    names = context.names
    (pairing,) = plan(context, [names.pair(home, away)]).pairings
    listed = {
        meeting: max(rows, key=lambda row: max(row.entries)).listing
        for meeting in pairing.sourced
        if (rows := [row for row in meeting.rows if row.source == source and row.home == names.teams.key(home)])
    }
    ahead = [listed[meeting] for meeting, _ in scheduled(pairing, now) if meeting in listed]
    found = min(ahead or (listed.values() if len(listed) == 1 else ()), key=lambda each: each.kickoff, default=None)
    return found and found._replace(season="")
