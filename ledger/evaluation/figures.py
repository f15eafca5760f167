"""Everything that a report says, as plain values. Their names are the keys of its JSON."""

from dataclasses import dataclass

from ledger.stats import Bin


@dataclass(frozen=True)
class About:
    """The ledger, and the moment in its life that the figures describe."""

    id: str
    entries: int
    head: str
    simulated: bool
    recorded_at: str


@dataclass(frozen=True)
class Calibration:
    ece: float | None
    mce: float | None
    ece_floor: float | None
    bins: tuple[Bin, ...]


@dataclass(frozen=True)
class SeriesFigures:
    model: str
    version: str
    market: str
    definition: str
    track: str
    private: bool
    first_kickoff: str
    last_kickoff: str
    counts: dict[str, int]
    leaks: int
    impossible: int
    brier: float | None
    log_loss: float | None
    rps: float | None
    binning: str
    calibration: dict[str, Calibration]


@dataclass(frozen=True)
class Figures:
    ledger: About
    series: tuple[SeriesFigures, ...]
