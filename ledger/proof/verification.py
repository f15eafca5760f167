"""`verify`: every check, and what passing them proves."""

from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from ledger.proof import derived, record
from ledger.settlement.context import Context
from ledger.store import chain
from ledger.store.database import Session

_FAULTS_SHOWN = 50


@dataclass(frozen=True)
class Verification:
    """The outcome of `verify`. It is true only if there are no `faults`."""

    ledger: str
    entries: int
    head: str
    simulated: bool
    faults: tuple[str, ...]

    def __bool__(self) -> bool:
        return not self.faults

    def to_dict(self) -> dict[str, Any]:
        return {"ok": bool(self), **asdict(self)}

    def __str__(self) -> str:
        name = f"{'Simulated ledger' if self.simulated else 'Ledger'} {self.ledger}"
        if self.faults:
            return "\n".join([f"{name} FAILED verification:", *(f"  {fault}" for fault in self.faults)])
        return f"{name} verifies: {self.entries:,} entries, head {self.head}"


def verify(session: Session) -> Verification:
    charter, head = chain.charter(session), chain.head(session)
    faults = list(islice(record.chain_faults(chain.read(session)), _FAULTS_SHOWN))
    faults += islice(record.payload_faults(session), _FAULTS_SHOWN)
    if not faults and (faults := list(islice(derived.faults(Context(session, charter.quorum)), _FAULTS_SHOWN))):
        faults.append("The record itself is sound, so `forecast-ledger rebuild` mends the tables.")
    return Verification(charter.id, head.number, head.hash, charter.simulated, tuple(faults))
