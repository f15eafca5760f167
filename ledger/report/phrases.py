"""How numbers and names are written, wherever they appear."""

from collections.abc import Callable, Iterable, Mapping

from ledger.evaluation.figures import SeriesFigures
from ledger.text import counted

MISSING = "–"
METRICS = {"rps": "RPS", "brier": "Brier score", "log_loss": "log loss"}
TRACKS = {"prospective": "live", "claimed": "claimed", "backtest": "backtest"}
"""In order of the weight that each carries as evidence."""

_MARKETS = {
    "1x2": "match result",
    "btts": "both teams to score",
    "ht_1x2": "half-time result",
    "advance": "who goes through",
    "score": "exact score",
    "ou": "total goals",
    "ah": "handicap",
}


def _written(value: float | None, form: str) -> str:
    return MISSING if value is None else format(value, form).replace("-", "−")


def fixed(value: float | None, places: int = 4) -> str:
    return _written(value, f"z.{places}f")


def rough(value: float | None) -> str:
    return fixed(value, 2)


def signed(value: float | None, places: int = 4) -> str:
    return _written(value, f"+z.{places}f")


def percent(value: float | None) -> str:
    return _written(value, "z.1%")


def change(value: float | None) -> str:
    return _written(value, "+z.1%")


def points(value: float | None) -> str:
    """A difference of two probabilities, in percentage points."""
    return change(value).removesuffix("%")


def span(low: float | None, high: float | None, write: Callable[[float], str] = signed) -> str:
    return MISSING if low is None or high is None else f"{write(low)} to {write(high)}"


def estimate(value: float | None, low: float | None, high: float | None, write: Callable[[float], str]) -> str:
    """A figure, and its interval if it has one."""
    if value is None:
        return MISSING
    return write(value) if low is None else f"{write(value)} ({span(low, high, write)})"


def matches(number: int) -> str:
    return counted(number, "match", "matches")


def more(number: int) -> str:
    """An estimate of the matches still needed, to two significant figures."""
    return f"about {counted(round(number, 2 - len(str(number))), 'more match', 'more matches')}"


def listed(items: Iterable[str], joint: str = "and") -> str:
    """'a', 'a and b', 'a, b and c'."""
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {joint} {last}" if most else last


def served(counts: Mapping[str, int], sources: Iterable[str]) -> str:
    """Whose prices were used, how often, and who supplied them."""
    return f"{listed(f'{name} ({n:,})' for name, n in counts.items())}, as reported by {listed(sources)}"


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def market_name(market: str) -> str:
    plain = _MARKETS.get(market) or _MARKETS.get(market[:2])
    return f"{plain} ({market})" if plain else market


def series_name(series: SeriesFigures) -> str:
    return f"{series.model}@{series.version} {series.market}, {TRACKS[series.track]}{', private' * series.private}"
