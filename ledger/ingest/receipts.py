"""What a write gives back."""

from dataclasses import asdict, dataclass
from typing import Any

from ledger.records import Reading


@dataclass(frozen=True)
class Receipt:
    """What a write did.

    `entry` is its entry's number (the last, for several files), or None if nothing changed. The counts
    are of forecasts, one for each fixture and market, or of matches with a score. `first` reads the
    first row back in words. `notes` are whatever else the user should know.
    """

    entry: int | None
    summary: str
    recorded: int = 0
    unchanged: int = 0
    left_out: int = 0
    rescaled: int = 0
    first: str = ""
    notes: tuple[str, ...] = ()
    readings: tuple[Reading, ...] = ()
    simulated: bool = False
    dry_run: bool = False

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        lead = "Dry run" if self.dry_run else "No change" if self.entry is None else f"Entry {self.entry}"
        lines = [f"{lead}{' (simulated)' if self.simulated else ''}: {self.summary}"]
        if self.first:
            lines.append(f"  First row: {self.first}")
        for reading in self.readings:
            if reading.notes:
                lines.append(f"  Read {reading.origin}: {'; '.join(reading.notes)}")
            if reading.ignored:
                lines.append(f"  Ignored columns: {', '.join(reading.ignored)}")
        return "\n".join([*lines, *(f"  {note}" for note in self.notes)])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))
