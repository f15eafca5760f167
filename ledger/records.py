"""What files say, once read: the values that pass from the readers to the record."""

from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from typing import NamedTuple, Self

from ledger import times
from ledger.columns import Flags, Ints
from ledger.errors import LedgerError
from ledger.markets import Market
from ledger.text import clean

Score = tuple[int, int]


class Track(StrEnum):
    """How much a forecast's timing can be trusted."""

    PROSPECTIVE = "prospective"
    CLAIMED = "claimed"
    BACKTEST = "backtest"


KINDS: dict[str, str] = {Track.PROSPECTIVE: "log", Track.BACKTEST: "backtest", Track.CLAIMED: "history"}
"""The kind of entry that records each track."""


class State(IntEnum):
    """A forecast is in the first of these states that applies."""

    RETRACTED = 0
    LATE = 1
    SUPERSEDED = 2
    VOID = 3
    DISPUTED = 4
    SCORED = 5
    OVERDUE = 6
    PENDING = 7

    def __str__(self) -> str:
        return self.name.lower()


class Status(StrEnum):
    """What a source says of a match. Only the first three come with a score."""

    FINISHED = "finished"
    AWARDED = "awarded"
    LOOKS_AWARDED = "looks_awarded"
    SCHEDULED = "scheduled"
    IN_PLAY = "in_play"
    POSTPONED = "postponed"
    SUSPENDED = "suspended"
    ABANDONED = "abandoned"
    CANCELLED = "cancelled"


class Model(NamedTuple):
    """One version of a model."""

    name: str
    version: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads NAME@VERSION. Without a version, it is version 1."""
        name, at, version = text.rpartition("@")
        model = cls(clean(name if at else text, "the model's name"), clean(version, "the version") if at else "1")
        if not all(model):
            raise LedgerError(f"{text!r} does not name a model. Write NAME@VERSION, such as poisson@1.")
        return model

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


class Listing(NamedTuple):
    """A match as one file wrote it. Text has been through `text.clean`, and is empty when not given.

    With a time of day, `kickoff` and `latest` are both that instant, and `day` is its date in the
    ledger's zone. With a bare date, `day` is that date and they are its start and its end.
    """

    competition: str
    home: str
    away: str
    kickoff: int
    latest: int
    day: int
    neutral: bool = False
    season: str = ""

    @property
    def timed(self) -> bool:
        return self.kickoff == self.latest

    @property
    def when(self) -> str:
        return times.iso(self.kickoff) if self.timed else times.to_date(self.day).isoformat()

    def __str__(self) -> str:
        return f"{self.home} v {self.away}, {self.when}" + (f" ({self.competition})" if self.competition else "")


@dataclass(frozen=True)
class Reading:
    """How a file was read, for its receipt.

    `notes` are short phrases on what was decided: layout, columns, units, zone, date order.
    """

    origin: str
    notes: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()


@dataclass(frozen=True)
class Forecasts:
    """A checked batch of forecasts, in columns, with one row for each fixture and market.

    `listing`, `model`, `market`, `snapshot` and `grid` index the lists of distinct values above them.
    `snapshot`, `grid`, `made_at` and `data_through` are `MISSING` where not given. `p` has three columns
    of billionths, in the order of the market's outcomes, and 0 where it has fewer.
    """

    reading: Reading
    listings: list[Listing]
    models: list[Model]
    markets: list[Market]
    snapshots: list[str]
    grids: list[str]
    listing: Ints
    model: Ints
    market: Ints
    snapshot: Ints
    made_at: Ints
    data_through: Ints
    p: Ints
    grid: Ints
    rescaled: int = 0
    left_out: int = 0

    def __len__(self) -> int:
        return len(self.listing)

    def take(self, rows: Flags | Ints) -> Self:
        """The batch with only those rows."""
        return replace(
            self,
            listing=self.listing[rows],
            model=self.model[rows],
            market=self.market[rows],
            snapshot=self.snapshot[rows],
            made_at=self.made_at[rows],
            data_through=self.data_through[rows],
            p=self.p[rows],
            grid=self.grid[rows],
        )


class Result(NamedTuple):
    """One source's word on one match.

    `score` is the score as played after 90 minutes plus stoppage, or the awarded one when the status
    says so. `extra_time` is the cumulative score at its end. `winner` is who went through, "home" or
    "away", and is given only where that is certain.
    """

    listing: Listing
    status: Status
    score: Score | None = None
    half_time: Score | None = None
    extra_time: Score | None = None
    shoot_out: Score | None = None
    winner: str | None = None


class Price(NamedTuple):
    """One bookmaker's decimal odds on one market, in thousandths and in the order of its outcomes.

    `bookmaker` is in lower case; `pinnacle`, `betfair` (the exchange) and `average` can be benchmarks.
    """

    listing: Listing
    market: str
    bookmaker: str
    closing: bool
    odds: tuple[int, ...]
    quoted_at: int | None = None


@dataclass(frozen=True)
class Results:
    """What one file from a source holds. `lines` has the line of each result."""

    reading: Reading
    sha256: str
    results: list[Result]
    lines: list[int]
    prices: list[Price] = field(default_factory=list)
