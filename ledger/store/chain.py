"""The entries of the hash chain, and the text of their headers."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from ledger import times
from ledger.errors import DatabaseError
from ledger.store.database import Session
from ledger.store.schema import entries, parts

FORMAT = 1
BEFORE_THE_FIRST = "0" * 64

_HEAD = sa.select(entries.c.number, entries.c.hash, entries.c.recorded_at).order_by(entries.c.number.desc()).limit(1)
_PAGE = 1000


def canonical(value: object) -> str:
    """JSON with sorted keys, no spaces and only ASCII."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)


class Part(NamedTuple):
    """What is public about one part of a payload.

    `name` is the table that holds its `size` rows. A part that is not `private` may be withheld from
    a published site only until it is `due`. Its salt is no part of the header, and is empty while
    the part is withheld.
    """

    name: str
    size: int
    private: int
    due: int | None
    sha256: str
    salt: str = ""


@dataclass(frozen=True)
class Entry:
    """One write. Its hash is the SHA-256 of its `header`."""

    number: int
    kind: str
    recorded_at: int
    facts: dict[str, Any]
    previous: str
    parts: tuple[Part, ...]

    @cached_property
    def header(self) -> str:
        return canonical(
            {
                "number": self.number,
                "kind": self.kind,
                "time": times.iso(self.recorded_at),
                "facts": self.facts,
                "previous": self.previous,
                "parts": [dict(zip(Part._fields[:-1], part, strict=False)) for part in self.parts],
            }
        )

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.header.encode()).hexdigest()

    @classmethod
    def parse(cls, header: str) -> Self:
        found = json.loads(header)
        held = tuple(Part(**part) for part in found["parts"])
        time = times.to_instant(found["time"])
        return cls(found["number"], found["kind"], time, found["facts"], found["previous"], held)


class Head(NamedTuple):
    """The latest entry."""

    number: int
    hash: str
    recorded_at: int


@dataclass(frozen=True)
class Charter:
    """What the first entry fixes for good."""

    id: str
    tz: str | None
    quorum: int
    simulated: bool
    format: int = FORMAT

    @property
    def zone(self) -> tzinfo:
        return times.zone(self.tz)


def head(session: Session) -> Head:
    rows = session.rows(_HEAD)
    return Head(*rows[0]) if rows else Head(0, BEFORE_THE_FIRST, 0)


def charter(session: Session) -> Charter:
    facts = session.value(sa.select(entries.c.facts).where(entries.c.number == 1))
    if facts is None:
        raise DatabaseError(f"{session.dialect.name} has the tables but no ledger yet. Run `forecast-ledger init`.")
    try:
        return Charter(**json.loads(facts))
    except (ValueError, TypeError):
        raise DatabaseError(f"Entry 1 of {session.dialect.name} is damaged. Go back to a copy or an export.") from None


def read(session: Session, first: int = 1, last: int | None = None) -> Iterator[tuple[Entry, str]]:
    """The entries in order, each with the hash that was stored for it."""
    last = head(session).number if last is None else last
    while rows := session.rows(
        sa.select(entries).where(entries.c.number.between(first, last)).order_by(entries.c.number).limit(_PAGE)
    ):
        held = defaultdict(list)
        page = parts.c.entry.between(first, rows[-1][0])
        for entry, _, *part in session.rows(sa.select(parts).where(page).order_by(parts.c.entry, parts.c.part)):
            held[entry].append(Part(*part))
        for number, kind, time, facts, previous, stored in rows:
            yield Entry(number, kind, time, _parsed(facts), previous, tuple(held[number])), stored
        first = rows[-1][0] + 1


def _parsed(facts: str) -> Any:
    """Damaged facts are kept as they are, for `verify` to find that they miss their hash."""
    try:
        return json.loads(facts, parse_constant=str, parse_float=str)
    except ValueError:
        return facts


def seal(session: Session, entry: Entry) -> None:
    """Writes the header, after the payload's rows. No row can join the entry from then on."""
    session.insert_rows(parts, [(entry.number, number, *part) for number, part in enumerate(entry.parts, 1)])
    row = (entry.number, entry.kind, entry.recorded_at, canonical(entry.facts), entry.previous, entry.hash)
    session.insert_rows(entries, [row])
