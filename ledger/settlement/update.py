"""Keeps the derived tables equal to what the record implies."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import islice

import sqlalchemy as sa

from ledger.settlement import judging
from ledger.settlement.context import Context
from ledger.settlement.placing import Placement
from ledger.settlement.plan import Fixture, Pair, Plan, every_pair, plan
from ledger.store import schema, shared
from ledger.store.database import Session
from ledger.store.dialects import among
from ledger.store.schema import fixtures, placements, standings

_PAIRS_AT_ONCE = 5_000

STORED_FIXTURES = sa.select(fixtures).where(among(fixtures.c.id, "ids"))
STORED_PLACEMENTS = sa.select(placements).where(among(placements.c.listing, "ids"))
_DROP_FIXTURES = sa.delete(fixtures).where(among(fixtures.c.id, "ids"))
_DROP_PLACEMENTS = sa.delete(placements).where(among(placements.c.listing, "ids"))
_DROP_STANDINGS = sa.delete(standings).where(among(standings.c.series, "series"), among(standings.c.fixture, "ids"))


@dataclass
class Touched:
    """What a write has changed: the teams of its listings, and the forecasts that it added or retracted."""

    teams: set[tuple[str, str]] = field(default_factory=set)
    listings: set[int] = field(default_factory=set)
    series: set[int] = field(default_factory=set)
    added: judging.Table | None = None
    """The rows of `forecasts` in the latest entry, which spares reading them back."""


def settle(context: Context, touched: Touched) -> None:
    """Brings the touched pairings up to date."""
    pairs = iter({context.names.pair(home, away) for home, away in touched.teams})
    while group := list(islice(pairs, _PAIRS_AT_ONCE)):
        _apply(context, group, touched)


def rebuild(context: Context) -> None:
    """Empties the derived tables and fills them again."""
    for table in schema.DERIVED:
        context.session.run(sa.delete(table))
    for group in every_pair(context):
        wanted = plan(context, group)
        _write_plan(context.session, wanted)
        _write_standings(context, wanted, {fixture.id for fixture in wanted.fixtures})


def _apply(context: Context, pairs: Collection[Pair], touched: Touched) -> None:
    session, wanted = context.session, plan(context, pairs)
    changed = _write_plan(session, wanted)
    if changed:
        session.run(_DROP_STANDINGS, series=range(1, shared.last_id(session, schema.series) + 1), ids=changed)
        _write_standings(context, wanted, changed)
    if revised := _fixtures_of(each for each in wanted.placements if each.listing in touched.listings) - changed:
        session.run(_DROP_STANDINGS, series=touched.series, ids=revised)
        _write_standings(context, wanted, revised, touched)


def _write_plan(session: Session, wanted: Plan) -> set[int]:
    """Stores what differs. Gives the fixtures whose earlier forecasts need judging again."""
    ids = wanted.listings
    old_fixtures = set(map(Fixture._make, session.rows(STORED_FIXTURES, ids=ids)))
    old_placements = set(map(Placement._make, session.rows(STORED_PLACEMENTS, ids=ids)))
    stale_fixtures = {fixture.id for fixture in old_fixtures.difference(wanted.fixtures)}
    stale = old_placements.difference(wanted.placements)
    replaced = {placement.listing for placement in stale}
    if stale_fixtures:
        session.run(_DROP_FIXTURES, ids=stale_fixtures)
    if replaced:
        session.run(_DROP_PLACEMENTS, ids=replaced)
    fresh = [each for each in wanted.placements if each.listing in replaced or each not in old_placements]
    session.insert_rows(fixtures, sorted(fixture for fixture in wanted.fixtures if fixture not in old_fixtures))
    session.insert_rows(placements, sorted(fresh))
    return stale_fixtures | _fixtures_of(stale) | _fixtures_of(each for each in fresh if each.listing in replaced)


def _fixtures_of(placed: Iterable[Placement]) -> set[int]:
    return {placement.fixture for placement in placed}


def _write_standings(context: Context, wanted: Plan, ids: set[int], touched: Touched | None = None) -> None:
    series, added = (touched.series, touched.added) if touched else (None, None)
    chosen = [fixture for fixture in wanted.fixtures if fixture.id in ids]
    for _, judged in judging.judge(context, chosen, wanted.placements, series, added):
        context.session.insert(standings, judging.worth_storing(judged))
