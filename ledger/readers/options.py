"""What a user can say about a file that the file does not say itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ledger.records import Listing

Units: TypeAlias = Literal["probability", "percent", "odds"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read one file.

    `tz` is the zone of the file's times, and `ledger_tz` the ledger's. `competition` overrides a
    competition column. `mapping` takes the file's headers to ours, or to `ignore`. `markets` are those
    that a grid yields. `next_meeting` takes a home and an away team to their listing, for forecasts without
    dates. `progress` is told the stage, the steps done and the steps in all.
    """

    tz: str | None = None
    ledger_tz: str | None = None
    dayfirst: bool | None = None
    competition: str | None = None
    units: Units | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    no_extra_time: bool = False
    markets: Sequence[str] | None = None
    next_meeting: Callable[[str, str], Listing | None] | None = None
    progress: Callable[[str, int, int], None] | None = None

    def report(self, stage: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(stage, done, total)
