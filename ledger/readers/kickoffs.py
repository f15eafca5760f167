"""A file's dates placed in time, with one date order and one zone for the whole file."""

from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from ledger import times
from ledger.columns import MISSING
from ledger.errors import LedgerError
from ledger.readers import dates, headers
from ledger.readers.coded import Coded, combine
from ledger.readers.fields import Fields, quoted, two_columns
from ledger.readers.options import ReadOptions
from ledger.readers.table import NOT_GIVEN

KICKOFF_COLUMNS = ("date", "kickoff", "time")

_UNSET = {*NOT_GIVEN, "tbc", "tbd", "tba"}
_MIDNIGHT = time()


class When(NamedTuple):
    """An instant twice over, or the start and end of a bare date; and its day."""

    start: int
    end: int
    day: int


NEVER = When(MISSING, MISSING, MISSING)


class Calendar:
    """Reads the dated columns of one file.

    A `lenient` one takes the earlier instant for a local time that a clock change skips or repeats.
    """

    def __init__(
        self, fields: Fields, options: ReadOptions, also: Iterable[str] = (), *, lenient: bool = False
    ) -> None:
        self._fields, self._lenient = fields, lenient
        self._zone_name = options.tz or options.ledger_tz
        self._zone, self._ledger_zone = times.zone(self._zone_name), times.zone(options.ledger_tz)
        self._dayfirst = self._order([m for m in (*KICKOFF_COLUMNS, *also) if m in fields], options.dayfirst)
        self._seen: set[str] = set()

    def kickoffs(self) -> Coded[When]:
        """Each row's kickoff, from one column or from a date and a time."""
        fields = self._fields
        day, *clock = [meant for meant in KICKOFF_COLUMNS if meant in fields]
        if not clock:
            return self.column(day, required=True)
        if len(clock) > 1 or any(map(self._is_date, fields.text(clock[0]).values[:5])):
            first, second = (fields.columns[meant] for meant in (day, *clock)[-2:])
            fields.refuse_file(two_columns(first, second, "the kickoff"))
            return Coded.constant(NEVER, len(fields))
        clocks = fields.parse(fields.text(clock[0]), _time_of_day, None)
        joined = fields.parse(combine(self._moments(day, True), clocks), lambda pair: _join(*pair), None)
        return self._placed(joined, day, *clock)

    def column(self, meant: str, *, required: bool = False) -> Coded[When]:
        """The times in a column, with `NEVER` for an empty cell."""
        if meant not in self._fields:
            return Coded.constant(NEVER, len(self._fields))
        return self._placed(self._moments(meant, required), meant)

    def _moments(self, meant: str, required: bool) -> Coded[date | None]:
        def read(text: str) -> date | None:
            if text.lower() not in NOT_GIVEN:
                return dates.parse(text, self._dayfirst)
            if required:
                raise LedgerError(f"{self._fields.columns[meant].header} is empty. Give the date.")
            return None

        moments = self._fields.parse(self._fields.text(meant), read, None)
        if all(_is_midnight(moment) for moment in moments.values if moment):
            # This is how DataFrames and spreadsheets hold bare dates.
            return moments.map(lambda moment: moment and _date_of(moment))
        return moments

    def _placed(self, moments: Coded[date | None], *meanings: str) -> Coded[When]:
        utc = any(headers.says_utc(self._fields.columns[meant].header) for meant in meanings)
        placed = self._fields.parse(moments, lambda m: self._place(m, utc) if m else NEVER, NEVER)
        self._fields.notes += sorted(self._seen)
        return placed

    def _place(self, moment: date, utc: bool) -> When:
        if not isinstance(moment, datetime):
            self._seen.add(f"bare dates are days in {self._zone_name or 'UTC'}")
            day = times.to_day(moment)
            return When(times.start_of(day, self._zone), times.start_of(day + 1, self._zone), day)
        if moment.tzinfo:
            self._seen.add("times carry their own offset")
        elif utc:
            self._seen.add("times in UTC, as their header says")
            moment = moment.replace(tzinfo=UTC)
        else:
            moment = self._local(moment)
        instant = int(moment.timestamp() // 1)
        return When(instant, instant, times.to_day(moment.astimezone(self._ledger_zone)))

    def _local(self, moment: datetime) -> datetime:
        if not self._zone_name:
            raise LedgerError(f"{moment:%Y-%m-%d %H:%M} has no zone. Name it, as in --tz Europe/London or --tz UTC.")
        self._seen.add(f"times in {self._zone_name}")
        one, other = (moment.replace(tzinfo=self._zone, fold=fold).astimezone(UTC) for fold in (0, 1))
        if one != other and not self._lenient:
            raise LedgerError(
                f"{moment:%Y-%m-%d %H:%M} {'happens twice' if one < other else 'never happens'} in "
                f"{self._zone_name}, because the clocks change. Write the time with its offset from UTC."
            )
        return min(one, other)

    def _order(self, meanings: list[str], dayfirst: bool | None) -> bool:
        """Whether the day comes first, from the option or else from any date that can be read only one way."""
        fields = self._fields
        texts = (text for meant in meanings for text in fields.text(meant).values)
        pairs = {text: pair for text in texts if (pair := dates.leading_pair(text))}
        if not pairs:
            return True
        if dayfirst is None:
            dayfirst = self._infer_order(pairs, lambda text: self._first_line(meanings, text))
        fields.notes.append("day first" if dayfirst else "month first")
        return dayfirst

    def _infer_order(self, pairs: dict[str, tuple[int, int]], line: Callable[[str], int]) -> bool:
        by_day = [text for text, (first, second) in pairs.items() if second <= 12 < first <= 31]
        by_month = [text for text, (first, second) in pairs.items() if first <= 12 < second <= 31]
        unsure = [text for text, (first, second) in pairs.items() if first != second]
        if by_day and by_month:
            self._fields.refuse_file(
                f"{quoted(by_day[0])} on line {line(by_day[0])} has the day first, but {quoted(by_month[0])} "
                f"on line {line(by_month[0])} has the month first. Write every date in one order."
            )
        elif unsure and not (by_day or by_month):
            self._fields.refuse_file(
                f"{quoted(unsure[0])} on line {line(unsure[0])} could have the day or the month first, "
                "and no date in the file settles it. Give --dayfirst or --monthfirst."
            )
        return len(by_day) >= len(by_month)

    def _first_line(self, meanings: list[str], text: str) -> int:
        column = next(c for c in map(self._fields.text, meanings) if text in c.values)
        return int(self._fields.lines[column.where(text.__eq__).argmax()])

    def _is_date(self, text: str) -> bool:
        try:
            return bool(dates.parse(text, self._dayfirst))
        except LedgerError:
            return False


def _time_of_day(text: str) -> time | None:
    return None if text.lower() in _UNSET else dates.parse_time(text)


def _is_midnight(moment: date) -> bool:
    return not isinstance(moment, datetime) or (moment.tzinfo is None and moment.time() == _MIDNIGHT)


def _date_of(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _join(day: date | None, clock: time | None) -> date | None:
    if day is None or clock is None:
        return day
    if isinstance(day, datetime) and day.time() not in (_MIDNIGHT, clock.replace(tzinfo=None)):
        raise LedgerError(f"the date says {day:%H:%M} but the time says {clock:%H:%M}. Keep one of them.")
    zone = clock.tzinfo or (day.tzinfo if isinstance(day, datetime) and day.time() == clock else None)
    return datetime.combine(day, clock, zone)
