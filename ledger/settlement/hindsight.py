"""Decisions that people took, whether they came after kickoff, and how forecasts would stand without those."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import sqlalchemy as sa

from ledger import times
from ledger.identity.names import Alias, Tie
from ledger.records import Listing
from ledger.settlement import judging
from ledger.settlement.context import Context
from ledger.settlement.plan import Fixture, plan
from ledger.store import schema, shared

Teams = frozenset[tuple[str, str]]

_l, _p, _x, _e = schema.listings.c, schema.placements.c, schema.fixtures.c, schema.entries.c
_r, _k = schema.retractions.c, schema.links.c
_LISTING = shared.fields(schema.listings)[1:]
_NEVER = 2**62


class Decision(NamedTuple):
    """`due` is the earliest kickoff that it bears on, and `teams` those whose matches it may have changed."""

    entry: int
    kind: str
    recorded_at: int
    text: str
    reason: str = ""
    due: int = _NEVER
    teams: Teams = frozenset()
    target: int = 0

    @property
    def after_kickoff(self) -> bool:
        return self.recorded_at >= self.due


def decisions(context: Context) -> list[Decision]:
    """Every ruling, correction and retraction, and each alias and link made by hand, in order."""
    made = [*_rulings(context), *_links(context), *_aliases(context)]
    found = [*made, *_corrections(context), *_retractions(context, {each.entry: each for each in made})]
    by_hand = {alias.entry for alias in context.every_alias if not alias.inferred}
    return sorted((each for each in found if each.kind != "alias" or each.entry in by_hand), key=lambda each: each[:4])


def _on_listings(
    context: Context, table: sa.Table, *columns: sa.ColumnElement[Any]
) -> Iterator[tuple[Decision, Listing, list[Any]]]:
    """A blank decision for each row of a table that refers to a listing."""
    statement = (
        sa.select(table.c.entry, _e.recorded_at, sa.func.coalesce(_x.kickoff, _l.kickoff), *_LISTING, *columns)
        .join_from(table, schema.entries, _e.number == table.c.entry)
        .join(schema.listings, _l.id == table.c.listing)
        .outerjoin(schema.placements, (_p.listing == _l.id) & (_p.entry == 0))
        .outerjoin(schema.fixtures, _x.id == _p.fixture)
    )
    for entry, time, kickoff, *rest in context.session.rows(statement):
        listing = Listing._make(rest[: len(_LISTING)])
        yield Decision(entry, "", time, "", "", kickoff, frozenset([listing[1:3]])), listing, rest[len(_LISTING) :]


def _rulings(context: Context) -> Iterator[Decision]:
    for blank, listing, _ in _on_listings(context, schema.rulings):
        ruling = context.every_ruling[blank.entry][1]
        # A ruled kickoff cannot vouch for its own ruling having come before it.
        due = blank.due if ruling.kickoff is None else min(blank.due, listing.kickoff)
        yield blank._replace(kind="ruling", text=f"{listing} is ruled {ruling}", reason=ruling.reason, due=due)


def _links(context: Context) -> Iterator[Decision]:
    other = schema.listings.alias("other")
    target = sa.select(other.c.day).where(other.c.id == _k.target)
    found = {
        blank.entry: blank._replace(kind="link", text=f"{listing} is the match on {times.to_date(day)}")
        for blank, listing, (day,) in sorted(
            _on_listings(context, schema.links, target.scalar_subquery()), key=lambda row: row[1]
        )
    }
    yield from found.values()


def _aliases(context: Context) -> Iterator[Decision]:
    """Those made by hand, and inferred ones that were retracted."""
    if not (aliases := [each for each in context.every_alias if not each.inferred or each.entry in context.retracted]):
        return
    listed = context.session.rows(
        sa.select(_l.competition, _l.home, _l.away, sa.func.min(_p.deadline))
        .join(schema.placements, _p.listing == _l.id)
        .where(_l.source == "")
        .group_by(_l.competition, _l.home, _l.away)
    )
    for alias in aliases:
        touched = [row for row in listed if _names(context, alias, row)]
        due = min((row[3] for row in touched), default=_NEVER)
        yield Decision(
            alias.entry, "alias", alias.recorded_at, str(alias), "", due, frozenset(row[1:3] for row in touched)
        )


def _names(context: Context, alias: Alias, row: tuple[str, ...]) -> bool:
    key = (context.names.teams if alias.kind == Tie.TEAM else context.names.competitions).key
    return bool(
        {key(alias.name), key(alias.known)}.intersection(map(key, row[1:3] if alias.kind == Tie.TEAM else row[:1]))
    )


def _corrections(context: Context) -> Iterator[Decision]:
    statement = sa.select(_x.corrected, _e.recorded_at, _x.home, _x.away, _x.day, _x.kickoff)
    statement = statement.join(schema.entries, _e.number == _x.corrected).where(_x.corrected > sa.literal_column("0"))
    for entry, time, home, away, day, kickoff in context.session.rows(statement):
        text = f"A source changed its score of {home} v {away}, {times.to_date(day)}"
        yield Decision(entry, "correction", time, text, "", kickoff, frozenset([(home, away)]))


def _retractions(context: Context, made: dict[int, Decision]) -> Iterator[Decision]:
    target = schema.entries.alias("target")
    statement = (
        sa.select(_r.entry, _e.recorded_at, _r.target, target.c.kind, _r.reason)
        .join_from(schema.retractions, schema.entries, _e.number == _r.entry)
        .join(target, target.c.number == _r.target)
    )
    for entry, time, number, kind, reason in context.session.rows(statement):
        due, teams = made[number][5:7] if number in made else _bearing(context, kind, number)
        yield Decision(entry, "retraction", time, f"Entry {number} ({kind}) is retracted", reason, due, teams, number)


def _bearing(context: Context, kind: str, entry: int) -> tuple[int, Teams]:
    """A retracted backtest or price bears on no live forecast."""
    if kind == "results":
        rows = context.session.rows(
            sa.select(_l.kickoff, _l.home, _l.away)
            .join(schema.results, schema.results.c.listing == _l.id)
            .where(schema.results.c.entry == entry)
        )
    elif kind in ("log", "history"):
        states = schema.forecast_states.c
        rows = context.session.rows(
            sa.select(states.deadline, _l.home, _l.away)
            .join(schema.listings, _l.id == states.listing)
            .where(states.entry == entry)
        )
    else:
        rows = []
    return min((row[0] for row in rows), default=_NEVER), frozenset(row[1:] for row in rows)


class _Sceptic(Context):
    """The ledger as it would be had no one decided anything after kickoff.

    Aliases and links stay, since they also serve later matches; `standings` drops what rests on late ones.
    """

    first_scores_stand = True

    def __init__(self, context: Context, late: list[Decision]) -> None:
        super().__init__(context.session, context.quorum)
        self._context, self._late = context, late

    @cached_property
    def retracted(self) -> dict[int, int]:
        restored = {each.target for each in self._late}
        ignored = {each.entry: each.recorded_at for each in self._late if each.kind == "ruling"}
        return {entry: time for entry, time in self._context.retracted.items() if entry not in restored} | ignored


def standings(context: Context, late: list[Decision]) -> Iterator[tuple[int, dict[int, Fixture], judging.Table]]:
    """The standings that late decisions may have changed: as they are (-1), and as they would be without (+1)."""
    sceptic, teams = _Sceptic(context, late), {pair for each in late for pair in each.teams}
    without = plan(sceptic, {sceptic.names.pair(*pair) for pair in teams})
    present = plan(
        context, {context.names.pair(*row.listing[1:3]) for pairing in without.pairings for row in pairing.rows}
    )
    for sign, judge, planned in ((-1, context, present), (1, sceptic, without)):
        for _, judged in judging.judge(judge, planned.fixtures.values(), planned.placements):
            kept = judged["hindsight"] <= judged["entry"] if sign > 0 else slice(None)
            yield sign, planned.fixtures, {name: column[kept] for name, column in judged.items()}
