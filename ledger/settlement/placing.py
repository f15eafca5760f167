"""Which match each listing of one pairing is for, and when its forecasts were due."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from ledger.columns import MISSING
from ledger.identity.meetings import NEAR_DAYS, Meeting, Row, distance, gather, near
from ledger.records import Status
from ledger.settlement.context import RULING, Context
from ledger.settlement.verdicts import Finding, Verdict, Word, corrections, decide, turned
from ledger.times import HOUR

EVERY_ENTRY = 0
_RESUMED_WITHIN_DAYS = 180

Batches = Mapping[int, Mapping[int, int]]
"""For each entry, the ids of its listings and when their forecasts were made (`MISSING` in a backtest)."""


class Placement(NamedTuple):
    """A row of `placements`.

    A listing has one for `EVERY_ENTRY`, or one for each entry where its batches make a difference. A
    stamp must precede `witness_by`. `hindsight` is the alias or link, made by hand after the deadline,
    that the placement rests on, or 0. `waiting` marks the forecasts of a match not yet decided.
    Unless `by_batch`, no further batch of the same listings can change a pairing's placements.
    """

    listing: int
    entry: int
    fixture: int
    deadline: int
    witness_by: int
    turned: int
    moved: int
    hindsight: int
    waiting: int
    by_batch: int


class Pairing:
    """Every listing of two teams, sorted into matches.

    `sourced` are the matches that a source or ruling names. `verdicts` also has the matches that only
    forecasts name.
    """

    def __init__(
        self,
        rows: Sequence[Row],
        words: Mapping[int, list[Word]],
        context: Context,
        batches: Callable[[Sequence[Row]], Batches],
    ) -> None:
        self.rows, self.words, self.context, self.names = rows, words, context, context.names
        self.verdicts: dict[Meeting, Verdict] = {}
        self.placements: list[Placement] = []
        self._by_batch = 0
        self.sourced = self._gather_sources([row for row in rows if row.entries]) if words or context.rulings else []
        quoted = [row for row in rows if row.source and not row.entries]
        self._place_forecasts([row for row in rows if not row.source], batches)
        for row in quoted:  # Prices alone name no match of their own.
            for meeting in near(row, self.sourced, self.names)[:1]:
                self._place(row, EVERY_ENTRY, meeting)

    def said_of(self, meeting: Meeting) -> list[Word]:
        """The sources' words, oldest first, with the match's own sides."""
        words = [
            turned(word) if meeting.turns(row) else word for row in meeting.rows for word in self.words.get(row.id, ())
        ]
        return words if len(words) < 2 else sorted(words, key=lambda word: (word.entry, word.row.listing))

    def _gather_sources(self, rows: list[Row]) -> list[Meeting]:
        scored = {row.id for row in rows for word in self.words.get(row.id, ()) if word.score is not None}
        meetings = gather(rows, self.names, scored)
        for meeting in meetings:
            rulings = [
                (turned(ruling) if meeting.turns(row) else ruling, row)
                for row in meeting.rows
                if row.source == RULING
                for ruling in self.context.rulings[row.id]
            ]
            rulings.sort(key=lambda pair: pair[0].entry)
            words = self.said_of(meeting)
            while self.context.first_scores_stand and (changed := corrections(words)):
                words = [word for word in words if word is not changed[0]]
            self.verdicts[meeting] = decide(words, rulings, self.context.quorum)
        self._carry_suspensions(meetings)
        for meeting in meetings:
            for row in meeting.rows:
                self._place(row, EVERY_ENTRY, meeting)
        return meetings

    def _carry_suspensions(self, meetings: list[Meeting]) -> None:
        """A match that is finished on a later day began when it was first kicked off."""
        for stopped, resumed in pairwise(meetings):
            first, then = self.verdicts[stopped], self.verdicts[resumed]
            if first.halted != Status.SUSPENDED or first.decided or then.played is None:
                continue
            same = resumed.admits(stopped.lead) and _shares_competition(stopped.lead, resumed)
            ruled = any(row.source == RULING for row in resumed.rows)
            if same and not ruled and resumed.day - stopped.day <= _RESUMED_WITHIN_DAYS:
                then.kickoff = None
                then.began_by(stopped.lead.listing)

    def _place_forecasts(self, rows: list[Row], batches: Callable[[Sequence[Row]], Batches]) -> None:
        nearest = {row: self._nearest(row) for row in rows} if self.sourced else dict.fromkeys(rows)
        choices: dict[Row, dict[int, Meeting | None]] = {row: {EVERY_ENTRY: nearest[row]} for row in rows}
        if _crowded(rows) or (self.sourced and any(self._moves(row, nearest[row]) for row in rows)):
            self._by_batch = 1
            choices |= self._choose_by_batch(rows, nearest, batches(rows))
        unlinked = gather([row for row, chosen in choices.items() if None in chosen.values()], self.names)
        own = {row: meeting for meeting in unlinked for row in meeting.rows}
        self.verdicts |= dict.fromkeys(unlinked, _NOTHING_SAID)
        for row, chosen in choices.items():
            for entry, meeting in chosen.items():
                self._place(row, entry, self._linked(row) or meeting or own[row], automatic=meeting)

    def _nearest(self, row: Row) -> Meeting | None:
        if not (found := near(row, self.sourced, self.names)):
            return None
        if self.verdicts[found[0]].halted in (Status.POSTPONED, Status.SUSPENDED):
            return self._decided_near(row) or found[0]
        return found[0]

    def _decided_near(self, row: Row) -> Meeting | None:
        return next((each for each in near(row, self.sourced, self.names) if self.verdicts[each].decided), None)

    def _linked(self, row: Row) -> Meeting | None:
        if not (link := self.context.links.get(row.id)):
            return None
        return next((m for m in self.sourced if m.admits(row) and any(r.id == link.target for r in m.rows)), None)

    def _moves(self, row: Row, nearest: Meeting | None) -> list[Meeting]:
        """The matches that a forecast could follow if its own was moved, earliest first."""
        after = None
        if nearest is not None and (verdict := self.verdicts[nearest]).decided:
            if verdict.finding is not Finding.VOID or verdict.halted != Status.ABANDONED:
                return []
            after = nearest.day  # It may have been replayed.
        elif nearest is not None and not self.verdicts[nearest].halted and self._decided_near(row):
            return []
        return [
            meeting
            for meeting in self.sourced
            if (after is None or meeting.day > after)
            and self.verdicts[meeting].decided
            and meeting.admits(row)
            and any(own.competition == row.competition and self._in_season(row.day, own) for own in meeting.rows)
        ]

    def _in_season(self, day: int, row: Row) -> bool:
        season = row.listing.season
        return bool(season) and day in self.context.season(row.source, row.listing.competition, season)

    def _choose_by_batch(
        self, rows: list[Row], nearest: Mapping[Row, Meeting | None], batches: Batches
    ) -> dict[Row, dict[int, Meeting | None]]:
        """Two different rows of one batch never take the same match."""
        by_id = {row.id: row for row in rows}
        moves = {row: self._moves(row, nearest[row]) for row in rows}
        choices: dict[Row, dict[int, Meeting | None]] = defaultdict(dict)
        for entry, made in batches.items():
            batch = sorted((by_id[id_] for id_ in made), key=lambda row: row.listing[3:] + row.listing[:3])
            claims: dict[Meeting, Row] = {}
            for row in sorted(batch, key=lambda row: self._claim(row, nearest[row])):
                meeting = nearest[row]
                choices[row][entry] = (
                    None if meeting is None or claims.setdefault(meeting, row).differs(row) else meeting
                )
            for row in batch:
                for meeting in moves[row]:
                    played_before = made[row.id] != MISSING and self.over(meeting) <= made[row.id]
                    if not played_before and not claims.setdefault(meeting, row).differs(row):
                        choices[row][entry] = meeting
                        break
        for row, chosen in choices.items():
            row.entries = set(chosen)
            if len(distinct := set(chosen.values())) == 1:
                choices[row] = {EVERY_ENTRY: distinct.pop()}
        return choices

    def _claim(self, row: Row, meeting: Meeting | None) -> tuple[int, ...]:
        return (meeting and distance(row, meeting, self.names)) or ()

    def over(self, meeting: Meeting) -> int:
        """When the match had surely begun."""
        verdict = self.verdicts[meeting]
        return verdict.kickoff or (verdict.played or meeting.lead.listing).latest

    def _place(self, row: Row, entry: int, meeting: Meeting, automatic: Meeting | None = None) -> None:
        verdict = self.verdicts[meeting]
        deadline, witness_by = _deadline(row, verdict)
        forecast, lead = not row.source, meeting.rows[0]
        turns = moved = hindsight = 0
        if row is not lead:
            turns, moved = int(meeting.turns(row)), int(abs(row.day - meeting.day) > NEAR_DAYS)
        if forecast and verdict is not _NOTHING_SAID:
            hindsight = self._hindsight(row, meeting, deadline, by_link=meeting is not automatic)
        waiting = 1 if forecast and not verdict.decided else 0
        self.placements.append(
            Placement(row.id, entry, lead.id, deadline, witness_by, turns, moved, hindsight, waiting, self._by_batch)
        )

    def _hindsight(self, row: Row, meeting: Meeting, deadline: int, *, by_link: bool) -> int:
        if not by_link and not self.names.aliases:
            return 0
        first = min(meeting.rows, key=lambda own: min(own.entries))
        ours, theirs = row.listing, first.listing
        sides = (theirs.away, theirs.home) if row.home != first.home else (theirs.home, theirs.away)
        needed = [
            *map(self.names.teams.by_hand, (ours.home, ours.away), sides),
            self.context.links[row.id] if by_link else None,
            self.names.competitions.by_hand(ours.competition, theirs.competition) if row.day != first.day else None,
        ]
        return max((tie.entry for tie in needed if tie and tie.recorded_at >= deadline), default=0)


_NOTHING_SAID = Verdict()


def _shares_competition(row: Row, meeting: Meeting) -> bool:
    return any(own.competition == row.competition for own in meeting.rows)


def _crowded(rows: Sequence[Row]) -> bool:
    """Whether two different rows are close enough to want the same match."""
    return any(
        b.day - a.day <= 2 * NEAR_DAYS and a.differs(b) for a, b in pairwise(sorted(rows, key=attrgetter("day")))
    )


def _deadline(row: Row, verdict: Verdict) -> tuple[int, int]:
    """When a listing's forecasts were due, and when a stamp was."""
    own, day = row.listing, verdict.played
    if verdict.kickoff is not None:
        return verdict.kickoff, verdict.kickoff
    if day is None:
        return own.latest, own.latest
    trusted = own.timed and day.kickoff <= own.kickoff <= day.latest + 12 * HOUR
    return own.kickoff if trusted else day.kickoff, day.kickoff
