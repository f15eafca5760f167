"""Keeps the derived tables equal to what the record implies."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice

import sqlalchemy as sa

from ledger.settlement import judging
from ledger.settlement.context import Context
from ledger.settlement.placing import Placement
from ledger.settlement.plan import Fixture, Pair, Plan, every_pair, fingerprints, plan
from ledger.settlement.rollups import Change
from ledger.store import schema, shared
from ledger.store.database import Session, in_bulk, or_missing
from ledger.store.expressions import among
from ledger.store.schema import fixtures, placements, standings

_PAIRS_AT_ONCE = 400

_THESE = among(standings.c.series, "series") & among(standings.c.fixture, "ids")
STORED_FIXTURES = sa.select(fixtures).where(among(fixtures.c.id, "ids"))
STORED_PLACEMENTS = sa.select(placements).where(among(placements.c.listing, "ids"))
STORED_STANDINGS = sa.select(*(or_missing(c) if c.nullable else c for c in standings.c)).where(_THESE)
_SETTLED = sa.select(sa.func.count()).where(among(placements.c.listing, "ids"), placements.c.by_batch == 0)
_DROP_FIXTURES = sa.delete(fixtures).where(among(fixtures.c.id, "ids"))
_DROP_PLACEMENTS = sa.delete(placements).where(among(placements.c.listing, "ids"))
_DROP_STANDINGS = sa.delete(standings).where(_THESE)


@dataclass
class Touched:
    """What a write has changed: the teams of its listings, and the forecasts that it added or retracted."""

    teams: Collection[tuple[str, str]]
    listings: Collection[int] = ()
    """Those forecasts' listings, one for each of `teams`."""
    series: Collection[int] = ()
    added: judging.Table | None = None
    """The rows of `forecasts` in the latest entry, in order of listing, which spares reading them back."""


def settle(context: Context, touched: Touched) -> None:
    """Brings the touched pairings up to date."""
    # The order of a file is roughly that of its rows' ids, so keeping it keeps each group's rows together.
    pair_of = {teams: context.names.pair(*teams) for teams in dict.fromkeys(touched.teams)}
    listings: dict[Pair, list[int]] = {pair: [] for pair in pair_of.values()}
    for teams, listing in zip(touched.teams, touched.listings, strict=False):
        listings[pair_of[teams]].append(listing)
    pairs, change = iter(listings), Change(context.session)
    while group := list(islice(pairs, _PAIRS_AT_ONCE)):
        _apply(context, group, {listing for pair in group for listing in listings[pair]}, touched, change)
    change.write()


@in_bulk()
def rebuild(context: Context) -> None:
    """Empties the derived tables and fills them again."""
    for table in schema.DERIVED:
        context.session.run(sa.delete(table))
    change = Change(context.session)
    for group in every_pair(context):
        wanted = plan(context, group)
        _write_plan(context.session, wanted)
        _write_standings(context, wanted, wanted.fixtures, change)
    change.write()


def _apply(context: Context, pairs: list[Pair], listings: set[int], touched: Touched, change: Change) -> None:
    """Judges every series again on the fixtures that changed, and only the touched series on the others."""
    session, changed = context.session, set[int]()
    if wanted := _still_holds(context, pairs, listings):
        before = wanted.fixtures
    else:
        before, changed = _write_plan(session, wanted := plan(context, pairs))
    if changed:
        every_series = range(1, shared.last_id(session, schema.series) + 1)
        _drop_standings(session, every_series, changed, before, change)
        _write_standings(context, wanted, changed, change)
    if revised := {each.fixture for each in wanted.placements if each.listing in listings} - changed:
        _drop_standings(session, touched.series, revised, before, change)
        _write_standings(context, wanted, revised, change, touched)


def _still_holds(context: Context, pairs: list[Pair], listings: set[int]) -> Plan | None:
    """The stored plan, if all that has changed is forecasts of listings that are placed whatever their batch."""
    session = context.session
    if not listings or session.value(_SETTLED, ids=listings) < len(listings):
        return None
    ids = shared.ids_of(session, schema.listings, {key for pair in pairs for key in fingerprints(context.names, pair)})
    return Plan(
        [], _stored_fixtures(session, ids), list(map(Placement._make, session.rows(STORED_PLACEMENTS, ids=ids)))
    )


def _stored_fixtures(session: Session, ids: Collection[int]) -> dict[int, Fixture]:
    return {row[0]: Fixture._make(row) for row in session.rows(STORED_FIXTURES, ids=ids)}


def _write_plan(session: Session, wanted: Plan) -> tuple[dict[int, Fixture], set[int]]:
    """Stores what differs. Gives the fixtures as they were, and those whose earlier forecasts need judging again."""
    ids = wanted.listings
    before = _stored_fixtures(session, ids)
    # Every listing is placed on a stored fixture, so without any of those there is no placement.
    placed = set(session.rows(STORED_PLACEMENTS, ids=ids)) if before else set()
    stale_fixtures = {id_ for id_, fixture in before.items() if wanted.fixtures.get(id_) != fixture}
    stale = list(map(Placement._make, placed.difference(wanted.placements))) if placed else []
    replaced = {placement.listing for placement in stale}
    if stale_fixtures:
        session.run(_DROP_FIXTURES, ids=stale_fixtures)
    if replaced:
        session.run(_DROP_PLACEMENTS, ids=replaced)
    fresh = [each for each in wanted.placements if not placed or each.listing in replaced or each not in placed]
    kept = before.keys() - stale_fixtures
    session.insert_rows(fixtures, [wanted.fixtures[id_] for id_ in sorted(wanted.fixtures.keys() - kept)])
    session.insert_rows(placements, sorted(fresh))
    left, joined = {each.fixture for each in stale}, {each.fixture for each in fresh if each.listing in replaced}
    return before, stale_fixtures | left | joined


def _drop_standings(
    session: Session, series: Collection[int], ids: set[int], before: Mapping[int, Fixture], change: Change
) -> None:
    if not (ids := ids & before.keys()):
        return
    stored = session.numbers(STORED_STANDINGS, series=series, ids=ids)
    if len(stored["state"]):
        change.add(stored, before, sign=-1)
        session.run(_DROP_STANDINGS, series=series, ids=ids)


def _write_standings(
    context: Context, wanted: Plan, ids: Collection[int], change: Change, touched: Touched | None = None
) -> None:
    series, added = (touched.series, touched.added) if touched else (None, None)
    chosen = [wanted.fixtures[id_] for id_ in ids if id_ in wanted.fixtures]
    for _, judged in judging.judge(context, chosen, wanted.placements, series, added):
        stored = judging.worth_storing(judged)
        context.session.insert(standings, stored)
        change.add(stored, wanted.fixtures)
