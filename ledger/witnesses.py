"""Checkpoints, and the timestamps that outside authorities have given over them."""

import base64
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import sqlalchemy as sa

from ledger.errors import LedgerError
from ledger.store import chain
from ledger.store.database import Session
from ledger.store.schema import entries, stamps

Paths = Sequence[str | os.PathLike[str]]

_LINE = re.compile(rb"forecast-ledger v1\s+([0-9a-f]{32})\s+([0-9]{1,12})\s+([0-9a-f]{64})")
_STAMPS = (
    sa.select(stamps.c.entry, stamps.c.covers, entries.c.hash, stamps.c.token)
    .join(entries, entries.c.number == stamps.c.covers)
    .order_by(stamps.c.entry)
)


@dataclass(frozen=True)
class Checkpoint:
    """One line that commits to a ledger's first `entries` entries. It gives nothing else away."""

    ledger: str
    entries: int
    head: str
    simulated: bool = False

    @classmethod
    def of(cls, session: Session) -> Self:
        charter, head = chain.charter(session), chain.head(session)
        return cls(charter.id, head.number, head.hash, charter.simulated)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> list[Self]:
        """Every checkpoint in a file, whatever text is around them."""
        try:
            data = Path(path).read_bytes().replace(b"\0", b"")  # The line is ASCII, even when saved as UTF-16.
        except OSError as error:
            raise LedgerError(f"Cannot read the checkpoint file {path}: {error.strerror}.") from None
        found = [cls(id_.decode(), int(count), head.decode()) for id_, count, head in _LINE.findall(data)]
        if not found or len(found) != data.count(b"forecast-ledger v1"):
            raise LedgerError(f"{path} lacks a whole checkpoint line. Each is: forecast-ledger v1 ID ENTRIES HEAD.")
        return found

    def __str__(self) -> str:
        return f"forecast-ledger v1 {self.ledger} {self.entries} {self.head}{' simulated' if self.simulated else ''}"

    def to_dict(self) -> dict[str, object]:
        return vars(self) | {"line": str(self)}

    @property
    def message(self) -> bytes:
        """What a stamp is over."""
        return f"{self}\n".encode()


class Stamp(NamedTuple):
    """A stored timestamp. `time` is the latest that it could have been given. One with a `fault` is worthless."""

    entry: int
    checkpoint: Checkpoint
    token: bytes
    time: int = 0
    authority: str = ""
    trusted: bool = False
    fault: str = ""


def stored(session: Session, ca: Paths) -> list[Stamp]:
    """Every stamp, checked against the packaged roots and `ca`. No root ever comes from the ledger."""
    if not (rows := session.rows(_STAMPS)):
        return []
    from ledger.stamps import Roots, StampError, attest

    roots, charter, found = Roots.load(ca), chain.charter(session), []
    for entry, covers, head, text in rows:
        checkpoint, token = Checkpoint(charter.id, covers, head, charter.simulated), b""
        try:
            said = attest(token := base64.b64decode(text), checkpoint.message, roots)
            found.append(Stamp(entry, checkpoint, token, said.time, said.authority, said.trusted))
        except (StampError, ValueError) as error:
            found.append(Stamp(entry, checkpoint, token, fault=str(error)))
    return found
