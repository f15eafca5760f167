"""Single forecasts with their states, for `list` and `Ledger.scores`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from ledger import grids, times
from ledger.errors import LedgerError
from ledger.evaluation.inquiry import Inquiry
from ledger.evaluation.selection import Series
from ledger.markets import ONE, SCORE
from ledger.records import State
from ledger.store import schema
from ledger.store.database import Select
from ledger.store.expressions import in_byte_order

if TYPE_CHECKING:
    import pandas as pd

_v, _f, _l, _s = schema.forecast_states.c, schema.forecasts.c, schema.listings.c, schema.series.c
_STATES = list(map(str, State))


@dataclass(frozen=True, slots=True)
class Forecast:
    """One recorded forecast, with its match as it was listed.

    Without a listed time of day, `kickoff` is the start of `day`. `made_at` differs from `recorded_at`
    only on the claimed track. `result` is the verified score after 90 minutes.
    """

    entry: int
    model: str
    version: str
    market: str
    track: str
    private: bool
    competition: str
    home: str
    away: str
    day: date
    kickoff: datetime
    timed: bool
    recorded_at: datetime
    made_at: datetime
    deadline: datetime
    snapshot: str | None
    state: str
    result: str | None
    probabilities: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        """As JSON has it, with times in ISO 8601."""
        values = {name: getattr(self, name) for name in self.__slots__}
        for name in ("day", "kickoff", "recorded_at", "made_at", "deadline"):
            values[name] = _written(values[name])
        return values

    def in_brief(self) -> str:
        shown = grids.likeliest(self.probabilities) if self.market == SCORE.name else self.probabilities.items()
        return " ".join(f"{outcome} {p:.1%}" for outcome, p in shown)

    @property
    def grid(self) -> list[list[float]] | None:
        """For the correct score, a row for each count of home goals."""
        if self.market != SCORE.name:
            return None
        rows = groupby(self.probabilities.items(), lambda cell: cell[0].partition("-")[0])
        return [[p for _, p in row] for _, row in rows]


@lru_cache(maxsize=256)
def _written(moment: date) -> str:
    return moment.isoformat().replace("+00:00", "Z")


def csv_rows(forecasts: Iterable[Forecast]) -> Iterator[list[object]]:
    """A header, then a row for each outcome of each forecast: the long layout. A grid takes one row."""
    yield [*Forecast.__slots__[:-1], "selection", "prob", "grid"]
    for forecast in forecasts:
        *cells, probabilities = forecast.to_dict().values()
        if grid := forecast.grid:
            yield [*cells, "grid", None, json.dumps(grid)]
        else:
            yield from ([*cells, outcome, p, None] for outcome, p in probabilities.items())


def listed(inquiry: Inquiry, state: str | None = None) -> Iterator[Forecast]:
    """In order of kickoff, match, series and age."""
    series = {each.id: each for each in inquiry.selection.series}
    for block in inquiry.context.session.blocks(statement(inquiry, state)):
        yield from (of_row(series[row[0]], row) for row in block)


def of_row(series: Series, row: Sequence[Any]) -> Forecast:
    """From a row of `statement`."""
    _, entry, competition, home, away, day, kickoff, latest = row[:8]
    snapshot, code, turned, home_goals, away_goals, p1, p2, p3, grid = row[11:]
    score = (away_goals, home_goals) if turned else (home_goals, away_goals)
    _, model, market, track, private = series
    recorded_at, made_at, deadline = map(times.to_datetime, row[8:11])
    return Forecast(
        *(entry, model.name, model.version, market.name, track.value, private, competition, home, away),
        *(times.to_date(day), times.to_datetime(kickoff), kickoff == latest, recorded_at, made_at, deadline),
        snapshot,
        _STATES[code],
        None if home_goals is None else "{}-{}".format(*score),
        grids.labelled(grid) if grid else dict(zip(market.outcomes, (p1 / ONE, p2 / ONE, p3 / ONE), strict=False)),
    )


def statement(inquiry: Inquiry, state: str | None = None) -> Select:
    now = inquiry.state(_v.state, _v.deadline)
    found = (
        sa.select(_v.series, _v.entry, _l.competition, _l.home, _l.away, _l.day, _l.kickoff, _l.latest)
        .add_columns(schema.entries.c.recorded_at, _v.made_at, _v.deadline, schema.digests.c.sha256, now)
        .add_columns(schema.placements.c.turned, schema.fixtures.c.home_goals, schema.fixtures.c.away_goals)
        .add_columns(_f.p1, _f.p2, _f.p3, schema.grids.c.cells)
        .select_from(schema.forecast_states)
        .join(schema.forecasts, schema.same_forecast(_f, _v))
        .join(schema.placements, schema.placed(_v))
        .join(schema.fixtures, schema.fixtures.c.id == _v.fixture)
        .join(schema.listings, _l.id == _v.listing)
        .join(schema.series, _s.id == _v.series)
        .join(schema.entries, schema.entries.c.number == _v.entry)
        .outerjoin(schema.digests, schema.digests.c.id == _f.snapshot)
        .outerjoin(schema.grids, schema.grids.c.id == _f.grid)
        .where(_v.series.in_(inquiry.selection.ids))
        .order_by(_l.kickoff, *in_byte_order(_l.home, _l.away, _l.competition, _s.model, _s.version, _s.market))
        .order_by(_v.made_at, _v.entry, _l.latest, _l.neutral, _f.p1, _f.p2)
    )
    if state is not None:
        if state.upper() not in State.__members__:
            raise LedgerError(f"{state!r} is not a state. Use one of {', '.join(map(str, State))}.")
        found = found.where(now == State[state.upper()].value)
    return inquiry.selection.narrow(found, _v.fixture)


def scores(inquiry: Inquiry) -> "pd.DataFrame":
    """The rows of the view `scored_forecasts`, with the outcome by name."""
    import pandas as pd

    view = sa.table("scored_forecasts", sa.column("series"), sa.column("fixture"))
    chosen = view.c.series.in_(inquiry.selection.ids)
    rows = inquiry.selection.narrow(sa.select(sa.text("*")).select_from(view).where(chosen), view.c.fixture)
    with inquiry.context.session.run(rows) as result:
        frame = pd.DataFrame.from_records(result.cursor.fetchall(), columns=list(result.keys()))
    for name in ("kickoff", "made_at"):
        frame[name] = pd.to_datetime(frame[name], utc=True).dt.as_unit("s")
    names = pd.Series(index=frame.index, dtype=object)
    for each in inquiry.selection.series:
        own = frame["series"] == each.id
        names[own] = frame.loc[own, "outcome"].map(dict(enumerate(each.market.outcomes, 1)))
    grid = frame["market"] == SCORE.name
    names[grid] = frame.loc[grid, "home_goals"].astype(str) + "-" + frame.loc[grid, "away_goals"].astype(str)
    frame.loc[grid, ["p1", "p2", "p3"]] = None
    frame = frame.assign(outcome=names).astype({"private": bool, "leak": bool}).drop(columns="series")
    return frame.sort_values(["kickoff", "home", "away", "model", "version", "market", "track"], ignore_index=True)
