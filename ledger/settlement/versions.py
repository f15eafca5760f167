"""Every model version that the chain's headers name, so that none can be hidden, not even a private one."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from ledger import times
from ledger.records import KINDS, Model, Track
from ledger.store.database import Session
from ledger.store.schema import entries, models

IMPORTED = "imported"

_HEADERS = (
    sa.select(entries.c.number, entries.c.recorded_at, entries.c.facts, models.c.parameters, models.c.revision)
    .outerjoin(models, models.c.entry == entries.c.number)
    .where(entries.c.kind.in_([*KINDS.values(), "model"]))
    .order_by(entries.c.number)
)


@dataclass(frozen=True)
class Version:
    """`entries` counts those with its forecasts, by track. It is `public` if any of them is.

    `primary_since` is when it was last named the primary version, and `primary` whether it still is. A
    recalibrated version has a `parent` and a `method`. `backtests` says for each market how they were made.
    """

    model: str
    version: str
    first_entry: int
    first_recorded: str
    entries: dict[str, int] = field(default_factory=dict)
    live_entry: int | None = None
    public: bool = False
    primary: bool = False
    primary_since: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    revision: str = ""
    parent: str | None = None
    method: str | None = None
    backtests: dict[str, list[str]] = field(default_factory=dict)

    @property
    def described(self) -> str:
        """Its origin and parameters, in a line."""
        origin = [f"{self.method} recalibration of {self.parent}"] if self.parent else []
        return ", ".join([*origin, *(f"{name}={value}" for name, value in self.parameters.items())])


def versions(session: Session) -> dict[Model, Version]:
    """In the order in which they first appeared. `live_entry` is a version's first prospective one."""
    found: dict[Model, Version] = {}
    primary = None
    for entry, time, text, parameters, revision in session.rows(_HEADERS):
        facts = json.loads(text)
        for model in map(Model.parse, facts.get("models") or [facts["model"]]):
            known = found.get(model) or Version(*model, entry, times.iso(time))
            if track := facts.get("track"):
                known.entries[track] = known.entries.get(track, 0) + 1
                live = known.live_entry or (entry if track == Track.PROSPECTIVE else None)
                known = replace(known, live_entry=live, public=known.public or not facts["private"])
                known = _with_origin(known, facts)
            if parameters is not None:
                known = replace(known, parameters=json.loads(parameters), revision=revision)
            if facts.get("primary"):
                primary, known = model, replace(known, primary_since=times.iso(time))
            found[model] = known
    if primary is not None:
        found[primary] = replace(found[primary], primary=True)
    return found


def _with_origin(known: Version, facts: dict[str, Any]) -> Version:
    method = facts.get("method", {"name": IMPORTED})
    for market in facts["markets"] if facts["track"] == Track.BACKTEST else ():
        known.backtests[market] = sorted({*known.backtests.get(market, ()), method["name"]})
    return replace(known, parent=method["parent"], method=method["name"]) if "parent" in method else known
