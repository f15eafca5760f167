"""A ledger as a folder of text. docs/format.md describes it byte for byte."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ledger import times
from ledger.errors import LedgerError
from ledger.proof import record, rules, transfer
from ledger.proof.transfer import Place
from ledger.records import KINDS
from ledger.store import chain
from ledger.store.chain import FORMAT, Entry, Part
from ledger.store.database import Session

MANIFEST, CHAIN, PARTS = "manifest.json", "chain.jsonl", "parts"
MALFORMED = (ValueError, TypeError, KeyError, AttributeError, IndexError, OverflowError, RecursionError, LedgerError)
"""What reading text that no ledger wrote can raise."""


@dataclass(frozen=True)
class Manifest:
    """A public export has the time at which it was `published`. Any other is whole."""

    ledger: str
    entries: int
    head: str
    published: str | None = None
    format: int = FORMAT

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            found = json.loads((folder / MANIFEST).read_bytes())
            if found["format"] <= FORMAT:
                return cls(**found)
        except (OSError, *MALFORMED):
            raise LedgerError(
                f"{folder} has no readable {MANIFEST}. Name a folder made by `export` or `publish`."
            ) from None
        raise LedgerError(f"{folder} has format {found['format']}, which is newer than this program. Upgrade it.")


def part_file(place: Place) -> str:
    return "{}/{:06}-{}.tsv".format(PARTS, *place)


def withholding(entries: dict[int, Entry], now: int, *, upcoming: bool, prices: bool) -> Callable[[Entry, Part], bool]:
    """Which parts a site published at `now` leaves out. A model's parameters go with its public forecasts."""
    public = {
        model
        for entry in entries.values()
        if entry.kind in KINDS.values() and not entry.facts["private"]
        for model in entry.facts["models"]
    }

    def withheld(entry: Entry, part: Part) -> bool:
        if part.name == "models":
            return entry.facts["model"] not in public
        if part.name == "prices":
            return not prices
        return bool(part.private) or (not upcoming and (part.due or 0) > now)

    return withheld


def write(
    session: Session, folder: Path, published: int | None = None, *, upcoming: bool = False, prices: bool = False
) -> Manifest:
    """Writes everything into a new folder, or with `published`, what may be public then."""
    stored = list(chain.read(session))
    entries = {entry.number: entry for entry, _ in stored}
    _require_sound(record.chain_faults(stored))
    withheld = withholding(entries, published, upcoming=upcoming, prices=prices) if published is not None else None
    wanted = {
        (entry.number, number): part
        for entry in entries.values()
        for number, part in enumerate(entry.parts, 1)
        if not (withheld and withheld(entry, part))
    }
    (folder / PARTS).mkdir(parents=True)
    for place, text in transfer.texts(session, entries):
        if place in wanted and hashlib.sha256(text).hexdigest() == wanted[place].sha256:
            (folder / part_file(place)).write_bytes(text)
            del wanted[place]
    _require_sound(f"entry {entry}, part {number} does not match its hash" for entry, number in wanted)
    (folder / CHAIN).write_bytes("".join(f"{entry.header}\n" for entry in entries.values()).encode())
    manifest = Manifest(
        chain.charter(session).id, len(stored), stored[-1][1], None if published is None else times.iso(published)
    )
    (folder / MANIFEST).write_bytes(json.dumps(asdict(manifest), indent=2).encode() + b"\n")
    return manifest


def _require_sound(faults: Iterator[str]) -> None:
    if fault := next(faults, None):
        raise LedgerError(f"The ledger is damaged: {fault}. Run `forecast-ledger verify`.")


class Export:
    """A folder that claims to be an export. Nothing in it is believed until `faults` is empty."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = Manifest.read(folder)
        self.entries: dict[int, Entry] = {}
        self.present: list[Place] = []
        self.withheld: list[Part] = []

    def faults(self) -> list[str]:
        """Reads the chain, and checks each part's file against its hash."""
        try:
            return list(self._chain_faults()) or list(self._part_faults())
        except OSError as error:
            return [f"{error.filename} cannot be read: {error.strerror}"]
        except MALFORMED:
            return [f"{CHAIN} or {MANIFEST} has a value of the wrong kind"]

    def _chain_faults(self) -> Iterator[str]:
        read = []
        for number, line in enumerate((self.folder / CHAIN).read_bytes().removesuffix(b"\n").split(b"\n"), 1):
            try:
                read.append(Entry.parse(line.decode()))
                if read[-1].header.encode() != line:
                    raise ValueError
            except MALFORMED:
                yield f"{CHAIN}, line {number} is not the header of an entry, byte for byte"
                return
        self.entries = {entry.number: entry for entry in read}
        yield from record.chain_faults(
            zip(read, [*(entry.previous for entry in read[1:]), self.manifest.head], strict=True)
        )
        yield from rules.header_faults(read)
        if (len(read), read[0].facts["id"]) != (self.manifest.entries, self.manifest.ledger):
            yield f"{MANIFEST} names another ledger or another number of entries than {CHAIN} has"
        if self.manifest.published and times.to_instant(self.manifest.published) < read[-1].recorded_at:
            yield f"{MANIFEST} dates the publication before the last entry"

    def _part_faults(self) -> Iterator[str]:
        published = self.manifest.published
        may_lack = published and withholding(self.entries, times.to_instant(published), upcoming=False, prices=False)
        for entry in self.entries.values():
            for number, part in enumerate(entry.parts, 1):
                path = self.folder / (name := part_file((entry.number, number)))
                if path.is_file():
                    self.present.append((entry.number, number))
                    if hashlib.sha256(path.read_bytes()).hexdigest() != part.sha256:
                        yield f"{name} does not match its hash in entry {entry.number}"
                elif may_lack and may_lack(entry, part):
                    self.withheld.append(part)
                else:
                    yield f"{name} is missing, and entry {entry.number} does not allow it to be withheld"

    def load(self, session: Session) -> None:
        """Fills an empty database, once `faults` has found none."""
        parts = ((place, (self.folder / part_file(place)).read_bytes()) for place in self.present)
        transfer.load(session, self.entries, parts)
