"""What a write gives back."""

from dataclasses import asdict, dataclass, replace
from textwrap import indent
from typing import Any

from ledger.records import Reading
from ledger.settlement.suggestions import Unsettled
from ledger.text import counted

_UNSETTLED_SHOWN = 10
_IGNORED_SHOWN = 12


@dataclass(frozen=True)
class Receipt:
    """What a write did.

    `entry` is its entry's number (the last, for several files), or None if nothing changed. The counts
    are of forecasts, one for each fixture and market, or of matches with a score. `first` reads the
    first row back in words. `notes` are whatever else the user should know. `unsettled` are
    the forecasts, within the dates of a results file, that it left without a result.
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
    unsettled: tuple[Unsettled, ...] = ()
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
                lines.append(f"  Ignored columns: {self._named(reading.ignored)}")
        lines += [f"  {note}" for note in self.notes]
        if self.unsettled:
            lines.append(f"Still without a result: forecasts of {counted(len(self.unsettled), 'match', 'matches')}")
            lines += [indent(str(each), "  ") for each in self.unsettled[:_UNSETTLED_SHOWN]]
        if len(self.unsettled) > _UNSETTLED_SHOWN:
            lines.append("  ... and more; --json has them all.")
        return "\n".join(lines)

    def _named(self, ignored: tuple[str, ...]) -> str:
        """A provider's file can have a hundred."""
        if self.dry_run or (more := len(ignored) - _IGNORED_SHOWN) <= 0:
            return ", ".join(ignored)
        return f"{', '.join(ignored[:_IGNORED_SHOWN])} and {more:,} more; --json names them all"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def marked(receipt: Receipt, *, simulated: bool, dry_run: bool) -> Receipt:
    """The receipt as its caller gets it. A dry run's entry was rolled back, so it names none."""
    return replace(receipt, entry=None if dry_run else receipt.entry, simulated=simulated, dry_run=dry_run)
