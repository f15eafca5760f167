"""A user's own model, stepped through time. Each call sees only the results that were known by then."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import sqlalchemy as sa

from ledger import times
from ledger.backtesting import timing
from ledger.columns import Ints, starts
from ledger.errors import LedgerError
from ledger.evaluation.selection import Filters, Selection, select
from ledger.ingest import batch, snapshots
from ledger.readers import headers
from ledger.records import Model
from ledger.settlement.context import Context
from ledger.settlement.verdicts import Finding
from ledger.store import schema

METHOD = "walk_forward"

Predict: TypeAlias = Callable[[pd.DataFrame, pd.DataFrame], "pd.DataFrame | Iterable[batch.Prediction | None]"]
"""Takes the results known so far and the next fixtures, and gives a forecast or None for each fixture."""

_MATCH = ["kickoff", "competition", "season", "home", "away", "neutral"]
_GOALS = ["home_goals", "away_goals", "ht_home_goals", "ht_away_goals"]

_x, _l, _e = schema.fixtures.c, schema.listings.c, schema.entries.c
_DECIDED = (
    sa.select(*_x["kickoff", "competition", "season", "home", "away", "day", "verdict", *_GOALS])
    .add_columns(_l.neutral, _l.kickoff.label("listed"), _l.latest)
    .join(schema.listings, _l.id == _x.id)
    .where(_x.verdict != Finding.OPEN.value)
)
_BACKTESTS = sa.select(_e.number, _e.facts).where(_e.kind == "backtest", _e.facts.contains(METHOD, autoescape=True))


class Step(NamedTuple):
    """`listings` are the fixtures as a file of forecasts would give them."""

    day: int
    results: pd.DataFrame
    fixtures: pd.DataFrame
    listings: list[dict[str, Any]]
    snapshot: str

    def key(self, markets: Sequence[str] | None) -> str:
        """Tells this step, run for those markets, from any other."""
        return hashlib.sha256(json.dumps([self.snapshot, self.listings, markets]).encode()).hexdigest()[:32]


class Walk:
    """The matches that sources have decided, cut into steps."""

    def __init__(self, context: Context, filters: Filters, every: Literal["day", "week"], warm_up: int) -> None:
        if every not in ("day", "week"):
            raise LedgerError("`every` is 'day' or 'week'.")
        selection = select(context, filters)
        self._matches = matches = _matches(context, selection.competitions)
        verified = matches[matches["verdict"] == Finding.VERIFIED].sort_values("known_at", kind="stable")
        self._results = verified.astype({"home_goals": "int64", "away_goals": "int64"})
        groups = _periods(matches["day"].to_numpy(), selection, every)
        known = np.searchsorted(self._results["known_at"], [matches["instant"].iloc[each].min() for each in groups])
        self._steps = [(each, int(n)) for each, n in zip(groups, known, strict=True) if n >= warm_up]
        if not self._steps:
            raise LedgerError(
                f"No match in that period comes after {warm_up:,} results. The ledger has {len(self._results):,} "
                "to learn from: record more with `results`, or choose another `since`, `until` or `warm_up`."
            )

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[Step]:
        return (self._step(rows, known) for rows, known in self._steps)

    def _step(self, rows: Ints, known: int) -> Step:
        past, coming = self._results.iloc[:known], self._matches.iloc[rows]
        # Deep copies, so that nothing that the model is given leads back to later rows.
        results = past[_MATCH + _GOALS].reset_index(drop=True).copy()
        fixtures = coming[_MATCH].reset_index(drop=True).copy()
        through = {"data_through": times.iso(int(past["known_at"].iloc[-1]))} if known else {}
        listings = [
            {"kickoff": times.iso(instant) if timed else times.to_date(day).isoformat(), **match, **through}
            for match, (instant, timed, day) in zip(
                fixtures[["competition", "home", "away", "neutral"]].to_dict("records"),
                coming[["instant", "timed", "day"]].itertuples(index=False),
                strict=True,
            )
        ]
        return Step(int(coming["day"].min()), results, fixtures, listings, snapshots.snapshot(results))


def _periods(days: Ints, selection: Selection, every: Literal["day", "week"]) -> list[Ints]:
    """The rows of each day or week that has a selected match, in order."""
    first, last = (days if limit is None else limit for limit in (selection.since, selection.until))
    period = timing.week(days) if every == "week" else days
    rows = np.flatnonzero((days >= first) & (days <= last))
    rows = rows[np.argsort(period[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(starts(period[rows])))[1:]


def _matches(context: Context, competitions: list[str] | None) -> pd.DataFrame:
    """In order of kickoff, with one name for each team whatever its sources call it."""
    statement = _DECIDED if competitions is None else _DECIDED.where(_x.competition.in_(competitions))
    found = pd.DataFrame(context.session.rows(statement), columns=list(statement.selected_columns.keys()))
    spellings: dict[str, str] = {}
    found = found.sort_values(["kickoff", "competition", "home", "away"], ignore_index=True)
    for name in pd.unique(found[["home", "away"]].to_numpy().ravel()):
        spellings.setdefault(context.names.teams.key(name), context.names.teams.title(name))
    instant, listed, latest = (found[name].to_numpy(np.int64) for name in ("kickoff", "listed", "latest"))
    found = found.astype({"neutral": bool, **dict.fromkeys(_GOALS, "float64")})
    return found.assign(
        **{side: found[side].map(lambda name: spellings[context.names.teams.key(name)]) for side in ("home", "away")},
        kickoff=pd.to_datetime(instant, unit="s", utc=True),
        instant=instant,
        timed=(listed == latest) | (instant != listed),
        known_at=timing.known_at(instant, listed, latest),
    )


def recorded(context: Context, model: Model, private: bool) -> set[str]:
    """The keys of the steps that a version already has."""
    entries = (json.loads(text) for number, text in context.session.rows(_BACKTESTS) if number not in context.retracted)
    return {
        facts["method"].get("step")
        for facts in entries
        if "method" in facts and facts["models"] == [str(model)] and facts["private"] == private
    }


def rows(step: Step, predict: Predict) -> list[dict[str, Any]]:
    """Asks the model, and gives a row of plain columns for each fixture that it did not decline."""
    answer = predict(step.results, step.fixtures.copy())
    if isinstance(answer, pd.DataFrame):
        cells = _by_fixture(step.fixtures, answer)
    elif isinstance(answer, Mapping) or not isinstance(answer, Iterable | None):
        raise LedgerError("The function must give a DataFrame, or a list with a forecast or None for each fixture.")
    else:
        given = [None] * len(step.listings) if answer is None else answer
        cells = [{} if each is None else dict(batch.cells(each)) for each in given]
    if len(cells) != len(step.listings):
        raise LedgerError(
            f"The function gave {len(cells):,} forecasts for {len(step.listings):,} fixtures. Give None to decline one."
        )
    return [listing | each for listing, each in zip(step.listings, cells, strict=True) if each]


def _by_fixture(fixtures: pd.DataFrame, answer: pd.DataFrame) -> list[dict[str, Any]]:
    """Matches rows by their teams if they name them, and otherwise by the index of `fixtures`."""
    said = [name for name in answer.columns if headers.has_probabilities([str(name)])]
    if len(answer) and not said:
        raise LedgerError("The function's DataFrame has no column such as p_home, p_btts or grid.")
    keys = [name for name in ("home", "away", "kickoff") if name in answer] if {"home", "away"} <= set(answer) else []
    ours, theirs = (pd.MultiIndex.from_frame(each[keys]) if keys else each.index for each in (fixtures, answer))
    renumbered = not keys and 0 < len(answer) < len(fixtures) and isinstance(answer.index, pd.RangeIndex)
    if renumbered or not (ours.is_unique and theirs.is_unique and theirs.isin(ours).all()):
        raise LedgerError(
            "Cannot tell which fixture each row of the function's DataFrame is for. "
            "Keep the kickoff, home and away columns of `fixtures`, with at most one row for each."
        )
    found: list[dict[str, Any]] = [{} for _ in range(len(fixtures))]
    for position, (_, row) in zip(ours.get_indexer(theirs), answer[said].iterrows(), strict=True):
        found[position] = {str(name): cell for name, cell in row.dropna().items()}
    return found
