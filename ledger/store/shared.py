"""Listings, series, digests and grids: values stored once, which other rows refer to by id."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

import sqlalchemy as sa

from ledger import grids
from ledger.columns import Ints, ints
from ledger.records import Listing
from ledger.store import schema
from ledger.store.database import Session
from ledger.store.dialects import among
from ledger.text import fold

Value = tuple[Any, ...]
"""A shared table's row without its id and fingerprint."""


def fields(table: sa.Table) -> list[sa.Column[Any]]:
    return list(table.c)[2:]


def listing(source: str, listed: Listing) -> Value:
    """A row of `listings`. A forecast's listing has no source."""
    return source, *listed[:6], int(listed.neutral), listed.season


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:5])


_team_hash = lru_cache(maxsize=1 << 16)(_hash)


def pairing(one: str, other: str) -> int:
    """The fingerprint of every listing of two teams, given their folded names in either order."""
    return _team_hash(one) + _team_hash(other)


def fingerprints(table: sa.Table, values: Collection[Value]) -> list[int]:
    if table is schema.listings:
        return [pairing(fold(value[2]), fold(value[3])) for value in values]
    return [_hash("\t".join(map(str, value))) for value in values]


@cache
def _select(table: sa.Table, by: str) -> sa.Executable:
    return sa.select(table.c.id, *fields(table)).where(among(table.c[by], "keys"))


@cache
def _last_id(table: sa.Table) -> sa.Executable:
    return sa.select(sa.func.max(table.c.id))


def by_id(session: Session, table: sa.Table, ids: Collection[int]) -> dict[int, Value]:
    return {row[0]: row[1:] for row in session.rows(_select(table, "id"), keys=ids)} if ids else {}


def grid_texts(session: Session, ids: Ints) -> list[str]:
    found = by_id(session, schema.grids, set(ids.tolist()))
    return [found[id_][0] for id_ in ids.tolist()]


def stacks(session: Session, ids: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Those grids, a stack of one shape at a time, each with its positions among the ids."""
    for start in range(0, len(ids), grids.STACK):
        for positions, stack in grids.from_text(grid_texts(session, ids[start : start + grids.STACK])):
            yield start + positions, stack


def by_fingerprint(session: Session, table: sa.Table, keys: Collection[int]) -> list[Value]:
    """The rows with those fingerprints, each with its id first."""
    return session.rows(_select(table, "fingerprint"), keys=keys)


def last_id(session: Session, table: sa.Table) -> int:
    return session.value(_last_id(table)) or 0


def intern(session: Session, table: sa.Table, values: Sequence[Value]) -> Ints:
    """The id of each value, stored now if it is new."""
    if not values:
        return ints(())
    wanted = dict.fromkeys(values)
    keys = fingerprints(table, wanted)
    ids = {row[1:]: row[0] for row in by_fingerprint(session, table, set(keys))}
    if new := [(key, value) for key, value in zip(keys, wanted, strict=True) if value not in ids]:
        rows = [(id_, key, *value) for id_, (key, value) in enumerate(new, last_id(session, table) + 1)]
        session.insert_rows(table, rows)
        ids.update((value, row[0]) for (_, value), row in zip(new, rows, strict=True))
    return ints(map(ids.__getitem__, values))
