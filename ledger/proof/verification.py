"""`verify`: every check of a record, and what passing them proves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any

from ledger import times, witnesses
from ledger.proof import derived, record, rules
from ledger.proof.exports import MALFORMED, Export
from ledger.settlement.context import Context
from ledger.store import chain
from ledger.store.database import Session, in_bulk
from ledger.text import counted
from ledger.witnesses import Checkpoint, Paths, Stamp

NEVER_PROVED = (
    "that no second ledger exists: only checkpoints posted before kickoff expose a fork",
    "that the named model made the numbers, that a backtest is free of leaks, or that a source is honest",
)

_FAULTS_SHOWN = 50


@dataclass(frozen=True)
class Verification:
    """The outcome of `verify`. It is true only if there are no `faults`."""

    ledger: str
    entries: int
    head: str
    simulated: bool
    faults: tuple[str, ...]
    proved: tuple[str, ...] = ()
    not_proved: tuple[str, ...] = ()

    def failed(self, faults: Iterable[str]) -> "Verification":
        return replace(self, faults=tuple(faults), proved=(), not_proved=())

    def __bool__(self) -> bool:
        return not self.faults

    def to_dict(self) -> dict[str, Any]:
        return {"ok": bool(self), **asdict(self)}

    def __str__(self) -> str:
        name = f"{'Simulated ledger' if self.simulated else 'Ledger'} {self.ledger}"
        if self.faults:
            return "\n".join([f"{name} FAILED verification:", *(f"  {fault}" for fault in self.faults)])
        lines = [f"{name} verifies: {counted(self.entries, 'entry', 'entries')}, head {self.head}"]
        for title, claims in (("Proved:", self.proved), ("Not proved:", self.not_proved)):
            lines += [title, *(f"  {claim}" for claim in claims)]
        return "\n".join(lines)


def first(faults: Iterable[str]) -> list[str]:
    return list(islice(faults, _FAULTS_SHOWN))


@in_bulk()
def of_ledger(session: Session, ca: Paths, posted: Sequence[Checkpoint]) -> Verification:
    faults = _record_faults(session)
    try:
        if not faults and (faults := first(derived.faults(Context(session, chain.charter(session).quorum)))):
            faults.append("The record itself is sound, so `forecast-ledger rebuild` mends the tables.")
    except (ValueError, KeyError):
        faults = ["a table has a value that no ledger writes. If `forecast-ledger rebuild` fails, it is in the record"]
    return _conclude(session, faults, ca, posted, "the stored links, states and scores follow from the record")


@in_bulk()
def of_export(export: Export, session: Session, ca: Paths, posted: Sequence[Checkpoint]) -> Verification:
    """Loads the export into an empty database as it goes."""
    if not (faults := first(export.faults())):
        try:
            export.load(session)
            faults = _record_faults(session, len(export.withheld))
        except MALFORMED as error:
            cause = type(error).__name__
            faults = [f"the parts match their hashes, but are not rows that a ledger could hold ({cause})"]
    manifest = export.manifest
    if faults:
        return Verification(manifest.ledger, manifest.entries, manifest.head, False, tuple(faults))
    due = f"nothing that was due by its time of publication, {manifest.published}, is missing"
    return _conclude(session, [], ca, posted, due if manifest.published else "no part is missing")


def _record_faults(session: Session, withheld: int = 0) -> list[str]:
    faults = first(record.chain_faults(chain.read(session))) + first(record.payload_faults(session, withheld))
    if faults:
        return faults
    try:
        return first(rules.header_faults(entry for entry, _ in chain.read(session))) or first(rules.row_faults(session))
    except MALFORMED:
        return ["an entry's header has facts that no ledger writes"]


def _conclude(session: Session, faults: list[str], ca: Paths, posted: Sequence[Checkpoint], also: str) -> Verification:
    now = Checkpoint.of(session)
    stamps = [] if faults else witnesses.stored(session, ca)
    faults += first(f"entry {stamp.entry}: its stamp is not valid: {stamp.fault}" for stamp in stamps if stamp.fault)
    faults += first(
        f"the checkpoint posted for entry {each.entries} of ledger {each.ledger} is not in this record: "
        "it was rewritten or cut short, or is another ledger"
        for each in posted
        if not record.holds(session, each)
    )
    proved = ["the entries form one unbroken chain, and every row matches its hash", also]
    if posted:
        proved.append(f"entries 1 to {max(each.entries for each in posted)} are those of the posted checkpoints")
    if trusted := [stamp for stamp in stamps if stamp.trusted]:
        last = max(trusted, key=lambda stamp: stamp.checkpoint.entries)
        proved.append(
            f"entries 1 to {last.checkpoint.entries} existed by {times.iso(last.time)}, says {last.authority} "
            f"({counted(len(trusted), 'trusted stamp')} in all; the report counts the forecasts stamped in time)"
        )
    claims = ((), ()) if faults else (tuple(proved), (*_doubts(now, stamps, posted), *NEVER_PROVED))
    return Verification(now.ledger, now.entries, now.head, now.simulated, tuple(faults), *claims)


def _doubts(now: Checkpoint, stamps: list[Stamp], posted: Sequence[Checkpoint]) -> Iterator[str]:
    if now.simulated:
        yield "anything about real time: the ledger's clock was set by hand"
    trusted = [stamp for stamp in stamps if stamp.trusted]
    covered = max((stamp.checkpoint.entries for stamp in trusted), default=0)
    if set(range(covered + 1, now.entries + 1)) - {stamp.entry for stamp in trusted}:
        yield f"when entries from {covered + 1} on were made: no trusted stamp covers them, so they are self-timed"
    if strangers := sorted({stamp.authority for stamp in stamps if not stamp.trusted}):
        yield f"the stamps of {', '.join(strangers)}: its root is not trusted here (see --ca)"
    if not posted:
        yield "that the record was never rewritten or cut short: give --checkpoint with a line posted earlier"
