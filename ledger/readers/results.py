"""The plain results layout."""

from collections.abc import Iterator
from typing import Any

from ledger.errors import LedgerError
from ledger.readers import headers
from ledger.readers.coded import Coded
from ledger.readers.fields import Fields, quoted
from ledger.readers.kickoffs import Calendar
from ledger.readers.listings import LISTING_COLUMNS, read_listings, require_listing
from ledger.readers.options import ReadOptions
from ledger.readers.scores import gather, read_scores, require_rows
from ledger.readers.table import NOT_GIVEN, Table
from ledger.records import Listing, Result, Results, Score, Status
from ledger.text import fold

HOLDS_FORECASTS = "it holds forecasts and no scores. Record it with log, backtest or history."

_PERIODS = ("", "ht_", "et_", "pen_")
_SCORES = {period + name for period in _PERIODS for name in ("home_goals", "away_goals", "score")}
_COLUMNS = LISTING_COLUMNS | _SCORES | {"season", "status", "winner"}

_EXTRA_TIME = "aet et afterextratime extratime pen pens ap penalties afterpenalties ftpen"
_STATUSES = {
    Status.FINISHED: f"ft fulltime played final complete completed ended result matchfinished {_EXTRA_TIME}",
    Status.AWARDED: "awd wo walkover forfeit forfeited",
    Status.SCHEDULED: "ns notstarted timed tbd tbc fixture upcoming unplayed notplayed",
    Status.IN_PLAY: "live inprogress playing paused ht halftime 1h 2h",
    Status.POSTPONED: "pst pp ppd postp",
    Status.SUSPENDED: "susp int interrupted",
    Status.ABANDONED: "abd aban aa",
    Status.CANCELLED: "canc canceled cc",
}
_STATUS = {word: status for status, words in _STATUSES.items() for word in (fold(status), *words.split())}
_SIDES = {"home": "home", "h": "home", "hometeam": "home", "away": "away", "a": "away", "awayteam": "away"}
_NO_WINNER = {*NOT_GIVEN, "draw", "d", "x", "tie"}


def results_in(table: Table, sha256: str, options: ReadOptions, layout: str = "plain results") -> Results:
    fields = Fields.recognise(table, _COLUMNS.__contains__, options.mapping)
    _refuse_forecasts(fields)
    require_listing(fields)
    _require_scores(fields)
    require_rows(fields)
    fields.notes.append(layout)
    listings = read_listings(fields, options, Calendar(fields, options))
    options.report("Checking", 1, 2)
    results = gather(fields, sha256, list(_results(fields, listings)))
    options.report("Checking", 2, 2)
    return results


def _refuse_forecasts(fields: Fields) -> None:
    if headers.has_probabilities(fields.headers) and not _SCORES & fields.columns.keys():
        fields.refuse_file(f"{HOLDS_FORECASTS} If a column does hold scores, name it as in --map THEIRS=home_goals.")
        raise fields.refusal()


def _require_scores(fields: Fields) -> None:
    for period in _PERIODS:
        sides = [f"{period}home_goals", f"{period}away_goals"]
        missing = [side for side in sides if side not in fields]
        if not missing:
            fields.ignore([f"{period}score"])
        elif len(missing) == 1:
            fields.lacks(missing[0], missing[0])
    # In a file with no score columns, any other column might be a score under an unknown header.
    if not any(meant in fields for meant in ("home_goals", "away_goals", "score", "status")):
        if fields.ignored:
            fields.lacks("the score", "home_goals", ". For a schedule, add empty home_goals and away_goals")
        fields.notes.append("no scores, so a schedule")


def _results(fields: Fields, listings: Coded[Listing]) -> Iterator[Result]:
    columns: list[Coded[Any]] = [listings, fields.text("status"), fields.text("winner")]
    columns += [read_scores(fields, period) for period in _PERIODS]
    sound = fields.sound().tolist()
    for row, cells in enumerate(zip(*(column.rows() for column in columns), strict=True)):
        try:
            yield _result(*cells)
        except LedgerError as error:
            if sound[row]:
                fields.refuse_row(row, str(error))
            yield Result(cells[0], Status.SCHEDULED)


def _result(
    listing: Listing,
    written: str,
    winner: str,
    score: Score | None,
    half_time: Score | None,
    extra_time: Score | None,
    shoot_out: Score | None,
) -> Result:
    status = _status(written, score)
    if status is Status.AWARDED:
        return Result(listing, status, score, winner=_side(winner, listing))
    if status is not Status.FINISHED:
        return Result(listing, status)
    if score is None:
        raise LedgerError(f"the status is {quoted(written)} but there is no score. Give it, or clear the status.")
    if written and not extra_time and fold(written) in _EXTRA_TIME.split():
        raise LedgerError(
            f"the status is {quoted(written)}, so the score may include extra time. Give the score after 90 "
            "minutes, with the score after extra time in et_home_goals and et_away_goals, or mark it FT."
        )
    return Result(listing, status, score, half_time, extra_time, shoot_out, _winner(winner, listing, shoot_out))


def _status(written: str, score: Score | None) -> Status:
    if written.lower() in NOT_GIVEN:
        return Status.FINISHED if score else Status.SCHEDULED
    if fold(written) not in _STATUS:
        raise LedgerError(f"{quoted(written)} is not a status. Use one of {', '.join(_STATUSES)}.")
    return _STATUS[fold(written)]


def _winner(written: str, listing: Listing, shoot_out: Score | None) -> str | None:
    """Only a shoot-out implies who went through: any other score may be one leg of a tie."""
    side = _side(written, listing)
    if not shoot_out or shoot_out[0] == shoot_out[1]:
        return side
    won = "home" if shoot_out[0] > shoot_out[1] else "away"
    if side not in (None, won):
        raise LedgerError(f"the winner, {quoted(written)}, lost the shoot-out. Correct one of them.")
    return won


def _side(written: str, listing: Listing) -> str | None:
    if not written:
        return None
    sides = _SIDES | {fold(listing.home): "home", fold(listing.away): "away"}
    if fold(written) not in sides and written.lower() not in _NO_WINNER:
        raise LedgerError(f"the winner, {quoted(written)}, is neither team. Write home, away or the team's name.")
    return sides.get(fold(written))
