"""Who went through, and which venues are neutral, as far as a provider's rounds make that certain.

A file may hold only part of a season, so a lone meeting is not taken for a whole tie without evidence.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ledger import times
from ledger.records import Listing, Result, Score, Status

_TOURNAMENT = re.compile(
    r"(fifa |uefa )?(women's |club )?(world cup|euro|euro(pean)? championship|copa am[eé]rica"
    r"|africa(n)? cup of nations|(afc )?asian cup|(concacaf )?gold cup|confederations cup)( - women)?",
    re.I,
)
_UEFA_CLUBS = re.compile(r"(uefa )?(champions|europa|(europa )?conference) league", re.I)
_ONE_LEG_CUP = re.compile(r"(engl\w+ )?fa cup|.*\b(dfb.pokal|coupe de france)", re.I)
_ONE_OFF_FINAL = re.compile(r"engl\w+ .*|.*\b(copa del rey|coppa italia|uefa nations league)", re.I)
_MLS = re.compile(r".*major league soccer", re.I)
_MLS_ONE_LEG_FROM = times.to_day("2019-01-01")
_UEFA_AWAY_GOALS_UNTIL = times.to_day("2021-06-01")

_LEAGUE = re.compile(r"group|matchday|spieltag|jornada|giornata|week|regular|league (stage|phase)| - \d+$", re.I)
_KNOCKOUT = re.compile(
    r"final(?! (round|stage))|round of \d|last \d|play.?(offs?|in)\b|(third|3rd).place|qualif|prelim"
    r"|\d(st|nd|rd|th) round|^relegation round$",
    re.I,
)
_FIRST_ROUND = re.compile(r"round (1|one)$|(1st|first) round", re.I)
_LEG = re.compile(r"\W*((1st|2nd|first|second) leg|leg [12])\W*|(?<=playoffs), matchday [12]$", re.I)
_FIRST_LEG = re.compile(r"(1st|first) leg|leg 1", re.I)


class _Round(NamedTuple):
    competition: str
    season: str
    name: str


def is_tournament(competition: str) -> bool:
    """Whether it is played in a host country, where which side is listed first means little."""
    return bool(_TOURNAMENT.fullmatch(competition))


def decided(results: Sequence[Result], rounds: Sequence[str], competitions: Sequence[str]) -> list[Result]:
    """The results, with their winners and neutral venues. `competitions` are as the provider names them."""
    keys = [
        _Round(competition, result.listing.season, _LEG.sub("", name).lower())
        for result, name, competition in zip(results, rounds, competitions, strict=True)
    ]
    draw = _Draw(results, keys)
    return [
        result._replace(
            listing=result.listing._replace(neutral=_is_neutral(key, draw.meetings(key, result))),
            winner=None if _FIRST_LEG.search(name) else draw.winner(key, result, leg=bool(_LEG.search(name))),
        )
        for result, key, name in zip(results, keys, rounds, strict=True)
    ]


class _Draw:
    """Who meets whom in each round that is not part of a league."""

    def __init__(self, results: Sequence[Result], rounds: Sequence[_Round]) -> None:
        self._played: dict[tuple[_Round, str], list[Result]] = defaultdict(list)
        self._path: dict[tuple[str, str, str], list[tuple[int, _Round]]] = defaultdict(list)
        distinct = dict.fromkeys(zip(results, rounds, strict=True))
        for result, key in sorted(distinct, key=lambda pair: pair[0].listing.kickoff):
            for team in _teams(result.listing) if _may_eliminate(key) else ():
                self._played[key, team].append(result)
                self._path[key.competition, key.season, team].append((result.listing.kickoff, key))

    def meetings(self, key: _Round, result: Result) -> list[Result]:
        """The pair's matches in the round, in order; none if either side also meets another team in it."""
        home, away = (self._played.get((key, team), []) for team in _teams(result.listing))
        return home if home == away else []

    def winner(self, key: _Round, result: Result, *, leg: bool) -> str | None:
        meetings = self.meetings(key, result)
        if not _may_eliminate(key) or result.status is not Status.FINISHED or result in meetings[:-1]:
            return None
        if side := _tie_break(result):
            return side
        if not (_KNOCKOUT.search(key.name) or _ONE_LEG_CUP.fullmatch(key.competition)):
            return None
        if len(meetings) == 2:
            return _on_aggregate(key, *meetings)
        side = _ahead(_final_score(result)) if len(meetings) == 1 and not leg else None
        return side if side and (_is_one_leg(key, result.listing) or self._goes_on(key, result, side)) else None

    def _goes_on(self, key: _Round, result: Result, side: str) -> bool:
        """Whether that side plays a later round, and the other does not play in it."""
        winner, loser = _teams(result.listing)[:: 1 if side == "home" else -1]
        later = self._rounds_after(key, winner, result.listing.kickoff)
        return any((following, loser) not in self._played for following in [*later][:1])

    def _rounds_after(self, key: _Round, team: str, kickoff: int) -> Iterator[_Round]:
        return (later for at, later in self._path[key.competition, key.season, team] if at > kickoff)


def _teams(listing: Listing) -> tuple[str, str]:
    return listing.home, listing.away


def _may_eliminate(key: _Round) -> bool:
    """Not in a league or group, nor in the best-of-three round of MLS, whose games all end in a winner."""
    series = _MLS.fullmatch(key.competition) and _FIRST_ROUND.search(key.name)
    return bool(key.name) and not series and not _LEAGUE.search(key.name)


def _is_one_off_final(key: _Round) -> bool:
    cups = (_UEFA_CLUBS, _ONE_LEG_CUP, _ONE_OFF_FINAL)
    return bool(re.fullmatch(r"(.*[,-] )?final", key.name)) and any(cup.fullmatch(key.competition) for cup in cups)


def _is_neutral(key: _Round, meetings: list[Result]) -> bool:
    return is_tournament(key.competition) or (_is_one_off_final(key) and len(meetings) == 1)


def _is_one_leg(key: _Round, listing: Listing) -> bool:
    if _MLS.fullmatch(key.competition):
        return listing.day >= _MLS_ONE_LEG_FROM
    return is_tournament(key.competition) or _is_one_off_final(key) or bool(_ONE_LEG_CUP.fullmatch(key.competition))


def _tie_break(result: Result) -> str | None:
    """Extra time starts with the tie level, so whoever wins it goes through, even after losing the match."""
    if result.shoot_out or not (result.score and result.extra_time):
        return _ahead(result.shoot_out)
    return _ahead((result.extra_time[0] - result.score[0], result.extra_time[1] - result.score[1]))


def _on_aggregate(key: _Round, first: Result, second: Result) -> str | None:
    if first.status is not Status.FINISHED or first.shoot_out or first.listing.home != second.listing.away:
        return None
    (conceded_away, scored_away), (scored, conceded) = _final_score(first), _final_score(second)
    away_goals = _UEFA_CLUBS.fullmatch(key.competition) and second.listing.day < _UEFA_AWAY_GOALS_UNTIL
    on_goals = _ahead((scored + scored_away, conceded + conceded_away))
    return on_goals or (_ahead((scored_away, conceded)) if away_goals else None)


def _final_score(result: Result) -> Score:
    return result.extra_time or result.score or (0, 0)


def _ahead(score: Score | None) -> str | None:
    if not score or score[0] == score[1]:
        return None
    return "home" if score[0] > score[1] else "away"
