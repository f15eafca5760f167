"""What a header means: the one table of synonyms.

A meaning is the name of a plain column, or for a probability its market and outcome, as in `1x2 home`.
Headers are compared whatever their case, spacing, punctuation or word order.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import permutations

from ledger.text import NAME_LIMIT, fold

HEADER_SEARCH = 50
"""How many rows of a file may come before its header."""

HIGHEST_LINE = 12
"""A larger number beside `over` or `under` is an age group, or has lost its decimal point."""

_FIELDS = {
    "kickoff": "kick off, ko, kick off time, ko time, date time, start, start time, commence time, "
    "kick off at, kick off date time, match date time",
    "date": "date, match date, game date, fixture date, kick off date",
    "time": "time, match time",
    "home": "home, home team, team 1, home side, home name, home team name, host",
    "away": "away, away team, team 2, away side, away name, away team name, visitor",
    "match": "match, fixture, game, teams, match up",
    "competition": "competition, league, div, division, comp, tournament, league name, lge",
    "season": "season",
    "neutral": "neutral, neutral venue, is neutral",
    "model": "model, model name",
    "version": "version, model version",
    "snapshot": "snapshot, inputs hash, input hash, snapshot hash",
    "made_at": "made at, as of, created at, predicted at, generated at, forecast date, forecast time",
    "data_through": "data through, trained through, train end, training cutoff, data cutoff",
    "grid": "grid, score grid, score matrix, correct score grid",
    "market": "market",
    "line": "line, handicap",
    "selection": "selection, outcome",
    "prob": "prob, probability, p, pct, prob pct, probability pct, fair odds",
    "home_goals": "home goals, home score, fthg, hg, ft home goals, home team goals, home team score",
    "away_goals": "away goals, away score, ftag, ag, ft away goals, away team goals, away team score",
    "score": "score, ft, ft score, full time, full time score, final score",
    "ht_home_goals": "ht home goals, ht home score, hthg, ht home, half time home goals",
    "ht_away_goals": "ht away goals, ht away score, htag, ht away, half time away goals",
    "ht_score": "ht score, half time, half time score",
    "et_home_goals": "et home goals, et home score, et home",
    "et_away_goals": "et away goals, et away score, et away",
    "et_score": "et score",
    "pen_home_goals": "pen home goals, pen home score, pen home, pens home",
    "pen_away_goals": "pen away goals, pen away score, pen away, pens away",
    "pen_score": "pen score",
    "status": "status, match status",
    "winner": "winner",
    "bookmaker": "bookmaker, bookie, book, sportsbook",
    "closing": "closing, is closing",
    "quoted_at": "quoted at, quote time, price time, odds time, captured at, last update",
}

# Each of these may also have one of the `_CHANCE` words. `home` alone is a team, as `_FIELDS` comes first.
_OUTCOMES = {
    "1x2 home": "home, home win, 1, h, 1x2 home",
    "1x2 draw": "draw, tie, x, d, 1x2 draw",
    "1x2 away": "away, away win, 2, a, 1x2 away",
    "ht_1x2 home": "ht home, ht home win, ht 1, ht1x2 home",
    "ht_1x2 draw": "ht draw, ht x, ht1x2 draw",
    "ht_1x2 away": "ht away, ht away win, ht 2, ht1x2 away",
    "btts yes": "btts, btts yes, gg, bothteamstoscore, bothteamsscore",
    "btts no": "btts no, ng",
    "advance home": "advance, home advance",
    "advance away": "away advance",
}

# These come with a line, as in `p_over25` or `p_ah_-0.5`.
_LINED = {
    "ou over": "over, o, over goals, total over, ou over",
    "ou under": "under, u, under goals, total under, ou under",
    "ah home": "ah, ah home",
    "ah away": "ah away",
}
_CHANCE = "p, prob, probs, proba, probability, probabilities, chance, pct, percent, probpct, fair, fairodds"

_LINE = re.compile(r"([+-]?)(\d+)(?:[._,](\d+))?")
_WRAPPING = re.compile(
    r"^((fixture|match|game|event|teams|forecast|prediction|markets|data|meta)\.)+|\.name$|^.*\.(?=p_)", re.I
)
_UTC = re.compile(r"utc|gmt", re.I)


@lru_cache(maxsize=4096)
def meaning(header: str) -> str | None:
    """What a column with that header holds, if it is one of the usual headers."""
    if len(header) > NAME_LIMIT:
        return None
    spelt = _UTC.sub("", header).replace("%", " pct ").replace("−", "-")
    unwrapped = _WRAPPING.sub("", spelt)
    return _unlined().get(fold(spelt)) or _unlined().get(fold(unwrapped)) or _with_line(unwrapped)


def sides_as_outcomes(names: Collection[str]) -> dict[str, str]:
    """Maps `Home` and `Away` beside `Draw` to probabilities, when other columns name the teams."""
    bare = {fold(name): name for name in names if fold(name) in ("home", "draw", "away")}
    others = {meaning(name) for name in names if name not in bare.values()}
    if len(bare) < 3 or "1x2 home" in others or not others & {"match", "home"}:
        return {}
    return {bare["home"]: "p_home", bare["away"]: "p_away"}


def is_probability(meant: str) -> bool:
    return " " in meant


def has_probabilities(names: Iterable[str]) -> bool:
    return any(is_probability(meant) or meant in ("prob", "grid") for meant in filter(None, map(meaning, names)))


def says_utc(header: str) -> bool:
    return bool(_UTC.search(header))


def says_percent(header: str) -> bool:
    return bool(re.search("%|pct|percent", header, re.I))


def says_chance(header: str) -> bool:
    return bool(re.search("^p|[^a-z]p$|prob|chance|%|pct|percent", header, re.I))


def likeness(cells: Sequence[str], mapping: Mapping[str, str]) -> tuple[int, int]:
    """How much a row looks like the header. Three usual headers settle it; short of that, width counts."""
    theirs = {fold(header) for header in mapping}
    filled = [cell.strip() for cell in cells if cell.strip()]
    if all(map(_LINE.fullmatch, filled)):
        return 0, min(len(filled), 1)
    known = len({meaning(cell) or cell for cell in filled if meaning(cell) or fold(cell) in theirs})
    return (3, 0) if known >= 3 else (known, len(filled))


def trimmed(cells: Iterable[str]) -> list[str]:
    return [" ".join(cell.split()).lstrip("\ufeff") for cell in cells]


def _with_line(header: str) -> str | None:
    line = _LINE.search(header)
    if not line or not (found := _lined().get(fold(_LINE.sub(" ", header, count=1)))):
        return None
    sign, whole, fraction = line.groups()
    if fraction is None and len(whole) > 1 and whole.endswith("5"):
        whole, fraction = whole[0], whole[1:]
    size = float(f"{whole}.{fraction or 0}")
    kind, outcome = found.split()
    signed = -size if sign == "-" and kind == "ah" and size else size
    return f"{kind}{signed:g} {outcome}" if size <= HIGHEST_LINE else None


@cache
def _unlined() -> dict[str, str]:
    return dict(_spellings(_OUTCOMES, _CHANCE)) | dict(_spellings(_FIELDS))


@cache
def _lined() -> dict[str, str]:
    return dict(_spellings(_LINED, _CHANCE))


def _spellings(synonyms: Mapping[str, str], optional: str = "") -> Iterator[tuple[str, str]]:
    for meant, phrases in synonyms.items():
        for phrase in phrases.split(", "):
            for extra in {"", *optional.split(", ")}:
                for words in permutations(f"{phrase} {extra}".split()):
                    yield "".join(words), meant
