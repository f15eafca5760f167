"""The record as text, out of one database and into another."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from ledger.errors import LedgerError
from ledger.settlement.context import Context
from ledger.settlement.update import rebuild
from ledger.store import chain, encoding, migrate, payloads, schema, tabular
from ledger.store.chain import Entry
from ledger.store.database import Session

Place = tuple[int, int]
"""An entry's number, and that of one of its parts."""


def texts(session: Session, entries: Mapping[int, Entry]) -> Iterator[tuple[Place, bytes]]:
    """The text of each part of some entries, which run from the first."""
    for table in schema.PAYLOADS:
        for entry, number, _, body in payloads.bodies(session, table, max(entries)):
            if entry not in entries or not 0 < number <= len(entries[entry].parts):
                raise LedgerError(
                    f"The ledger has rows that entry {entry} does not list. Run `forecast-ledger verify`."
                )
            yield (entry, number), encoding.preamble(table, entries[entry].parts[number - 1].salt) + body.to_pybytes()


def load(session: Session, entries: Mapping[int, Entry], parts: Iterable[tuple[Place, bytes]]) -> None:
    """Fills an empty database. Parts that are not given stay withheld."""
    migrate.upgrade(session)
    salts: dict[Place, str] = {}
    for (entry, number), text in parts:
        table = schema.metadata.tables[entries[entry].parts[number - 1].name]
        salts[entry, number], columns = encoding.decode(session, table, text)
        size = tabular.length(columns)
        try:
            session.insert(table, columns | {"entry": np.full(size, entry), "part": np.full(size, number)})
        except session.connection.dialect.loaded_dbapi.IntegrityError as error:
            raise ValueError(f"entry {entry}, part {number} breaks a constraint") from error
    for each in entries.values():
        held = (part._replace(salt=salts.get((each.number, n), "")) for n, part in enumerate(each.parts, 1))
        chain.seal(session, replace(each, parts=tuple(held)))
    rebuild(Context(session, chain.charter(session).quorum))
