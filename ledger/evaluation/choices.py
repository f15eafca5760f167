"""How a report is to be worked out."""

from dataclasses import dataclass
from typing import get_args

from ledger import odds
from ledger.errors import LedgerError
from ledger.evaluation.figures import Metric
from ledger.evaluation.selection import Filters
from ledger.markets import Market

MOST_BINS = 100
SLICINGS = ("competition", "season", "month", "lead")


class ReportOptions(Filters, total=False):
    """The filters, and the fields of `Choices`."""

    bins: int | None
    equal_count: bool
    metric: Metric | None
    benchmark: str | None
    devig: str
    edge: float
    by: str | None


@dataclass(frozen=True)
class Choices:
    """`benchmark` fixes one bookmaker. `edge` is the expected value above which a paper bet is made.

    `by` names a slicing whose slices also get their own calibration.
    """

    bins: int | None = None
    equal_count: bool = False
    metric: Metric | None = None
    benchmark: str | None = None
    devig: str = "shin"
    edge: float = 0.05
    by: str | None = None

    def __post_init__(self) -> None:
        if self.bins is not None and not 1 <= self.bins <= MOST_BINS:
            raise LedgerError(f"--bins takes a number from 1 to {MOST_BINS}.")
        if not 0 <= self.edge < 100:
            raise LedgerError("--edge takes an expected value of 0 or more, such as 0.05.")
        for name, allowed in (("metric", get_args(Metric)), ("devig", odds.METHODS), ("by", SLICINGS)):
            if getattr(self, name) not in (None, *allowed):
                raise LedgerError(f"--{name} takes one of {', '.join(allowed)}.")

    def metric_of(self, market: Market) -> Metric:
        """By default RPS, which needs outcomes in an order."""
        wanted = self.metric or "rps"
        return "brier" if wanted == "rps" and not market.ordered else wanted


def split(options: ReportOptions) -> tuple[Filters, Choices]:
    filters = {name: value for name, value in options.items() if name in Filters.__annotations__}
    rest = {name: value for name, value in options.items() if name not in filters and value is not None}
    return Filters(**filters), Choices(**rest)  # type: ignore[typeddict-item, arg-type]
