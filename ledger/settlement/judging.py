"""Each forecast's state and scores, worked out for whole columns at once."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
import sqlalchemy as sa

from ledger import grids, markets
from ledger.columns import MISSING, Flags, Floats, Ints, ints, starts
from ledger.markets import ONE, PUSH, Market
from ledger.records import State, Track
from ledger.settlement.context import Context
from ledger.settlement.placing import Placement
from ledger.settlement.plan import Fixture
from ledger.settlement.verdicts import Finding
from ledger.stats import scores
from ledger.store import schema, shared, tabular
from ledger.store.database import or_missing, to_numbers
from ledger.store.expressions import among

Table = dict[str, Ints]

_FIXTURES_AT_ONCE = 5_000
_NEVER = -MISSING
_WINNERS = {"home": (1, 0), "away": (0, 1), "": (MISSING, MISSING)}

_f = schema.forecasts.c
_FORECASTS = sa.select(
    _f.listing, _f.series, _f.entry, _f.made_at, _f.p1, _f.p2, _f.p3, or_missing(_f.grid), or_missing(_f.data_through)
).where(among(_f.listing, "listings"))
# The sum keeps the planner to one probe a listing.
_OF_SERIES = _FORECASTS.where(among(_f.series + 0, "series"), _f.entry != sa.bindparam("held"))


def judge(
    context: Context,
    fixtures: Iterable[Fixture],
    placements: Sequence[Placement],
    series: Collection[int] | None = None,
    added: Table | None = None,
) -> Iterator[tuple[list[int], Table]]:
    """Groups of the fixtures' ids, each with the standings of all their forecasts, or those of some series.

    With `series`, `added` may hold the latest entry's rows.
    """
    placed = to_numbers(Placement._fields, placements)
    ordered = sorted(fixtures)
    for start in range(0, len(ordered), _FIXTURES_AT_ONCE):
        group = ordered[start : start + _FIXTURES_AT_ONCE]
        ids = ints(fixture.id for fixture in group)
        forecasts = _forecasts(context, placed, ids, series, added)
        yield ids.tolist(), _standings(context, forecasts, group, np.searchsorted(ids, forecasts["fixture"]))


def worth_storing(standings: Table) -> Table:
    """Leaves out the forecasts that merely wait for their match. The view `forecast_states` adds them."""
    keep = (standings["waiting"] == 0) | (standings["state"] != State.PENDING) | (standings["leak"] == 1)
    rows = slice(None) if keep.all() else keep
    return {column.name: standings[column.name][rows] for column in schema.standings.c}


def _take(table: Mapping[str, Ints], rows: Ints | Flags) -> Table:
    return {name: column[rows] for name, column in table.items()}


def _forecasts(
    context: Context, placed: Table, fixtures: Ints, series: Collection[int] | None, added: Table | None
) -> Table:
    """The forecasts on some fixtures, each with its placement."""
    here = np.isin(placed["fixture"], fixtures)
    listings = placed["listing"][here]
    statement = _FORECASTS if series is None else _OF_SERIES
    held = int(added["entry"][0]) if added else 0
    found = context.session.numbers(statement, listings=listings.tolist(), series=series, held=held)
    if added:
        own = _with_listings(added["listing"], np.unique(listings))
        found = {name: np.concatenate([column, added[name][own]]) for name, column in found.items()}
    # A listing's placements are for every entry (0) or for one each: take the last at or before this entry.
    keys = placed["listing"] << 32 | placed["entry"]
    order = np.argsort(keys)
    rows = order[np.searchsorted(keys[order], found["listing"] << 32 | found["entry"], side="right") - 1]
    joined = found | {name: placed[name][rows] for name in ("fixture", "deadline", "turned", "hindsight", "waiting")}
    return joined if here[rows].all() else _take(joined, here[rows])


def _with_listings(ordered: Ints, listings: Ints) -> Ints:
    """The rows of a sorted column that hold any of those distinct values."""
    first, stop = np.searchsorted(ordered, listings), np.searchsorted(ordered, listings, side="right")
    counts = stop - first
    return np.repeat(stop - np.cumsum(counts), counts) + np.arange(counts.sum())


def _standings(context: Context, f: Table, fixtures: Sequence[Fixture], at: Ints) -> Table:
    """The forecasts `f` with their states and scores. `at` is the position of each one's fixture in `fixtures`."""
    ids = np.flatnonzero(np.bincount(f["series"]))
    index = np.searchsorted(ids, f["series"])
    series = [value for _, value in sorted(shared.by_id(context.session, schema.series, ids.tolist()).items())]
    track = np.array([value[3] for value in series], str)
    prospective, backtest = (track == Track.PROSPECTIVE)[index], (track == Track.BACKTEST)[index]

    retracted_at = _retracted_at(context, f["entry"])
    retracted = retracted_at < np.where(prospective, f["deadline"], _NEVER)
    late = ~backtest & (f["made_at"] >= f["deadline"])

    out = f | {name: np.full(len(at), MISSING, np.int64) for name in ("outcome", "chance", "brier", "log_loss", "rps")}
    out["state"] = np.empty(len(at), np.int64)
    names = np.array([value[2] for value in series], str)
    for name in set(names.tolist()):
        _settle(context, markets.market(name), out, np.flatnonzero((names == name)[index]), fixtures, at)
    order, current = _current(out, ~retracted & ~late)
    out["state"] = np.select([retracted, late, ~current], [State.RETRACTED, State.LATE, State.SUPERSEDED], out["state"])
    out["leak"] = ((f["data_through"] >= f["deadline"]) | (f["data_through"] > f["made_at"])).astype(np.int64)
    return _take(out, order)


def _retracted_at(context: Context, entry: Ints) -> Ints:
    if not context.retracted:
        return np.full(len(entry), _NEVER, np.int64)
    entries, index = np.unique(entry, return_inverse=True)
    return ints(context.retracted.get(number, _NEVER) for number in entries.tolist())[index]


def _current(f: Table, in_time: Flags) -> tuple[Ints, Flags]:
    """The rows in order of series and fixture, and which is the one that counts in each.

    That is the last made in time, except that one tied to its fixture with hindsight yields to those
    tied before it. Forecasts made together are ordered by value, so that ids decide no score.
    """
    group = f["series"] << 32 | f["fixture"]
    order = np.argsort(group, kind="stable")
    first = starts(group[order])
    if not first.all():
        hindsight = np.where(f["hindsight"] > f["entry"], f["hindsight"], 0)
        order = np.lexsort(
            (f["listing"], f["chance"], f["p2"], f["p1"], -f["entry"], -f["made_at"], hindsight, ~in_time, group)
        )
    current = np.zeros(len(order), bool)
    current[order[first]] = True
    return order, current


def _goals(market: Market, fixtures: Sequence[Fixture]) -> Ints:
    """The two numbers that settle the market at each fixture."""
    if market.settles_on == "winner":
        return np.array([_WINNERS[fixture.winner] for fixture in fixtures], np.int64).T
    if market.settles_on == "half_time":
        sides = [f.ht_home_goals for f in fixtures], [f.ht_away_goals for f in fixtures]
    else:
        sides = [f.home_goals for f in fixtures], [f.away_goals for f in fixtures]
    return np.array([tabular.as_ints(side) for side in sides])


def _unscored(market: Market, fixture: Fixture) -> int:
    """The state of a current forecast that the fixture has no result for."""
    if fixture.verdict == Finding.VOID:
        return State.VOID
    disputed = fixture.verdict == Finding.DISPUTED or market.settles_on in fixture.contested
    return State.DISPUTED if disputed else State.PENDING


def _settle(context: Context, market: Market, out: Table, rows: Ints, fixtures: Sequence[Fixture], at: Ints) -> None:
    """Fills in the state, outcome and scores of one market's rows, as if each were current."""
    if all(fixture.verdict == Finding.OPEN for fixture in fixtures):
        out["state"][rows] = State.PENDING
        return
    out["state"][rows] = ints(_unscored(market, fixture) for fixture in fixtures)[at[rows]]
    goals = _goals(market, fixtures)[:, at[rows]]
    rows, goals = rows[goals[0] != MISSING], goals[:, goals[0] != MISSING]
    if not len(rows):
        return
    turned = out["turned"][rows] == 1
    home, away = np.where(turned, goals[::-1], goals)
    outcome = market.outcome(home, away)
    out["state"][rows] = np.where(outcome == PUSH, State.VOID, State.SCORED)
    if not market.ordered:
        _score_grids(context, out, rows, home, away)
        return
    rows, turned, outcome = (column[outcome != PUSH] for column in (rows, turned, outcome))
    columns = ("p1", "p2", "p3")[: len(market.outcomes)]
    p = np.column_stack([out[name][rows] for name in columns])
    if market.sided and turned.any():  # Standings have the fixture's sides.
        p[turned], outcome[turned] = p[turned, ::-1], len(columns) - 1 - outcome[turned]
        for position, name in enumerate(columns):
            out[name][rows] = p[:, position]
    out["outcome"][rows] = outcome
    _score(out, rows, p / ONE, outcome, scores.SCORES)


def _score_grids(context: Context, out: Table, rows: Ints, home: Ints, away: Ints) -> None:
    """Cells are in no order, so a grid has no RPS. Its outcome is the fixture's score."""
    out["outcome"][rows] = 0
    for at, stack in shared.stacks(context.session, out["grid"][rows]):
        _score(out, rows[at], *grids.as_outcomes(stack, home[at], away[at]), ("brier", "log_loss"))


def _score(out: Table, rows: Ints, p: Floats, outcome: Ints, names: Iterable[str]) -> None:
    out["chance"][rows] = np.rint(p[np.arange(len(rows)), outcome] * ONE)
    for name in names:
        out[name][rows] = np.rint(scores.SCORES[name](p, outcome) * ONE)
