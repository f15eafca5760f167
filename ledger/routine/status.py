"""What needs attention, and what a user has acknowledged. Neither is part of the record, or changes a report."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import Any, Literal, TypeAlias

from ledger.errors import LedgerError
from ledger.store import settings
from ledger.store.database import Session
from ledger.text import counted

Kind: TypeAlias = Literal["disputed", "overdue", "unforecast", "unlinked", "unstamped", "drift", "sync"]

_TITLES: dict[Kind, str] = {
    "disputed": "Disputed",
    "overdue": "Overdue",
    "unforecast": "About to start with no forecast",
    "unlinked": "Names that may be one team",
    "unstamped": "Not stamped",
    "drift": "Drift alarms",
    "sync": "Sources that failed",
}
_TOPIC = "acknowledged"
_SHOWN = 10


@dataclass(frozen=True)
class Item:
    """One thing to attend to, with the commands that mend it. Its `id` stays the same from day to day."""

    id: str
    kind: Kind
    text: str
    commands: tuple[str, ...] = ()
    acknowledged: bool = False

    @classmethod
    def about(cls, kind: Kind, subject: object, text: str, *commands: str) -> "Item":
        return cls(hashlib.sha256(f"{kind} {subject}".encode()).hexdigest()[:8], kind, text, commands)

    @property
    def failing(self) -> bool:
        return self.kind in ("disputed", "overdue") and not self.acknowledged


@dataclass(frozen=True)
class Status:
    """It is true unless something overdue or disputed has not been acknowledged."""

    items: tuple[Item, ...]
    simulated: bool

    @classmethod
    def of(cls, session: Session, items: Iterable[Item], simulated: bool) -> "Status":
        known = settings.read(session, _TOPIC)
        marked = {item.id: replace(item, acknowledged=item.id in known) for item in items}
        return cls(tuple(sorted(marked.values(), key=lambda item: list(_TITLES).index(item.kind))), simulated)

    def __bool__(self) -> bool:
        return not any(item.failing for item in self.items)

    def to_dict(self) -> dict[str, Any]:
        return {"ok": bool(self), **asdict(self)}

    def text(self, *, everything: bool = False) -> str:
        shown = [item for item in self.items if everything or not item.acknowledged]
        lines = list(_lines(shown, None if everything else _SHOWN)) or ["Nothing needs attention."]
        if hidden := len(self.items) - len(shown):
            lines.append(f"{counted(hidden, 'item')} acknowledged; `status --all` shows everything.")
        if not self:
            lines.append("To let an item stand: forecast-ledger status --acknowledge ID")
        return "\n".join(lines + ["This ledger is simulated."] * self.simulated)

    def __str__(self) -> str:
        return self.text()


def _lines(items: list[Item], most: int | None) -> Iterator[str]:
    for kind, group in groupby(items, lambda item: item.kind):
        these = list(group)
        yield f"{_TITLES[kind]}:"
        for item in these[:most]:
            yield f"  [{item.id}] {item.text}{' (acknowledged)' * item.acknowledged}"
            yield from (f"      {line}" for line in item.commands)
        if more := len(these) - len(these[:most]):
            yield f"  ... and {more:,} more; `status --all` shows them."


def acknowledge(session: Session, status: Status, ids: Iterable[str], *, undo: bool) -> None:
    """`all` stands for every item that there is now."""
    wanted, present = set(ids), {item.id for item in status.items}
    if unknown := wanted - present - {"all"}:
        raise LedgerError(f"No item has the id {min(unknown)!r}. `status --all` gives each one's in brackets.")
    for id_ in present if "all" in wanted else wanted:
        settings.write(session, _TOPIC, id_, "" if undo else "yes")
