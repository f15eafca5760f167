"""Forecasts added one match at a time, and recorded together."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from datetime import date
from types import TracebackType
from typing import Any, Protocol, Self, SupportsFloat, TypeAlias

from numpy.typing import ArrayLike

from ledger import markets
from ledger.errors import LedgerError
from ledger.ingest.receipts import Receipt
from ledger.readers import arrays


class Gridded(Protocol):
    @property
    def grid(self) -> Any: ...


Grid: TypeAlias = ArrayLike | Gridded
Probabilities: TypeAlias = SupportsFloat | Sequence[float] | Mapping[str, float]
Prediction: TypeAlias = Mapping[str, Probabilities | Grid] | Grid
"""A score grid, or each market's probabilities: all of them, in order or by outcome, or only the first of two."""


class Batch:
    """Collects forecasts inside a `with` block, and records them as one entry when it ends without error."""

    def __init__(self, record: Callable[[list[dict[str, Any]]], Receipt]) -> None:
        self._record = record
        self._rows: list[dict[str, Any]] | None = []
        self.receipt: Receipt | None = None
        """What was recorded, once the block has ended."""

    def add(self, home: str, away: str, kickoff: date | str, forecast: Prediction, **more: Any) -> None:
        """Adds one match. `more` takes the other plain columns, such as `competition` and `neutral`."""
        if self._rows is None:
            raise LedgerError("This batch has ended. Start another with `Ledger.batch`.")
        self._rows.append({"kickoff": kickoff, "home": home, "away": away, **more, **dict(cells(forecast))})

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        rows, self._rows = self._rows, None
        if error is None and rows:
            self.receipt = self._record(rows)


def cells(forecast: Any) -> Iterator[tuple[str, Any]]:
    """A `Prediction` as plain columns."""
    for name, given in forecast.items() if isinstance(forecast, Mapping) else [("score", forecast)]:
        market = markets.market("score" if name == "grid" else name)
        if market.ordered:
            yield from zip(
                (f"p_{market.name}_{each}" for each in market.outcomes), _values(market, given), strict=False
            )
        elif (grid := arrays.of_cell(given)).size:
            yield "grid", grid
        else:
            raise LedgerError(f'A forecast is a score grid, or a dict such as {{"1x2": (0.5, 0.3, 0.2)}}: {given!r}')


def _values(market: markets.Market, given: Any) -> list[Any]:
    if hasattr(given, "keys") and all(isinstance(label, str) for label in given.keys()):  # noqa: SIM118
        # A pandas Series iterates over its values, in whatever order its labels have.
        given = {label.removeprefix("p_"): value for label, value in given.items()}
    if isinstance(given, Mapping):
        values = [given[outcome] for outcome in market.outcomes if outcome in given]
        complete = len(values) == len(given) and market.outcomes[0] in given
    else:
        values = list(given) if hasattr(given, "__len__") and getattr(given, "ndim", None) != 0 else [_number(given)]
        complete = not isinstance(given, Set)
    if not complete or len(values) not in (len(market.outcomes), len(market.calibrated)):
        raise LedgerError(f"{market.name} takes a probability for each of {', '.join(market.outcomes)}: {given!r}")
    return values


def _number(given: Any) -> Any:
    """Unwraps an array of no dimensions."""
    return given.item() if hasattr(given, "item") else given
