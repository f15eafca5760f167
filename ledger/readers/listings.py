"""Which match each row is about, as the file wrote it."""

import re
from collections.abc import Callable
from functools import partial

from ledger.columns import MISSING, Ints
from ledger.errors import LedgerError
from ledger.readers.coded import Coded, combine
from ledger.readers.fields import Fields, quoted
from ledger.readers.kickoffs import KICKOFF_COLUMNS, Calendar
from ledger.readers.options import ReadOptions
from ledger.records import Listing
from ledger.text import clean, fold

LISTING_COLUMNS = frozenset({*KICKOFF_COLUMNS, "home", "away", "match", "competition", "neutral"})

_UNPLACED = Listing("", "?", "?", MISSING, MISSING, MISSING)
_VERSUS = (re.compile(r" (?:v|vs|versus)\.? "), re.compile(r" (?:v|vs)\.? ", re.I), re.compile(r" [-–—x] "))
_NEUTRAL = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "neutral"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0", "", "na"), False
)


def require_listing(fields: Fields, *, dated: bool = True, otherwise: str = "") -> None:
    """Refuses a file without the columns that name a match."""
    if "match" not in fields or "home" in fields or "away" in fields:
        for side in ("home", "away"):
            if side not in fields:
                fields.lacks(f"the {side} team", side)
        fields.ignore(["match"])
    if dated and not has_dates(fields):
        fields.lacks("the date", "kickoff", otherwise)


def has_dates(fields: Fields) -> bool:
    return any(meant in fields for meant in KICKOFF_COLUMNS)


def read_listings(
    fields: Fields,
    options: ReadOptions,
    calendar: Calendar,
    competitions: Coded[str] | None = None,
    seasons: Coded[str] | None = None,
) -> Coded[Listing]:
    """Each row's listing. A provider may supply the competitions and seasons."""
    home, away = _teams(fields)
    if options.next_meeting and not has_dates(fields):
        fields.notes.append("dates from each pair's next meeting in the schedule")
        return fields.parse(combine(home, away), partial(_next_meeting, options.next_meeting), _UNPLACED)
    if options.competition:
        competitions = Coded.constant(clean(options.competition, "the competition"), len(fields))
    parts = combine(
        competitions or fields.names("competition"),
        home,
        away,
        calendar.kickoffs(),
        fields.parse(fields.text("neutral"), _neutral, False),
        seasons or fields.names("season"),
    )
    made = [Listing(c, h, a, at.start, at.end, at.day, n, season) for c, h, a, at, n, season in parts.values]
    return Coded(made, parts.codes)


def identify(fields: Fields, listings: Coded[Listing]) -> Ints:
    """A number for each row, shared by the rows about one match. Refuses a team that plays itself."""
    matches = listings.map(lambda it: (fold(it.home), fold(it.away), fold(it.competition), it.day))
    fields.refuse(
        matches.where(lambda match: match[0] == match[1] and match[0] not in ("", "?")),
        lambda row: f"{listings[row].home} cannot play itself. Correct one of the teams.",
    )
    return matches.codes


def _teams(fields: Fields) -> tuple[Coded[str], Coded[str]]:
    if "home" in fields:
        home, away = fields.names("home"), fields.names("away")
    else:
        pairs = fields.parse(fields.text("match"), _split, ("?", "?"))
        home, away = pairs.map(lambda pair: pair[0]), pairs.map(lambda pair: pair[1])
    if "" in home.values or "" in away.values:
        empty = home.where("".__eq__) | away.where("".__eq__)
        fields.refuse(
            empty, lambda row: f"the {'away' if home[row] else 'home'} team is empty. Name it, or remove the row."
        )
    return home, away


def _split(match: str) -> tuple[str, str]:
    spaced = " ".join(match.split())
    for versus in _VERSUS:
        if len(sides := versus.split(spaced)) == 2:
            return clean(sides[0], "the home team"), clean(sides[1], "the away team")
    raise LedgerError(f"{quoted(match)} does not name two teams. Write it as Home v Away.")


def _neutral(text: str) -> bool:
    if text.lower() not in _NEUTRAL:
        raise LedgerError(f"neutral is {quoted(text)}. Write true or false.")
    return _NEUTRAL[text.lower()]


def _next_meeting(find: Callable[[str, str], Listing | None], teams: tuple[str, ...]) -> Listing:
    home, away = teams
    if (listing := find(home, away)) is None:
        raise LedgerError(
            f"the schedule has no next meeting of {home} v {away}. "
            "Use the source's names for the teams, record its fixtures, or add a date column."
        )
    return listing._replace(season="")
