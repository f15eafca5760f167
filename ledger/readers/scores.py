"""Scores as written, and the checks that every source's results must pass."""

import re
from collections.abc import Sequence

import numpy as np

from ledger.errors import InputError, LedgerError
from ledger.readers.coded import Coded, combine
from ledger.readers.fields import Fields, quoted
from ledger.readers.listings import identify
from ledger.readers.options import ReadOptions
from ledger.readers.table import NOT_GIVEN
from ledger.records import Price, Result, Results, Score

_GOALS = re.compile(r"(\d{1,3})(?:[.,]0+)?")
_SCORE = re.compile(r"(\d{1,3})\s*[-–—:]\s*(\d{1,3})")
_NO_SCORE = {*NOT_GIVEN, "v", "vs"}


class NoMatchesError(InputError):
    """A sound header with nothing under it, which is how a provider's file looks out of season."""


def read_scores(fields: Fields, period: str = "") -> Coded[Score | None]:
    """The scores of a period such as `ht_`, from a column for each side or from one for both."""
    if f"{period}home_goals" not in fields:
        return fields.parse(fields.text(f"{period}score"), parse_score, None)
    sides = combine(fields.text(f"{period}home_goals"), fields.text(f"{period}away_goals"))
    return fields.parse(sides, parse_goals, None)


def parse_score(text: str) -> Score | None:
    if text.lower() in _NO_SCORE:
        return None
    if not (found := _SCORE.fullmatch(text)):
        raise LedgerError(f"{quoted(text)} is not a score. Write the score after 90 minutes, as in 2-1.")
    return int(found[1]), int(found[2])


def require_rows(fields: Fields) -> None:
    """Stops at a fault in the columns, or at a header with nothing under it."""
    if not len(fields) and not fields.problems:
        why = "it has a header but no matches. Give a row for each match, or download the file again."
        raise NoMatchesError(fields.origin, why)
    fields.check_columns()


def require_no_extra_time(origin: str, provider: str, options: ReadOptions, otherwise: str = "") -> None:
    """Refuses a provider's scores that may hide extra time, unless the user vouches for them."""
    if not options.no_extra_time:
        raise InputError(
            origin,
            f"scores from {provider} include extra time and do not say when, but markets settle after 90 minutes. "
            f"Use another source, or keep only matches without extra time and give --no-extra-time.{otherwise}",
        )


def gather(fields: Fields, sha256: str, results: list[Result], prices: Sequence[Price] = ()) -> Results:
    """Checks a result for each row of `fields`, and keeps each match once."""
    matches = identify(fields, Coded([result.listing for result in results], np.arange(len(results)))).tolist()
    seen: dict[int, tuple[int, Result]] = {}
    for row in np.flatnonzero(fields.sound()).tolist():
        result = results[row]
        if fault := _impossible(result):
            fields.refuse_row(row, f"{fault}. Correct the scores.")
        first, earlier = seen.setdefault(matches[row], (row, result))
        if first != row and _facts(earlier) != _facts(result):
            fields.refuse_repeat(row, first, "match")
    fields.check()
    lines = fields.lines.tolist()
    kept = [result for _, result in seen.values()]
    if len(kept) < len(lines):
        prices = _once(prices, kept)
    return Results(fields.reading(), sha256, kept, [lines[row] for row, _ in seen.values()], list(prices))


def parse_goals(cells: tuple[str, ...]) -> Score | None:
    given = [cell for cell in cells if cell.lower() not in NOT_GIVEN]
    if len(given) == 1:
        raise LedgerError("only one side has a number of goals. Give both, or neither.")
    return (_goals(given[0]), _goals(given[1])) if given else None


def _goals(text: str) -> int:
    if not (found := _GOALS.fullmatch(text)):
        raise LedgerError(f"{quoted(text)} is not a number of goals. Give a whole number, or leave it empty.")
    return int(found[1])


def _impossible(result: Result) -> str | None:
    if _exceeds(result.half_time, result.score):
        return "a side has more goals at half-time than at full time"
    if _exceeds(result.score, result.extra_time):
        return "a side has fewer goals after extra time, whose score includes the first 90 minutes"
    if result.shoot_out and result.shoot_out[0] == result.shoot_out[1]:
        return "the shoot-out is level"
    return None


def _exceeds(earlier: Score | None, later: Score | None) -> bool:
    return bool(earlier and later and (earlier[0] > later[0] or earlier[1] > later[1]))


def _facts(result: Result) -> tuple[object, ...]:
    """All but the spelling of the names."""
    return result.listing._replace(competition="", home="", away=""), *result[1:]


def _once(prices: Sequence[Price], results: list[Result]) -> list[Price]:
    listings = {result.listing for result in results}
    first = {price[:4]: price for price in reversed(prices) if price.listing in listings}
    return list(reversed(first.values()))
