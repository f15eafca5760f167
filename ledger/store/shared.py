"""Listings, series, digests and grids: values stored once, which other rows refer to by id."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from ledger import grids
from ledger.columns import Ints, ints
from ledger.records import Listing
from ledger.store import schema, tabular
from ledger.store.database import Select, Session
from ledger.store.expressions import among
from ledger.text import fold

Value = tuple[Any, ...]
"""A shared table's row without its id and fingerprint."""

_WORTH_A_QUERY = 1000
"""With more values than this at hand, it is quicker to ask for ids first, and then only for the values not held."""


def fields(table: sa.Table) -> list[sa.Column[Any]]:
    return list(table.c)[2:]


def listing(source: str, listed: Listing) -> Value:
    """A row of `listings`. A forecast's listing has no source."""
    competition, home, away, kickoff, latest, day, neutral, season = listed
    return source, competition, home, away, kickoff, latest, day, 1 if neutral else 0, season


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:5])


_team_hash = lru_cache(maxsize=1 << 16)(_hash)


def pairing(one: str, other: str) -> int:
    """The fingerprint of every listing of two teams, given their folded names in either order."""
    return _team_hash(one) + _team_hash(other)


def fingerprints(table: sa.Table, values: Collection[Value]) -> list[int]:
    if table is schema.listings:
        team = {name: _team_hash(fold(name)) for side in (2, 3) for name in set(map(itemgetter(side), values))}
        return [team[value[2]] + team[value[3]] for value in values]
    return [_hash("\t".join(map(str, value))) for value in values]


@cache
def _select(table: sa.Table, by: str) -> sa.Executable:
    return sa.select(table.c.id, *fields(table)).where(among(table.c[by], "keys"))


@cache
def _ids(table: sa.Table) -> Select:
    return sa.select(table.c.id).where(among(table.c.fingerprint, "keys"))


@cache
def _last_id(table: sa.Table) -> sa.Executable:
    return sa.select(sa.func.max(table.c.id))


def by_id(session: Session, table: sa.Table, ids: Collection[int]) -> dict[int, Value]:
    held = session.interned.get(table, {})
    found = {id_: held[id_] for id_ in ids if id_ in held} if held else {}
    if len(found) < len(ids):
        rest = [id_ for id_ in ids if id_ not in found] if found else ids
        found.update((row[0], row[1:]) for row in session.rows(_select(table, "id"), keys=rest))
    return found


def grid_texts(session: Session, ids: Ints) -> list[str]:
    found = by_id(session, schema.grids, set(ids.tolist()))
    return [found[id_][0] for id_ in ids.tolist()]


def stacks(session: Session, ids: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Those grids, a stack of one shape at a time, each with its positions among the ids."""
    for start in range(0, len(ids), grids.STACK):
        for positions, stack in grids.from_text(grid_texts(session, ids[start : start + grids.STACK])):
            yield start + positions, stack


def ids_of(session: Session, table: sa.Table, keys: Collection[int]) -> list[int]:
    """The ids that have those fingerprints."""
    return list(session.numbers(_ids(table), keys=keys)["id"].tolist())


def by_fingerprint(session: Session, table: sa.Table, keys: Collection[int]) -> dict[int, Value]:
    """The values with those fingerprints, by id."""
    if len(session.interned.get(table, ())) > _WORTH_A_QUERY:
        return by_id(session, table, ids_of(session, table, keys))
    return {row[0]: row[1:] for row in session.rows(_select(table, "fingerprint"), keys=keys)}


def last_id(session: Session, table: sa.Table) -> int:
    return session.value(_last_id(table)) or 0


def intern(session: Session, table: sa.Table, values: Sequence[Value]) -> Ints:
    """The id of each value, stored now if it is new."""
    if not values:
        return ints(())
    wanted = dict.fromkeys(values)
    keys = fingerprints(table, wanted)
    held = by_fingerprint(session, table, set(keys))
    ids = {value: id_ for id_, value in held.items()}
    if new := [value for value in wanted if value not in ids]:
        fresh = range(first := last_id(session, table) + 1, first + len(new))
        keys = keys if len(new) == len(wanted) else fingerprints(table, new)
        named = tabular.from_rows((field.name for field in fields(table)), new)
        session.insert(table, {"id": fresh, "fingerprint": keys, **named})
        ids.update(zip(new, fresh, strict=True))
        held.update(zip(fresh, new, strict=True))
    session.interned[table] = held
    return ints(map(ids.__getitem__, values))
