"""Dates and times as people and programs write them."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from ledger import times
from ledger.errors import LedgerError
from ledger.readers.fields import quoted

_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:n]: number for number, name in enumerate(_MONTHS.split(), 1) for n in range(3, 10)}
_YEARS = range(1850, 2200)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_SPREADSHEET_DAYS = (20_000, 80_000)

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*|\d{8}T\d{4}[\d:.+Z-]*")
_NUMBER = re.compile(r"\d{5,19}([.,]\d*)?")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b\.?,?", re.I)
_YEAR_LAST = re.compile(r"(?:[a-z]+\.?,? +)?(\d\d?)[/. -]+(\d\d?)[/. -]+(?:\d{4}|\d\d)\b", re.I)
_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?=\s*[ap]\.?m))"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<utc>z|utc|gmt)?\s*(?P<offset>[+-]\d\d?(?::?\d\d)?)?"
)
_TIME = re.compile(_CLOCK, re.I)
_DATE_AND_TIME = re.compile(rf"(?P<date>.+?)(?:,?\s+(?:at\s+|-\s+)?|(?<=\d)t){_CLOCK}", re.I)


def parse(text: str, dayfirst: bool) -> date | datetime:
    """A bare date, or a time that has a zone if the text gives one."""
    try:
        found = datetime.fromisoformat(text) if _ISO.fullmatch(text) else _written(text, dayfirst)
        if found.year in _YEARS:
            return found
    except (ValueError, OverflowError):
        pass
    order = f" with the {'day' if dayfirst else 'month'} first" if _YEAR_LAST.match(text) else ""
    raise LedgerError(
        f"{quoted(text)} is not a date{order}. Write it as 2025-08-16, 2025-08-16 15:00 or 2025-08-16T15:00+01:00."
    )


def parse_time(text: str) -> time:
    """A time of day: `15:00`, `3 pm`, `1500`, or a spreadsheet's fraction of a day."""
    try:
        if re.fullmatch(r"0[.,]\d+", text) and not re.fullmatch(r"0\.[0-4][05]", text):
            return _from_serial(float(text.replace(",", "."))).time()
        if found := _TIME.fullmatch(re.sub(r"^(\d\d?)(\d\d)$", r"\1:\2", text)):
            return _clock(found)
    except ValueError:
        pass
    raise LedgerError(f"{quoted(text)} is not a time of day. Write it as 15:00, or leave it empty.")


def leading_pair(text: str) -> tuple[int, int] | None:
    """The first two numbers of a date such as 03/10/2021, which do not say which is the day."""
    found = _YEAR_LAST.match(text)
    return (int(found[1]), int(found[2])) if found and text[:3].lower() not in _MONTH else None


def _written(text: str, dayfirst: bool) -> date | datetime:
    if len(text) > 60:
        raise ValueError(text)
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    plain = " ".join(_WEEKDAY.sub(" ", text).split())
    if found := _DATE_AND_TIME.fullmatch(plain):
        return datetime.combine(_date(found["date"], dayfirst), _clock(found))
    return _date(plain, dayfirst)


def _from_number(text: str) -> date | datetime:
    if len(text) == 8 and text.isdigit():
        return date.fromisoformat(text)
    number = float(text.replace(",", "."))
    if _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
        return _from_serial(number).date() if number.is_integer() else _from_serial(number)
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number / per_second < 5 * 10**9:
            return times.to_datetime(int(number // per_second))
    raise ValueError(text)


def _from_serial(days: float) -> datetime:
    """To the minute, since a spreadsheet's text holds too few decimals for seconds."""
    return _SPREADSHEET_EPOCH + timedelta(minutes=round(days * 24 * 60))


def _date(text: str, dayfirst: bool) -> date:
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", text.lower())
    first, second, third = re.findall(r"\d+|[^\d\s/.,'-]+", plain)
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif first in _MONTH or not (dayfirst or second in _MONTH):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    century = 0 if len(year) != 2 else 1900 if int(year) >= 70 else 2000
    return date(century + int(year), _MONTH.get(month) or int(month), int(day))


def _clock(found: re.Match[str]) -> time:
    hour = int(found["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(found[0])
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    return time(hour, int(found["minute"] or 0), int(found["second"] or 0), tzinfo=_zone(found))


def _zone(found: re.Match[str]) -> tzinfo | None:
    if not found["offset"]:
        return UTC if found["utc"] else None
    digits = found["offset"][1:].replace(":", "")
    hours, minutes = (digits, "0") if len(digits) <= 2 else (digits[:-2], digits[-2:])
    if int(hours) > 14:
        raise ValueError(found[0])
    offset = timedelta(hours=int(hours), minutes=int(minutes))
    return timezone(-offset if found["offset"][0] == "-" else offset)
