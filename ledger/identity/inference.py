"""Which names are one team, judged from two schedules. Neither spelling nor scores are evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from ledger.identity.meetings import NEAR_DAYS
from ledger.identity.names import Names
from ledger.records import Listing

LEAST_LISTINGS = 5
LEAST_SHARE = 0.8
_LEAD_FOR_A_SECOND_SPELLING = 3


class _Match(NamedTuple):
    """A listing by its teams' keys. `time` is None for a bare date."""

    home: str
    away: str
    day: int
    time: int | None


class Inference(NamedTuple):
    """`teams` takes a name as listed to the schedule's. `same` is None while the competitions could be either."""

    teams: dict[str, str]
    same: bool | None


def infer(
    listed: Sequence[Listing], schedule: Sequence[Listing], names: Names, refuted: Set[frozenset[str]]
) -> Inference:
    """Compares listings of one competition with a source's season. `refuted` are pairs of keys never to tie."""
    season = _Season(_matches(schedule, names), refuted)
    matches = [match for match in _matches(listed, names) if season.first <= match.day <= season.last]
    if len(matches) < LEAST_LISTINGS:
        return Inference({}, None)
    pinned = {team: team for match in matches for team in match[:2] if team in season.teams}
    mapping = season.extended(matches, pinned, second_spellings=False)
    mapping = season.extended(matches, mapping, second_spellings=True)
    if _convincing([match for match in matches if season.joins(match, mapping)], len(matches), pinned):
        ours, theirs = _titles(listed, names), _titles(schedule, names)
        return Inference({ours[team]: theirs[known] for team, known in sorted(mapping.items()) if team != known}, True)
    known = [match for match in matches if match.home in pinned and match.away in pinned]
    joining = sum(season.joins(match, pinned) for match in known)
    at_risk = any(season.joins(match, pinned, within=1) for match in known)
    return Inference(
        {}, False if at_risk and len(known) >= LEAST_LISTINGS and joining < LEAST_SHARE * len(known) else None
    )


def leagues(listed: Sequence[Listing], names: Names) -> list[list[Listing]]:
    """Listings that name no competition, in groups whose teams never meet another group's."""
    groups: dict[str, set[str]] = {}
    for listing in listed:
        one, other = (groups.setdefault(team, {team}) for team in names.pair(listing.home, listing.away))
        if one is not other:
            small, large = sorted((one, other), key=len)
            large |= small
            groups |= dict.fromkeys(small, large)
    found = defaultdict(list)
    for listing in listed:
        found[id(groups[names.teams.key(listing.home)])].append(listing)
    return list(found.values())


def _matches(listings: Sequence[Listing], names: Names) -> list[_Match]:
    """One for each pairing and day."""
    key, found = names.teams.key, {}
    for each in sorted(listings, key=lambda each: (each.timed, each.kickoff)):
        match = _Match(key(each.home), key(each.away), each.day, each.kickoff if each.timed else None)
        found[match[:3]] = match
    return list(found.values())


def _titles(listings: Sequence[Listing], names: Names) -> dict[str, str]:
    return {names.teams.key(team): team for team in sorted({team for each in listings for team in each[1:3]})}


def _convincing(joined: Sequence[_Match], compared: int, pinned: dict[str, str]) -> bool:
    """A listing whose two names rest on it alone joins by construction, so it is no evidence."""
    seen = Counter(team for match in joined for team in match[:2])
    evidence = sum(any(team in pinned or seen[team] > 1 for team in match[:2]) for match in joined)
    return evidence >= LEAST_LISTINGS and len(joined) >= LEAST_SHARE * compared


class _Season:
    def __init__(self, matches: Sequence[_Match], refuted: Set[frozenset[str]]) -> None:
        self.refuted = refuted
        self.teams = {team for match in matches for team in match[:2]}
        self.on: dict[int, list[_Match]] = defaultdict(list)
        self.days: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
        for match in matches:
            self.on[match.day].append(match)
            self.days[match.home, match.away].append(match.day)
        self.first, self.last = min(self.on), max(self.on)

    def joins(self, match: _Match, mapping: dict[str, str], within: int = NEAR_DAYS) -> bool:
        days = self.days.get((mapping.get(match.home), mapping.get(match.away)), ())
        return any(abs(day - match.day) <= within for day in days)

    def extended(self, matches: Sequence[_Match], mapping: dict[str, str], *, second_spellings: bool) -> dict[str, str]:
        """Accepts the surest names, and counts again, until none is left or too many listings have failed."""
        mapping, failures = dict(mapping), 0
        least = _LEAD_FOR_A_SECOND_SPELLING if second_spellings else 1
        unsettled = list(matches)
        while True:
            mapped = {match for match in unsettled if match.home in mapping and match.away in mapping}
            failures += sum(not self.joins(match, mapping) for match in mapped)
            unsettled = [match for match in unsettled if match not in mapped]
            if failures > (1 - LEAST_SHARE) * len(matches) + 1:
                return mapping
            taken = set() if second_spellings else set(mapping.values())
            if not (accepted := _surest(self._votes(unsettled, mapping, taken), least)):
                return mapping
            mapping |= accepted

    def _votes(self, matches: Sequence[_Match], mapping: dict[str, str], taken: set[str]) -> Iterator[tuple[str, str]]:
        """A listing that just one fixture fits votes for its unknown names."""
        for match in matches:
            home, away = mapping.get(match.home), mapping.get(match.away)
            fits = [
                each
                for each in self.on.get(match.day, ())
                if (each.home == home if home else each.home not in taken)
                and (each.away == away if away else each.away not in taken)
            ]
            if len(fits) > 1:
                fits = [each for each in fits if match.time is not None and each.time == match.time]
            if len(fits) == 1:
                for vote in zip(match[:2], fits[0][:2], strict=True):
                    if vote[0] not in mapping and frozenset(vote) not in self.refuted:
                        yield vote


def _surest(votes: Iterator[tuple[str, str]], least: int) -> dict[str, str]:
    """The names with the largest lead over their runner-up. Two that tie for one team both wait."""
    ballots: dict[str, Counter[str]] = defaultdict(Counter)
    for name, known in votes:
        ballots[name][known] += 1
    by_lead: dict[int, dict[str, str]] = defaultdict(dict)
    for name, ballot in ballots.items():
        (known, most), (_, second), *_ = [*ballot.most_common(2), ("", 0)]
        by_lead[most - second][name] = known
    contested: set[str] = set()
    for lead in sorted((lead for lead in by_lead if lead >= least), reverse=True):
        contested |= {known for known, count in Counter(by_lead[lead].values()).items() if count > 1}
        if accepted := {name: known for name, known in by_lead[lead].items() if known not in contested}:
            return accepted
    return {}
