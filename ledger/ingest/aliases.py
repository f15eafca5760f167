"""Aliases of teams and competitions: made by hand, or inferred from the schedule after a write."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain

import sqlalchemy as sa

from ledger.errors import LedgerError
from ledger.identity import inference
from ledger.identity.names import Alias, Names, Tie
from ledger.identity.shortlist import Profile, affinity
from ledger.ingest.receipts import Receipt
from ledger.records import Listing
from ledger.settlement import schedules
from ledger.settlement.context import Context
from ledger.settlement.schedules import Season
from ledger.settlement.update import Touched, settle
from ledger.store import schema
from ledger.store.writer import Payload, Writer
from ledger.text import clean, counted

_SHOWN = 5
_RIVALS = 4

_l = schema.listings.c
_NAMED = sa.select(_l.competition, _l.home, _l.away).distinct()


def record(writer: Writer, name: str, known: str, kind: Tie) -> Receipt:
    name, known = clean(name), clean(known)
    if not name or not known:
        raise LedgerError("An alias needs two names.")
    context = Context.of(writer)
    classes = context.names.teams if kind is Tie.TEAM else context.names.competitions
    keys = {classes.key(name): name, classes.key(known): known}
    if len(keys) == 1:
        return Receipt(None, f"{name} and {known} are already one {kind}")
    named = [
        {classes.key(n) for n in (row[1:] if kind is Tie.TEAM else row[:1])} for row in writer.session.rows(_NAMED)
    ]
    if keys.keys() in named:
        raise LedgerError(f"{name} and {known} have a match against each other, so they are two teams.")
    alias = _append(writer, kind, name, known, inferred=False)
    _settle(writer, [alias])
    unseen = [title for key, title in keys.items() if not any(key in each for each in named)]
    notes = tuple(
        f"No file has named the {kind} {title} yet. If that is a slip, retract this entry." for title in unseen
    )
    return Receipt(alias.entry, str(alias), notes=notes)


def _append(writer: Writer, kind: Tie, name: str, known: str, *, inferred: bool) -> Alias:
    row = {"kind": kind.value, "name": name, "known": known, "inferred": int(inferred)}
    return Alias(writer.append("alias", {}, Payload.of(schema.aliases, [row])), writer.now, kind, name, known, inferred)


def _settle(writer: Writer, made: Sequence[Alias]) -> None:
    context = Context.of(writer)
    team, competition = context.names.teams.key, context.names.competitions.key
    teams = {team(alias.name) for alias in made if alias.kind == Tie.TEAM}
    competitions = {competition(alias.name) for alias in made if alias.kind != Tie.TEAM}
    touched = {
        (home, away)
        for listed, home, away in writer.session.rows(_NAMED)
        if team(home) in teams or team(away) in teams or competition(listed) in competitions
    }
    settle(context, Touched(touched))


def infer(writer: Writer, listed: Sequence[Listing], source: str = "") -> tuple[str, ...]:
    """Records what the schedules now show, given the listings just written by a source or a model.

    Gives notes for the receipt.
    """
    if not listed:
        return ()
    context = Context.of(writer)
    days = range(min(each.day for each in listed), max(each.day for each in listed) + 1)
    if not (seasons := schedules.seasons(context, days)):
        return ()
    comparer = _Comparer(writer, context)
    for ours, season in _comparisons(context, comparer, seasons, days, {each.competition for each in listed}, source):
        comparer.compare(ours, season)
    if not (made := comparer.made):
        return ()
    _settle(writer, made)
    shown = "; ".join(map(str, made[:_SHOWN])) + ("; ..." if len(made) > _SHOWN else "")
    return (f"Inferred {counted(len(made), 'alias', 'aliases')} from the schedule (see `alias`): {shown}",)


def _coincide(one: range, other: range) -> bool:
    """Whether they share at least half of the second's days."""
    return 2 * (min(one.stop, other.stop) - max(one.start, other.start)) >= len(other)


class _Comparer:
    """Compares listings with seasons, and appends the aliases that it finds."""

    def __init__(self, writer: Writer, context: Context) -> None:
        self.writer = writer
        self.names = context.names
        self.made: list[Alias] = []
        self.schedule = schedule = cache(partial(schedules.schedule, context))
        self.profile: Callable[[Season], Profile] = cache(lambda season: Profile.of(schedule(season)))
        self._retracted = [alias for alias in context.every_alias if alias.entry in context.retracted]

    def span(self, season: Season) -> range:
        return range(min(self.profile(season).days), max(self.profile(season).days) + 1)

    def shortlist(
        self, competition: str, ours: Profile, candidates: list[Season], every: list[Season]
    ) -> Iterator[Season]:
        """The likeliest few of a source's seasons at any one time. Listings with no competition may be in all."""
        liked = {each: fit for each in candidates if (fit := affinity(ours, self.profile(each), self.names))}
        tried: list[Season] = []
        for season in sorted(liked, key=liked.__getitem__, reverse=True):
            rivals = sum(each.source == season.source and _coincide(each.days, season.days) for each in tried)
            if (
                not competition
                or self._tied(competition, season)
                or (rivals < _RIVALS and not self._elsewhere(competition, season, every))
            ):
                tried.append(season)
                yield season

    def _tied(self, competition: str, season: Season) -> bool:
        return self.names.competitions.key(competition) == self.names.competitions.key(season.competition)

    def _elsewhere(self, competition: str, season: Season, every: list[Season]) -> bool:
        """Whether the season's source is known to have this competition under another name."""
        return any(each.source == season.source and self._tied(competition, each) for each in every)

    def _refuted(self, kind: Tie) -> set[frozenset[str]]:
        key = (self.names.teams if kind is Tie.TEAM else self.names.competitions).key
        return {frozenset((key(each.name), key(each.known))) for each in self._retracted if each.kind == kind}

    def compare(self, ours: list[Listing], season: Season) -> None:
        competition = ours[0].competition
        found = inference.infer(ours, self.schedule(season), self.names, self._refuted(Tie.TEAM))
        if not competition and not found.same and len(leagues := inference.leagues(ours, self.names)) > 1:
            for league in leagues:
                self.compare(league, season)
            return
        ties = [(Tie.TEAM, name, known) for name, known in found.teams.items()]
        if competition and season.competition and found.same is not None:
            keys = frozenset(map(self.names.competitions.key, (competition, season.competition)))
            kind = Tie.COMPETITION if found.same else Tie.APART
            if len(keys) > 1 and keys not in self._refuted(kind) and (found.same or not self.names.apart(*keys)):
                ties.append((kind, competition, season.competition))
        if made := [_append(self.writer, *tie, inferred=True) for tie in ties]:
            self.made += made
            self.names = Names([*self.names.aliases, *made])


def _comparisons(
    context: Context, comparer: _Comparer, seasons: list[Season], days: range, competitions: set[str], source: str
) -> Iterator[tuple[list[Listing], Season]]:
    """The pairs of schedules on which the write has given new evidence."""
    written = [season for season in seasons if season.source == source and season.competition in competitions]
    for season in written:
        others = [other for other in seasons if other.source != source and schedules.overlap(other.days, season.days)]
        for other in (
            comparer.shortlist(season.competition, comparer.profile(season), others, seasons) if others else ()
        ):
            yield comparer.schedule(season), other
            yield comparer.schedule(other), season
    targets = written if source else seasons
    near = {
        competition: [season for season in targets if any(schedules.overlap(span, season.days) for span in spans)]
        for competition, spans in schedules.loose_competitions(context, days).items()
        if source or competition in competitions
    }
    if not (spans := [comparer.span(season) for season in set(chain.from_iterable(near.values()))]):
        return
    profiles = schedules.profiles(context, near, range(min(s.start for s in spans), max(s.stop for s in spans)))
    for competition, candidates in near.items():
        for season in comparer.shortlist(competition, profiles[competition], candidates, seasons):
            for ours in schedules.forecast_listings(context, competition, comparer.span(season)):
                yield ours, season
