"""The decisions that hold across a ledger, read once for each piece of settlement."""

from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import sqlalchemy as sa

from ledger import times
from ledger.identity.names import Alias, Names
from ledger.records import Score
from ledger.store.database import Session
from ledger.store.expressions import among
from ledger.store.schema import aliases, entries, links, listings, results, retractions, rulings
from ledger.store.writer import Writer

RULING = "(ruling)"
"""The source of the listing by which a ruling names its match."""


class Ruling(NamedTuple):
    entry: int
    recorded_at: int
    void: bool
    winner: str
    score: Score | None
    half_time: Score | None
    kickoff: int | None
    reason: str

    def __str__(self) -> str:
        decided = [
            "void" if self.void else "",
            "{}-{}".format(*self.score) if self.score else "",
            "{}-{} at half time".format(*self.half_time) if self.half_time else "",
            f"won by the {self.winner} side" if self.winner else "",
            f"to have kicked off at {times.iso(self.kickoff)}" if self.kickoff is not None else "",
        ]
        return ", ".join(filter(None, decided))


class Link(NamedTuple):
    entry: int
    recorded_at: int
    target: int


def score(home: int | None, away: int | None) -> Score | None:
    return None if home is None or away is None else (home, away)


def in_force(table: sa.Table) -> sa.ColumnElement[bool]:
    """For queries run by `Context.rows`. With a subquery here, Postgres would scan the whole table."""
    return ~among(table.c.entry, "retracted")


def _timed(table: sa.Table, *names: str) -> sa.Executable:
    columns = (table.c[name] for name in names)
    joined = table.join(entries, entries.c.number == table.c.entry)
    return sa.select(table.c.entry, entries.c.recorded_at, *columns).select_from(joined).order_by(table.c.entry)


_GOALS = ("home_goals", "away_goals", "ht_home_goals", "ht_away_goals")
_RETRACTIONS = _timed(retractions, "target")
_ALIASES = _timed(aliases, "kind", "name", "known", "inferred")
_LINKS = _timed(links, "listing", "target")
_RULINGS = _timed(rulings, "listing", "void", "winner", "kickoff", "reason", *_GOALS)
_SEASON = (
    sa.select(sa.func.min(listings.c.day), sa.func.max(listings.c.day))
    .join(results, results.c.listing == listings.c.id)
    .where(
        *(listings.c[name] == sa.bindparam(name) for name in ("source", "competition", "season")),
        listings.c.source != sa.literal_column("''"),
        results.c.home_goals.is_not(None),
        in_force(results),
    )
)


class Context:
    """Aliases, links, rulings and retractions in force, and how far each source's seasons have got."""

    first_scores_stand = False

    def __init__(self, session: Session, quorum: int) -> None:
        self.session = session
        self.quorum = quorum
        self._seasons: dict[tuple[str, str, str], range] = {}

    @classmethod
    def of(cls, writer: Writer) -> "Context":
        """As things stand after the writer's latest entry."""
        return cls(writer.session, writer.charter.quorum)

    @cached_property
    def retracted(self) -> dict[int, int]:
        """When each retracted entry was retracted."""
        return {target: time for _, time, target in self.session.rows(_RETRACTIONS)}

    @cached_property
    def every_alias(self) -> list[Alias]:
        """Retracted ones too."""
        return [Alias(*row) for row in self.session.rows(_ALIASES)]

    @cached_property
    def names(self) -> Names:
        return Names(alias for alias in self.every_alias if alias.entry not in self.retracted)

    @cached_property
    def links(self) -> dict[int, Link]:
        """The latest link of each listing."""
        rows = self.session.rows(_LINKS)
        return {listing: Link(entry, time, to) for entry, time, listing, to in rows if entry not in self.retracted}

    @cached_property
    def every_ruling(self) -> dict[int, tuple[int, Ruling]]:
        """By entry, each with its listing. Retracted ones too."""
        return {
            entry: (listing, Ruling(entry, time, bool(void), winner, score(h, a), score(ht_h, ht_a), kickoff, reason))
            for entry, time, listing, void, winner, kickoff, reason, h, a, ht_h, ht_a in self.session.rows(_RULINGS)
        }

    @cached_property
    def rulings(self) -> dict[int, list[Ruling]]:
        """By listing, oldest first."""
        found = defaultdict(list)
        for entry, (listing, ruling) in self.every_ruling.items():
            if entry not in self.retracted:
                found[listing].append(ruling)
        return dict(found)

    def rows(self, statement: sa.Executable, **parameters: Any) -> list[tuple[Any, ...]]:
        return self.session.rows(statement, retracted=self.retracted, **parameters)

    def season(self, source: str, competition: str, season: str) -> range:
        """The days from a season's first result up to, but not including, its latest."""
        key = (source, competition, season)
        if key not in self._seasons:
            ((first, last),) = self.rows(_SEASON, source=source, competition=competition, season=season)
            self._seasons[key] = range(0) if first is None else range(first, last)
        return self._seasons[key]
