"""What the providers of JSON share: each turns an object into a `Match`, and the rest is done here."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ledger.columns import ints
from ledger.errors import InputError, LedgerError, Problem
from ledger.readers import knockouts
from ledger.readers.document import Document
from ledger.readers.fields import Fields, quoted
from ledger.readers.kickoffs import Calendar
from ledger.readers.listings import read_listings
from ledger.readers.options import ReadOptions
from ledger.readers.scores import gather, parse_goals
from ledger.readers.table import Column, Table, cell_text
from ledger.records import Listing, Reading, Result, Results, Score, Status
from ledger.text import printable

_LISTED = ("competition", "season", "date", "time", "home", "away")
_PLACEHOLDER = re.compile(
    r"|[WL]\d{1,3}|[1-4][A-L](/[A-L])*|[A-L][1-4](/[A-L][1-4]?)*|TB[ACD]|N\.N\.|\?+"
    r"|(?i:(winners?|losers?|runners?.up|(1st|2nd|3rd|third)( place)?) (of |in )?"
    r"(group|match|play|semi|quarter|[qs]f).*"
    r"|.*\b(path \w|play.?off( \w)?|group \w) (winner|runner.up))"
)
_REGIONS = ("", "World", "Europe", "Africa", "Asia", "Oceania", "South America", "N/C America")


class Match(NamedTuple):
    """One match in a provider's words. The scores are as in `Result`."""

    competition: str
    season: str
    round: str
    date: str
    home: str
    away: str
    status: Status
    score: Score | None = None
    half_time: Score | None = None
    extra_time: Score | None = None
    shoot_out: Score | None = None
    time: str = ""


def read(
    document: Document, options: ReadOptions, provider: str, items: Sequence[Any], convert: Callable[[Any], Match]
) -> Results:
    """The results among `items`. Their lines are their places in the file, counted from 1."""
    if not items:
        return Results(Reading(document.origin, (provider, "it lists no matches")), document.sha256, [], [])
    matches, notes = _usable(_converted(document.origin, items, convert))
    fields = _fields(document.origin, matches, (f"{provider}, with matches counted from 1", *notes))
    listings = read_listings(fields, options, Calendar(fields, options, lenient=True)).rows()
    kept = list(matches.values())
    results = list(map(_result, listings, kept))
    results = knockouts.decided(results, [match.round for match in kept], [match.competition for match in kept])
    gathered = gather(fields, document.sha256, results)
    return replace(gathered, reading=Reading(document.origin, tuple(dict.fromkeys(fields.notes))))


def at(value: Any, *path: str) -> Any:
    """What lies at a path of keys, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: Any, *path: str) -> str:
    found = at(value, *path)
    if isinstance(found, dict | list):
        raise LedgerError(f"{'.'.join(path) or 'a name'} is not text. Fetch the file again.")
    return cell_text(found).strip()


def items_in(value: Any, key: str) -> list[Any]:
    """The list under a key, or the list itself where it was saved without its wrapper."""
    found = value if isinstance(value, list) else at(value, key)
    return found if isinstance(found, list) else []


def score(value: Any) -> Score | None:
    """A score written as `[2, 1]` or as `{"home": 2, "away": 1}`."""
    if value in (None, [], {}):
        return None
    sides = [value["home"], value["away"]] if isinstance(value, dict) and {"home", "away"} <= value.keys() else value
    if not isinstance(sides, list) or len(sides) != 2:
        raise LedgerError(f"{quoted(str(value))} is not a score. Fetch the file again.")
    return parse_goals(tuple(map(cell_text, sides)))


def status(written: str, known: Mapping[Status, str]) -> Status:
    for meant, words in known.items():
        if written.upper() in words.split():
            return meant
    raise LedgerError(f"{quoted(written)} is not a status. Use one of {', '.join(' '.join(known.values()).split())}.")


def competition(country: str, name: str) -> str:
    """A name that tells one country's Serie A from another's."""
    return name if country in _REGIONS else f"{country} {name}"


def provider_error(document: Document, provider: str, message: str) -> InputError:
    why = f"{provider} sent an error and no matches: {printable(message[:500])!r}. Mend that, and fetch it again."
    return InputError(document.origin, why)


def _converted(origin: str, items: Sequence[Any], convert: Callable[[Any], Match]) -> dict[int, Match]:
    matches, problems = {}, []
    for number, item in enumerate(items, 1):
        try:
            if not isinstance(item, dict):
                raise LedgerError("it is not an object. Fetch the file again.")
            matches[number] = convert(item)
        except LedgerError as error:
            problems.append(Problem(0, f"match {number}: {error}"))
    if problems:
        raise InputError(origin, problems)
    return matches


def _usable(matches: dict[int, Match]) -> tuple[dict[int, Match], list[str]]:
    """Without the matches that say nothing certain, and notes that count them."""
    played = {_pairing(match) for match in matches.values() if match.score and match.status is Status.FINISHED}
    reasons: dict[str, Callable[[Match], bool]] = {
        "their teams are not yet known": _lacks_teams,
        "they have no date yet": lambda match: not match.date and not match.score,
        "they have no score after 90 minutes": lambda match: match.status is Status.FINISHED and not match.score,
        "they are also listed as played": lambda match: not match.score and _pairing(match) in played,
    }
    notes = []
    for why, applies in reasons.items():
        kept = {number: match for number, match in matches.items() if not applies(match)}
        if len(kept) < len(matches):
            notes.append(f"matches left out, as {why}: {len(matches) - len(kept):,}")
        matches = kept
    if held := sum(match.status is Status.LOOKS_AWARDED for match in matches.values()):
        notes.append(f"scores held for a second source or a ruling, as they may include extra time: {held:,}")
    return matches, notes


def _lacks_teams(match: Match) -> bool:
    """A side that has played is real, even if it is called B36 or W1."""
    names = (match.home, match.away)
    return not all(names) or (not match.score and any(map(_PLACEHOLDER.fullmatch, names)))


def _pairing(match: Match) -> tuple[str, ...]:
    return match.competition, match.home, match.away, match.date[:10]


def _fields(origin: str, matches: dict[int, Match], notes: tuple[str, ...]) -> Fields:
    columns = {name: Column.of(name, (getattr(match, name) for match in matches.values())) for name in _LISTED}
    return Fields(Table(origin, list(columns.values()), ints(matches), notes), columns)


def _result(listing: Listing, match: Match) -> Result:
    if match.status is Status.FINISHED:
        return Result(listing, match.status, match.score, match.half_time, match.extra_time, match.shoot_out)
    return Result(
        listing, match.status, match.score if match.status in (Status.AWARDED, Status.LOOKS_AWARDED) else None
    )
