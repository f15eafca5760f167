"""The month or season that a periodic report is about."""

import calendar
import re
from datetime import date, timedelta

import sqlalchemy as sa

from ledger import times
from ledger.errors import LedgerError
from ledger.evaluation.inquiry import Inquiry, number
from ledger.records import State
from ledger.store import schema
from ledger.store.expressions import in_byte_order

_s, _x = schema.standings.c, schema.fixtures.c
_SEASONS_TURN = 7


def span(inquiry: Inquiry, period: str) -> tuple[str, date, date]:
    """Its name, and its first and last days. `month` and `season` are those of the latest scored match."""
    if named := re.fullmatch(r"([12]\d{3})-(0[1-9]|1[0-2])", period):
        return _month(int(named[1]), int(named[2]))
    if period == "last-month":
        ended = times.to_date(inquiry.now // times.DAY).replace(day=1) - timedelta(days=1)
        return _month(ended.year, ended.month)
    if period not in ("month", "season"):
        raise LedgerError("--period takes month, last-month, season, or a month such as 2025-08.")
    latest, competition, season = _latest(inquiry)
    if period == "month":
        return _month(latest.year, latest.month)
    if season:
        days = sa.select(sa.func.min(_x.day), sa.func.max(_x.day)).where(
            _x.competition == competition, _x.season == season
        )
        first, last = map(times.to_date, inquiry.rows("The days of the season", days)[0])
    else:
        year = latest.year - (latest.month < _SEASONS_TURN)
        first, last = date(year, _SEASONS_TURN, 1), _month(year + 1, _SEASONS_TURN - 1)[2]
    return f"season-{first.year}", first, last


def _month(year: int, month: int) -> tuple[str, date, date]:
    return f"{year}-{month:02}", date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def _latest(inquiry: Inquiry) -> tuple[date, str, str]:
    """With nothing scored, today."""
    scored = sa.exists().where(
        _s.series.in_(inquiry.selection.ids), _s.fixture == _x.id, _s.state == number(State.SCORED)
    )
    statement = sa.select(_x.day, _x.competition, _x.season).where(scored, *inquiry.selection.conditions())
    statement = statement.order_by(_x.day.desc(), *in_byte_order(_x.competition, _x.season)).limit(1)
    ((day, competition, season),) = inquiry.rows("The latest scored match", statement) or [
        (inquiry.now // times.DAY, "", "")
    ]
    return times.to_date(day), competition, season
