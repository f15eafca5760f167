"""Which listings of the same two teams are one match."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import combinations
from operator import attrgetter

from ledger.identity.names import Names
from ledger.records import Listing
from ledger.times import HOUR

NEAR_DAYS = 3

_day = attrgetter("day")


@dataclass(slots=True, eq=False)
class Row:
    """A stored listing, with the keys of its home team and competition, and the entries that used it."""

    id: int
    source: str
    listing: Listing
    home: str
    competition: str
    day: int
    entries: Set[int] = frozenset()

    def differs(self, other: "Row") -> bool:
        """Whether the two, found in one file, would be different matches."""
        return self.day != other.day or self.competition != other.competition or self.home != other.home


@dataclass(slots=True, eq=False)
class Meeting:
    """One match. Its first row gives it its id, names, sides and day."""

    rows: list[Row]
    day: int

    @property
    def lead(self) -> Row:
        return self.rows[0]

    def turns(self, row: Row) -> bool:
        """Whether the row has the sides the other way round."""
        return row.home != self.rows[0].home

    def admits(self, row: Row) -> bool:
        """The rule on sides: the reverse fixture matches only at a neutral venue."""
        return not self.turns(row) or row.listing.neutral or any(own.listing.neutral for own in self.rows)


def _same_day(one: Listing, other: Listing) -> bool:
    return one.day == other.day or (one.timed and other.timed and abs(one.kickoff - other.kickoff) <= 6 * HOUR)


def distance(row: Row, meeting: Meeting, names: Names) -> tuple[int, ...] | None:
    """How well a row fits a match, least first; None if it cannot be that match."""
    days = abs(row.day - meeting.day)
    if days > NEAR_DAYS or not meeting.admits(row):
        return None
    theirs = {own.competition for own in meeting.rows if own.competition}
    tied = row.competition in theirs
    if not tied and row.competition and theirs:
        same_day = any(_same_day(row.listing, own.listing) for own in meeting.rows)
        if not same_day or any(names.apart(row.competition, other) for other in theirs):
            return None
    untied = not tied and bool(row.competition)
    return meeting.turns(row), untied, days, abs(row.listing.kickoff - meeting.lead.listing.kickoff)


def near(row: Row, meetings: Sequence[Meeting], names: Names) -> list[Meeting]:
    """The matches that a row could be, best first. `meetings` is in order of day."""
    start = bisect_left(meetings, row.day - NEAR_DAYS, key=_day)
    stop = bisect_right(meetings, row.day + NEAR_DAYS, start, key=_day)
    if stop - start == 1 and meetings[start].rows[0].listing[:5] == row.listing[:5]:
        return [meetings[start]]
    fits = [(fit, n) for n in range(start, stop) if (fit := distance(row, meetings[n], names)) is not None]
    return [meetings[n] for _, n in sorted(fits)]


def _runs(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """The rows in order of day, split wherever more than `NEAR_DAYS` pass."""
    run: list[Row] = []
    for row in sorted(rows, key=_day):
        if run and row.day - run[-1].day > NEAR_DAYS:
            yield run
            run = []
        run.append(row)
    if run:
        yield run


def gather(rows: Sequence[Row], names: Names, preferred: Set[int] = frozenset()) -> list[Meeting]:
    """Groups rows into matches, in order of day, whatever order the rows came in.

    The closest are merged first. A match is led by a row whose id is `preferred`, if it has one.
    """

    def precedence(row: Row) -> tuple[object, ...]:
        return row.id not in preferred, not row.listing.timed, row.listing.kickoff, row.source, row.listing

    meetings: list[Meeting] = []
    for run in _runs(rows):
        if len(run) == 1:
            meetings.append(Meeting(run, run[0].day))
        else:
            meetings += sorted(
                _merge([Meeting([row], row.day) for row in sorted(run, key=precedence)], names), key=_day
            )
    return meetings


def _merge(alone: list[Meeting], names: Names) -> list[Meeting]:
    """Merges matches of one row each, which come in order of precedence."""
    fits = [
        (fit, a, b)
        for a, b in combinations(range(len(alone)), 2)
        if (fit := distance(alone[b].lead, alone[a], names)) is not None
    ]
    home_of = list(range(len(alone)))
    for _, a, b in sorted(fits):
        keeper, joiner = sorted((home_of[a], home_of[b]))
        if keeper != joiner and _compatible(alone[keeper], alone[joiner], names):
            alone[keeper].rows += alone[joiner].rows
            home_of = [keeper if n == joiner else n for n in home_of]
    return [alone[n] for n in sorted(set(home_of))]


def _compatible(keeper: Meeting, joiner: Meeting, names: Names) -> bool:
    from_one_file = any(a.differs(b) and a.entries & b.entries for a in keeper.rows for b in joiner.rows)
    return not from_one_file and all(distance(row, keeper, names) is not None for row in joiner.rows)
