"""The listings that the ledger holds, as schedules to compare: who listed what, and where it has not joined."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import sqlalchemy as sa

from ledger.identity.meetings import NEAR_DAYS
from ledger.identity.shortlist import Profile
from ledger.records import Listing
from ledger.settlement.context import RULING, Context, in_force
from ledger.store import schema, shared
from ledger.store.database import Select

_l, _p, _x = schema.listings.c, schema.placements.c, schema.fixtures.c
_lead = schema.listings.alias("lead")
_FIELDS = shared.fields(schema.listings)[1:]
_IN_WINDOW = _l.day.between(sa.bindparam("first"), sa.bindparam("last"))
_SOURCED = _l.source != sa.literal_column("''")


def _says(table: sa.Table) -> sa.ColumnElement[bool]:
    return (table.c.listing == _l.id) & in_force(table)


def _of_sources(*columns: sa.ColumnElement[object]) -> Select:
    return sa.select(*columns).where(_SOURCED, sa.exists().where(_says(schema.results)))


_SEASON_KEY = (_l.source, _l.competition, _l.season)
_SEASONS = _of_sources(*_SEASON_KEY, sa.func.min(_l.day), sa.func.max(_l.day)).where(_IN_WINDOW).group_by(*_SEASON_KEY)
_SEASON = _of_sources(*_FIELDS).where(*(column == sa.bindparam(column.name) for column in _SEASON_KEY))
_JOINED_TO = (
    sa.select(_l.competition, _lead.c.source, _x.competition, sa.func.min(_l.day), sa.func.max(_l.day))
    .select_from(schema.listings)
    .join(schema.placements, _p.listing == _l.id)
    .join(schema.fixtures, _x.id == _p.fixture)
    .join(_lead, _lead.c.id == _p.fixture)
    .where(_IN_WINDOW, ~_SOURCED)
    .group_by(_l.competition, _lead.c.source, _x.competition)
)
_BY_MODEL = (
    sa.select(schema.series.c.model, *_FIELDS)
    .select_from(schema.listings)
    .join(schema.forecasts, _says(schema.forecasts))
    .join(schema.series, schema.series.c.id == schema.forecasts.c.series)
    .where(_IN_WINDOW, ~_SOURCED, _l.competition == sa.bindparam("competition"))
    .distinct()
)
_CHOSEN = sa.and_(_IN_WINDOW, ~_SOURCED, _l.competition.in_(sa.bindparam("competitions", expanding=True)))
_TEAMS = sa.select(_l.competition, _l.home, _l.away).where(_CHOSEN).distinct()
_SLOT = (_l.competition, _l.day, _l.kickoff, _l.latest)
_SLOTS = sa.select(*_SLOT, sa.func.count()).where(_CHOSEN).group_by(*_SLOT)


class Season(NamedTuple):
    """One source's competition and season. `days` spans its listings within the window that was asked about."""

    source: str
    competition: str
    season: str
    days: range


def overlap(one: range, other: range) -> bool:
    return one.start < other.stop + NEAR_DAYS and other.start < one.stop + NEAR_DAYS


def _window(days: range) -> dict[str, int]:
    return {"first": days.start - NEAR_DAYS, "last": days.stop + NEAR_DAYS}


def seasons(context: Context, days: range) -> list[Season]:
    """The sources' seasons that have a match around those days."""
    rows = sorted(context.rows(_SEASONS, **_window(days)))
    return [
        Season(source, competition, season, range(first, last + 1)) for source, competition, season, first, last in rows
    ]


def schedule(context: Context, season: Season) -> list[Listing]:
    rows = context.rows(_SEASON, source=season.source, competition=season.competition, season=season.season)
    return [Listing._make(row) for row in rows]


def loose_competitions(context: Context, days: range) -> dict[str, list[range]]:
    """Forecasts' competitions that around those days have a listing with no source, or under another name there."""
    key, found = context.names.competitions.key, defaultdict(list)
    for listed, source, joined, first, last in context.rows(_JOINED_TO, **_window(days)):
        if source in ("", RULING) or (listed and key(listed) != key(joined)):
            found[listed].append(range(first, last + 1))
    return dict(sorted(found.items()))


def profiles(context: Context, competitions: Collection[str], days: range) -> dict[str, Profile]:
    """Those of the forecasts' listings in each competition."""
    found: dict[str, Profile] = defaultdict(Profile)
    wanted = {"competitions": sorted(competitions), **_window(days)}
    for competition, *teams in context.rows(_TEAMS, **wanted):
        found[competition].teams.update(teams)
    for competition, day, kickoff, latest, count in context.rows(_SLOTS, **wanted):
        found[competition].slots[day, kickoff if kickoff == latest else None] += count
    return found


def forecast_listings(context: Context, competition: str, days: range) -> Iterator[list[Listing]]:
    """Each model's listings in a competition. Models that list the same matches come once."""
    by_model = defaultdict(set)
    for model, *fields in context.rows(_BY_MODEL, competition=competition, **_window(days)):
        by_model[model].add(Listing._make(fields))
    for listed in sorted({tuple(sorted(each)) for each in by_model.values()}):
        yield list(listed)
