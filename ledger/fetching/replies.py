"""What a reply says about the exchange itself: when to ask again, what went wrong, and whether more follows."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from ledger.web import Reply

MINUTE = 60
_DAY = 24 * 3600
_PASSING = (408, 429, 499, 500, 502, 503, 504)
"""499 is API-Football's own timeout."""

_LEFT_THIS_MINUTE = ("X-RequestsAvailable", "X-Requests-Available-Minute", "X-RateLimit-Remaining")
_LEFT_TODAY = "x-ratelimit-requests-remaining"


def may_pass(reply: Reply) -> bool:
    """Whether the reply is a failure that another try may not meet."""
    return reply.status in _PASSING or _too_fast(reply)


def pause(reply: Reply) -> float:
    """The seconds that the server wants before the next request."""
    if _number(reply, _LEFT_TODAY) == 0:
        return _DAY
    if reply.status != 200 and (asked := _retry_after(reply)) is not None:
        return asked
    if _too_fast(reply) or any(_number(reply, name) == 0 for name in _LEFT_THIS_MINUTE):
        reset = _number(reply, "X-RequestCounter-Reset")
        return MINUTE if reset is None else reset + 1
    return 0


def complaint(reply: Reply) -> str:
    """The server's own words in a JSON error, if any."""
    said = _envelope(reply)
    words = said.get("message") or said.get("errors") or ""
    return " ".join(map(str, words.values() if isinstance(words, dict) else [words]))[:300]


def pages(reply: Reply) -> range:
    """The pages that follow one from API-Football."""
    match _envelope(reply):
        case {"paging": {"current": int(current), "total": int(total)}, "response": _}:
            return range(current + 1, total + 1)
    return range(0)


def _too_fast(reply: Reply) -> bool:
    """API-Football says so with status 200."""
    errors = _envelope(reply).get("errors")
    return reply.status == 429 or (isinstance(errors, dict) and "rateLimit" in errors)


def _envelope(reply: Reply) -> dict[str, Any]:
    if reply.status != 200 or b'"errors"' in reply.body[:4096]:
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(reply.body), dict):
                return value
    return {}


def _number(reply: Reply, header: str) -> int | None:
    text = reply.headers.get(header, "")
    return int(text) if re.fullmatch("[0-9]{1,12}", text) else None


def _retry_after(reply: Reply) -> float | None:
    """It is a number of seconds or a date, which is best compared with the server's own clock."""
    if (until := _date(reply, "Retry-After")) is None:
        return _number(reply, "Retry-After")
    return max(0, (until - (_date(reply, "Date") or datetime.now(UTC))).total_seconds())


def _date(reply: Reply, header: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(reply.headers.get(header, ""))
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)
