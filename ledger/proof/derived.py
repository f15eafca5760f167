"""Checks that the derived tables and the views are what the record implies. Nothing is written."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import sqlalchemy as sa

from ledger.columns import MISSING, Ints, factorise
from ledger.markets import ONE
from ledger.records import State
from ledger.settlement import judging
from ledger.settlement.context import Context
from ledger.settlement.plan import Plan, every_pair, plan
from ledger.settlement.rollups import BOUNDS, Change
from ledger.settlement.update import STORED_FIXTURES, STORED_PLACEMENTS, STORED_STANDINGS
from ledger.store import schema, shared
from ledger.store.database import Session

_KEY = [column.name for column in schema.standings.primary_key]
_STATES = sa.select(schema.forecast_states.c.state, sa.func.count()).group_by(schema.forecast_states.c.state)
_SCORED = sa.text("SELECT count(*), coalesce(sum(brier), 0) FROM scored_forecasts")


def faults(context: Context) -> Iterator[str]:
    session = context.session
    sizes: Counter[sa.Table] = Counter()
    states, brier = np.zeros(len(State), np.int64), 0
    series, sums = range(1, shared.last_id(session, schema.series) + 1), Change(session)
    for pairs in every_pair(context):
        wanted = plan(context, pairs)
        sizes.update({schema.fixtures: len(wanted.fixtures), schema.placements: len(wanted.placements)})
        yield from _plan_faults(session, wanted)
        for ids, judged in judging.judge(context, wanted.fixtures.values(), wanted.placements):
            states += np.bincount(judged["state"], minlength=len(State))
            brier += int(judged["brier"][judged["state"] == State.SCORED].sum())
            standings = judging.worth_storing(judged)
            sizes[schema.standings] += len(standings["state"])
            stored = session.numbers(STORED_STANDINGS, series=series, ids=ids)
            if wrong := list(_standing_faults(standings, stored)):
                yield from wrong
            else:
                sums.add(stored, wanted.fixtures)
    for table in (schema.fixtures, schema.placements, schema.standings):
        if (extra := session.value(sa.select(sa.func.count()).select_from(table)) - sizes[table]) > 0:
            yield f"table {table.name} has {extra:,} rows that the record does not imply"
    yield from _rollup_faults(session, sums, series)
    yield from _view_faults(session, states, brier / ONE)


def _rollup_faults(session: Session, sums: Change, series: range) -> Iterator[str]:
    pooled = np.concatenate([np.empty((0, len(schema.pools.c)), np.int64), *map(sums.pool_rows, sorted(sums.pooled))])
    stored = session.numbers(sa.select(schema.pools).order_by(*schema.pools.primary_key))
    bounds = session.rows(BOUNDS, ids=series, first=0, last=shared.last_id(session, schema.listings))
    agree = {
        "tallies": sums.tally_rows() == sorted(session.rows(sa.select(schema.tallies))),
        "pools": np.array_equal(pooled, np.column_stack(list(stored.values()))),
        "bounds": set(bounds) == set(session.rows(sa.select(schema.bounds))),
    }
    yield from (f"table {name} does not hold the sums that the record implies" for name in agree if not agree[name])


def _plan_faults(session: Session, wanted: Plan) -> Iterator[str]:
    ids = wanted.listings
    checks: list[tuple[str, Iterable[tuple[Any, ...]], sa.Executable]] = [
        ("fixtures", wanted.fixtures.values(), STORED_FIXTURES),
        ("placements", wanted.placements, STORED_PLACEMENTS),
    ]
    for name, rows, stored in checks:
        if wrong := {row[0] for row in set(rows).symmetric_difference(session.rows(stored, ids=ids))}:
            for row in (row for pairing in wanted.pairings for row in pairing.rows if row.id in wrong):
                yield f"table {name}: the row for {row.listing} is not what the record implies"


def _standing_faults(wanted: dict[str, Ints], stored: dict[str, Ints]) -> Iterator[str]:
    """Logarithms may differ between machines in their last place, so log loss has a billionth's grace."""
    size = len(wanted["state"])
    both = {name: np.concatenate([wanted[name], stored[name]]) for name in wanted}
    first, number = factorise(both["series"] << 32 | both["fixture"], *(both[name] for name in _KEY[2:]))
    wrong = np.bincount(number) != 2
    for name in wanted.keys() - _KEY:
        grace = name == "log_loss"
        values = np.maximum(both[name], MISSING // 2)
        wrong[number[size:][np.abs(values[size:] - values[first][number[size:]]) > grace]] = True
    for entry, count in zip(*np.unique(both["entry"][first[wrong]], return_counts=True), strict=True):
        yield f"table standings: {count:,} of entry {entry}'s states or scores are not what the record implies"


def _view_faults(session: Session, states: Ints, brier: float) -> Iterator[str]:
    if dict(session.rows(_STATES)) != {state: count for state, count in enumerate(states.tolist()) if count}:
        yield "view forecast_states does not show what the record implies"
    ((count, total),) = session.rows(_SCORED)
    if count != states[State.SCORED] or not np.isclose(total, brier, rtol=1e-9, atol=1e-9):
        yield "view scored_forecasts does not show what the record implies"
