"""Which forecasts a report or a list is about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, TypedDict

import sqlalchemy as sa

from ledger import markets, times
from ledger.errors import LedgerError
from ledger.markets import Market
from ledger.records import Model, Track
from ledger.settlement.context import Context
from ledger.settlement.plan import Fixture
from ledger.store import schema
from ledger.store.database import Select
from ledger.text import clean

_NAMED = 12


class Filters(TypedDict, total=False):
    """`model` is NAME or NAME@VERSION. `since` and `until` are match days, both included."""

    model: str | Sequence[str] | None
    market: str | Sequence[str] | None
    track: str | None
    competition: str | Sequence[str] | None
    since: date | str | None
    until: date | str | None


class Series(NamedTuple):
    """One model version, market, track and eligibility."""

    id: int
    model: Model
    market: Market
    track: Track
    private: bool

    def __str__(self) -> str:
        return f"{self.model} {self.market.name} {self.track}{' (private)' if self.private else ''}"


@dataclass(frozen=True)
class Selection:
    """Filters, resolved against a ledger. `competitions` are as the table `fixtures` names them."""

    series: list[Series]
    competitions: list[str] | None
    since: int | None
    until: int | None
    given: dict[str, str]

    @property
    def ids(self) -> list[int]:
        return [each.id for each in self.series]

    def conditions(self) -> list[sa.ColumnElement[bool]]:
        """The filters on `fixtures`."""
        fixture = schema.fixtures.c
        return [
            *([fixture.competition.in_(self.competitions)] if self.competitions is not None else []),
            *([fixture.day >= self.since] if self.since is not None else []),
            *([fixture.day <= self.until] if self.until is not None else []),
        ]

    def admits(self, fixture: Fixture) -> bool:
        """The same, for a fixture that is not in the table."""
        since, until = (fixture.day if limit is None else limit for limit in (self.since, self.until))
        return since <= fixture.day <= until and (self.competitions is None or fixture.competition in self.competitions)

    def narrow(self, statement: Select, fixture: sa.ColumnElement[int]) -> Select:
        """Applies the filters on `fixtures` to a query that does not join that table."""
        conditions = self.conditions()
        if not conditions:
            return statement
        return statement.where(
            sa.exists().where(schema.fixtures.c.id == fixture, *conditions).correlate_except(schema.fixtures)
        )


def every_series(context: Context) -> list[Series]:
    """In order of model, version, market and track."""
    found = [
        Series(id_, Model(model, version), markets.market(market), Track(track), bool(private))
        for id_, _, model, version, market, track, private in context.session.rows(sa.select(schema.series))
    ]
    return sorted(found, key=lambda each: (each.model, each.market.name, list(Track).index(each.track), each.private))


def select(context: Context, filters: Filters) -> Selection:
    """Refuses a filter that names nothing in the ledger, which is more often a slip than a question."""
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"unexpected filter {', '.join(sorted(unknown))}")
    everything = series = every_series(context)
    if models := [clean(name) for name in _several(filters.get("model"))]:
        known = {str(each.model) for each in everything}
        _require("model", models, known | {each.model.name for each in everything}, known)
        series = [each for each in series if each.model.name in models or str(each.model) in models]
    if wanted := [markets.market(name).name for name in _several(filters.get("market"))]:
        _require("market", wanted, {each.market.name for each in everything})
        series = [each for each in series if each.market.name in wanted]
    if track := filters.get("track"):
        _require("track", [track], set(Track))
        series = [each for each in series if each.track == track]
    since, until = (None if day is None else times.to_day(day) for day in (filters.get("since"), filters.get("until")))
    if since is not None and until is not None and since > until:
        raise LedgerError("--since is after --until. Swap them.")
    given = {name: ", ".join(v) if isinstance(v, list | tuple) else str(v) for name, v in sorted(filters.items()) if v}
    return Selection(series, _competitions(context, _several(filters.get("competition"))), since, until, given)


def _several(value: str | Sequence[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def _require(what: str, wanted: Iterable[str], known: set[str], shown: Iterable[str] | None = None) -> None:
    for name in wanted:
        if name not in known:
            names = sorted(known if shown is None else shown)
            has = ", ".join(names[:_NAMED]) + (", and more" if len(names) > _NAMED else "")
            raise LedgerError(f"The ledger has no {what} {name!r}. " + (f"It has {has}." if has else "It has none."))


def _competitions(context: Context, wanted: list[str]) -> list[str] | None:
    if not wanted:
        return None
    key = context.names.competitions.key
    stored = [name for (name,) in context.session.rows(sa.select(schema.fixtures.c.competition).distinct())]
    keys = set(map(key, stored))
    _require("competition", wanted, {name for name in wanted if key(name) in keys}, filter(None, stored))
    return sorted(name for name in stored if key(name) in map(key, wanted))
