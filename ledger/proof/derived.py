"""Checks that the derived tables and the views are what the record implies. Nothing is written."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from ledger.columns import MISSING, Ints, factorise
from ledger.markets import ONE
from ledger.records import State
from ledger.settlement import judging
from ledger.settlement.context import Context
from ledger.settlement.plan import Plan, every_pair, plan
from ledger.settlement.update import STORED_FIXTURES, STORED_PLACEMENTS
from ledger.store import schema, shared
from ledger.store.database import Session, or_missing
from ledger.store.dialects import among

_s = schema.standings.c
_KEY = [column.name for column in schema.standings.primary_key]
_STANDINGS = sa.select(*(or_missing(c) if c.nullable else c for c in _s)).where(
    among(_s.series, "series"), among(_s.fixture, "ids")
)
_STATES = sa.select(schema.forecast_states.c.state, sa.func.count()).group_by(schema.forecast_states.c.state)
_SCORED = sa.text("SELECT count(*), coalesce(sum(brier), 0) FROM scored_forecasts")


def faults(context: Context) -> Iterator[str]:
    session = context.session
    sizes: Counter[sa.Table] = Counter()
    states, brier = np.zeros(len(State), np.int64), 0
    series = range(1, shared.last_id(session, schema.series) + 1)
    for pairs in every_pair(context):
        wanted = plan(context, pairs)
        sizes.update({schema.fixtures: len(wanted.fixtures), schema.placements: len(wanted.placements)})
        yield from _plan_faults(session, wanted)
        for ids, judged in judging.judge(context, wanted.fixtures, wanted.placements):
            states += np.bincount(judged["state"], minlength=len(State))
            brier += int(judged["brier"][judged["state"] == State.SCORED].sum())
            standings = judging.worth_storing(judged)
            sizes[schema.standings] += len(standings["state"])
            yield from _standing_faults(standings, session.numbers(_STANDINGS, series=series, ids=ids))
    for table in (schema.fixtures, schema.placements, schema.standings):
        if (extra := session.value(sa.select(sa.func.count()).select_from(table)) - sizes[table]) > 0:
            yield f"table {table.name} has {extra:,} rows that the record does not imply"
    yield from _view_faults(session, states, brier / ONE)


def _plan_faults(session: Session, wanted: Plan) -> Iterator[str]:
    ids = wanted.listings
    checks: list[tuple[str, Sequence[tuple[Any, ...]], sa.Executable]] = [
        ("fixtures", wanted.fixtures, STORED_FIXTURES),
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
