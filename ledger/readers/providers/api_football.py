"""API-Football, version 3: a reply from `fixtures`."""

from typing import Any

from ledger.errors import InputError
from ledger.readers import feeds
from ledger.readers.document import Document
from ledger.readers.feeds import Match, at, items_in, text
from ledger.readers.options import ReadOptions
from ledger.records import Results, Status

_NAME = "API-Football"
_STATUSES = {
    Status.FINISHED: "FT AET PEN",
    Status.AWARDED: "AWD WO",
    Status.SCHEDULED: "TBD NS",
    Status.IN_PLAY: "1H HT 2H ET BT P LIVE",
    Status.POSTPONED: "PST",
    Status.SUSPENDED: "SUSP INT",
    Status.ABANDONED: "ABD",
    Status.CANCELLED: "CANC",
}


def recognises(document: Document) -> bool:
    reply = document.json
    if isinstance(reply, dict) and {"errors", "response"} <= reply.keys():
        return True
    return any(at(item, "fixture", "status", "short") for item in items_in(reply, "response")[:1])


def read(document: Document, options: ReadOptions) -> Results:
    if errors := at(document.json, "errors"):
        messages = errors.values() if isinstance(errors, dict) else errors if isinstance(errors, list) else [errors]
        raise feeds.provider_error(document, _NAME, " ".join(map(str, messages)))
    if at(document.json, "get") not in (None, "fixtures", "fixtures/headtohead"):
        raise InputError(document.origin, f"this reply from {_NAME} has no matches. Ask for /fixtures.")
    return feeds.read(document, options, _NAME, items_in(document.json, "response"), _match)


def _match(item: dict[str, Any]) -> Match:
    written, date = text(item, "fixture", "status", "short").upper(), text(item, "fixture", "date")
    match = Match(
        competition=feeds.competition(text(item, "league", "country"), text(item, "league", "name")),
        season=text(item, "league", "season"),
        round=text(item, "league", "round"),
        date=date.partition("T")[0] if written == "TBD" else date,
        home=text(item, "teams", "home", "name"),
        away=text(item, "teams", "away", "name"),
        status=feeds.status(written, _STATUSES),
    )
    if match.status is Status.AWARDED:
        return match._replace(score=feeds.score(item.get("goals")) or feeds.score(at(item, "score", "fulltime")))
    return _played(match, item, written) if match.status is Status.FINISHED else match


def _played(match: Match, item: dict[str, Any], written: str) -> Match:
    """`goals` includes extra time. A `fulltime` equal to it despite goals in extra time includes them too."""
    goals = feeds.score(item.get("goals"))
    half, full, extra, penalties = (
        feeds.score(at(item, "score", period)) for period in ("halftime", "fulltime", "extratime", "penalty")
    )
    if written == "FT" and not extra and not penalties:
        return match._replace(score=full or goals, half_time=half)
    if full and full == goals and (extra not in (None, (0, 0), goals) or (written == "AET" and extra != (0, 0))):
        return match._replace(status=Status.LOOKS_AWARDED, score=full)
    after = goals if extra or goals != full else None
    return match._replace(score=full, half_time=half, extra_time=after, shoot_out=penalties)
