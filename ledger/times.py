"""Instants are whole seconds since 1970 in UTC, and days are counted from 1970-01-01."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ledger.errors import LedgerError

HOUR = 3600
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def zone(name: str | None) -> tzinfo:
    """The IANA zone of that name, or UTC for none."""
    try:
        return ZoneInfo(name) if name else UTC
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise LedgerError(f"{name!r} is not a time zone. Use a name such as Europe/London or UTC.") from None


@lru_cache(maxsize=4096)
def to_datetime(instant: int) -> datetime:
    return _EPOCH + timedelta(seconds=instant)


def to_instant(moment: datetime | str) -> int:
    """The instant of an aware datetime, or of ISO 8601 text with an offset."""
    try:
        parsed = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        instant = (parsed - _EPOCH) // timedelta(seconds=1)
        to_datetime(instant)  # Its offset may take it past the years that can be written.
        return instant
    except (ValueError, TypeError, OverflowError):
        raise LedgerError(f"{moment!r} is not a time with an offset, such as 2025-08-16T14:00:00Z.") from None


def iso(instant: int) -> str:
    return to_datetime(instant).strftime("%Y-%m-%dT%H:%M:%SZ")


@lru_cache(maxsize=4096)
def to_date(day: int) -> date:
    return _EPOCH.date() + timedelta(days=day)


def to_day(when: date | str) -> int:
    """The number of a date, or of text such as 2025-08-16."""
    try:
        return (date.fromisoformat(when) if isinstance(when, str) else when).toordinal() - _EPOCH.toordinal()
    except ValueError:
        raise LedgerError(f"{when!r} is not a date. Write it as 2025-08-16.") from None


def day_of(instant: int, where: tzinfo) -> int:
    return to_day(to_datetime(instant).astimezone(where))


def start_of(day: int, where: tzinfo) -> int:
    return to_instant(datetime.combine(to_date(day), time(), where))
