"""football-data.org, version 4: a reply from any of its `matches` resources."""

import re
from typing import Any

from ledger.readers import feeds
from ledger.readers.document import Document
from ledger.readers.feeds import Match, at, items_in, text
from ledger.readers.options import ReadOptions
from ledger.records import Results, Score, Status

_NAME = "football-data.org"
_STATUSES = {
    Status.FINISHED: "FINISHED",
    Status.AWARDED: "AWARDED",
    Status.SCHEDULED: "SCHEDULED TIMED",
    Status.IN_PLAY: "IN_PLAY LIVE PAUSED EXTRA_TIME PENALTY_SHOOTOUT",
    Status.POSTPONED: "POSTPONED",
    Status.SUSPENDED: "SUSPENDED",
    Status.CANCELLED: "CANCELLED CANCELED",
}


def recognises(document: Document) -> bool:
    reply = document.json
    if _is_error(reply) or (at(reply, "resultSet") is not None and at(reply, "matches") is not None):
        return True
    return any(at(match, "utcDate") and at(match, "score", "fullTime") for match in _matches(reply)[:1])


def read(document: Document, options: ReadOptions) -> Results:
    if _is_error(document.json):
        raise feeds.provider_error(document, _NAME, str(document.json["message"]))
    return feeds.read(document, options, _NAME, _matches(document.json), _match)


def _is_error(reply: Any) -> bool:
    return bool(at(reply, "message") and (at(reply, "errorCode") or at(reply, "error")))


def _matches(reply: Any) -> list[Any]:
    return [reply] if at(reply, "utcDate") else items_in(reply, "matches")


def _match(item: dict[str, Any]) -> Match:
    match = Match(
        competition=feeds.competition(text(item, "area", "name"), text(item, "competition", "name")),
        season=_season(text(item, "season", "startDate"), text(item, "season", "endDate")),
        round="group" if item.get("group") else text(item, "stage").replace("_", " "),
        date=_date(text(item, "utcDate"), text(item, "status").upper()),
        home=text(item, "homeTeam", "name"),
        away=text(item, "awayTeam", "name"),
        status=feeds.status(text(item, "status"), _STATUSES),
    )
    if match.status is Status.AWARDED:
        return match._replace(score=feeds.score(at(item, "score", "fullTime")))
    return _played(match, item.get("score")) if match.status is Status.FINISHED else match


def _season(start: str, end: str) -> str:
    years = list(dict.fromkeys(re.findall(r"\d{4}", f"{start} {end}")))
    return "-".join([*years[:1], *(year[2:] for year in years[1:])])


def _date(written: str, status: str) -> str:
    """A match has only a rough date until it is TIMED, and keeps its midnight if it is then called off."""
    rough = status == "SCHEDULED" or (status in ("POSTPONED", "CANCELLED") and "T00:00:00" in written)
    return written.partition("T")[0] if rough else written


def _played(match: Match, scores: Any) -> Match:
    """`fullTime` adds up every period, and `extraTime` and `penalties` count only their own goals."""
    full, half, regular, extra, penalties = (
        feeds.score(at(scores, period)) for period in ("fullTime", "halfTime", "regularTime", "extraTime", "penalties")
    )
    duration = text(scores, "duration")
    if duration in ("", "REGULAR") and not any((*(extra or ()), *(penalties or ()))):
        return match._replace(score=full, half_time=half)
    if duration == "EXTRA_TIME":
        regular = regular or _less(full, extra)
    after = (regular[0] + extra[0], regular[1] + extra[1]) if regular and extra else None
    shoot_outs = (s for s in (penalties, _less(full, after or regular)) if s and s[0] != s[1])
    shoot_out = next(shoot_outs, None) if duration == "PENALTY_SHOOTOUT" else None
    return match._replace(score=regular, half_time=half, extra_time=after, shoot_out=shoot_out)


def _less(total: Score | None, part: Score | None) -> Score | None:
    rest = (total[0] - part[0], total[1] - part[1]) if total and part else None
    return rest if rest and min(rest) >= 0 else None
