"""openfootball's JSON: a list of `matches`, or the older `rounds` that each hold some."""

import re
from functools import partial
from typing import Any

from ledger.readers import feeds
from ledger.readers.document import Document
from ledger.readers.feeds import Match, at, items_in, text
from ledger.readers.options import ReadOptions
from ledger.records import Results, Score, Status

_SEASON = re.compile(r"\b(\d{4})(?:[/-](?:\d\d)?(\d\d))?\b")
_OFFSET = re.compile(r"UTC|GMT|Z$|\d\s*[+-]\d")
_PERIODS = {"ft": "", "ht": "i", "et": "et", "p": "p"}
"""The keys of `score`, and the endings of `score1` and `score2` in older files."""

_STATUSES = {
    Status.FINISHED: "FINISHED PLAYED",
    Status.AWARDED: "AWARDED",
    Status.SCHEDULED: "SCHEDULED",
    Status.POSTPONED: "POSTPONED",
    Status.SUSPENDED: "SUSPENDED",
    Status.ABANDONED: "ABANDONED",
    Status.CANCELLED: "CANCELLED CANCELED ANNULLED",
}


def recognises(document: Document) -> bool:
    """Without the file's `name`, only its scores tell it from a user's own `team1` and `team2`."""
    matches = [match for match in _matches(document.json) if isinstance(match, dict)]
    named = isinstance(at(document.json, "name"), str)
    if not matches:
        return named and any(at(document.json, key) is not None for key in ("matches", "rounds"))
    if not any({"team1", "team2"} <= match.keys() for match in matches):
        return False
    scores = [match["score"] for match in matches if match.get("score") is not None]
    if scores:
        return any(map(_is_score, scores))
    return named and not any("home_goals" in match for match in matches)


def read(document: Document, options: ReadOptions) -> Results:
    convert = partial(_match, str(at(document.json, "name") or ""), bool(options.tz))
    return feeds.read(document, options, "openfootball", _matches(document.json), convert)


def _is_score(value: Any) -> bool:
    return value == {} or any(isinstance(part, list) for part in (value, *(at(value, key) for key in _PERIODS)))


def _matches(value: Any) -> list[Any]:
    if not isinstance(rounds := at(value, "rounds"), list):
        return items_in(value, "matches")
    return [
        {"round": at(each, "name"), **match} if isinstance(match, dict) else match
        for each in rounds
        for match in items_in(each, "matches")
    ]


def _match(title: str, zoned: bool, item: dict[str, Any]) -> Match:
    score, half_time, extra_time, shoot_out = (_score(item, period) for period in _PERIODS)
    implied = "finished" if score or extra_time or shoot_out else "scheduled"
    season, time = _SEASON.search(title), text(item, "time")
    time += f" {text(item, 'timezone')}" if time and _OFFSET.search(text(item, "timezone")) else ""
    return Match(
        competition=" ".join(_SEASON.sub("", title).split()),
        season="-".join(filter(None, season.groups())) if season else "",
        round="group" if item.get("group") else text(item, "round"),
        date=text(item, "date"),
        time=time if zoned or _OFFSET.search(time) else "",
        home=_team(item.get("team1")),
        away=_team(item.get("team2")),
        status=feeds.status(text(item, "status") or implied, _STATUSES),
        score=score,
        half_time=half_time,
        extra_time=extra_time,
        shoot_out=shoot_out,
    )


def _team(team: Any) -> str:
    return text(team, "name") if isinstance(team, dict) else text(team)


def _score(item: dict[str, Any], period: str) -> Score | None:
    if (score := item.get("score")) is None:
        return feeds.score([item.get(f"score{side}{_PERIODS[period]}") for side in (1, 2)])
    if isinstance(score, dict):
        return feeds.score(score.get(period))
    return feeds.score(score) if period == "ft" else None
