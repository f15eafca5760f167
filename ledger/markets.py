"""What can be forecast, how each market settles, and probabilities as exact whole numbers."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np

from ledger.columns import Floats, Ints
from ledger.errors import LedgerError

ONE = 10**9
"""Certainty. Probabilities are stored as whole billionths that sum to exactly this."""

PUSH = -1
"""The outcome of a match that lands on a whole line."""

_NINETY = "after 90 minutes plus stoppage"
_LINED = re.compile(r"(ou|ah)([+-]?\d{1,2}(?:\.\d{1,3})?)")


@dataclass(frozen=True)
class Market:
    """A question about a match.

    `outcome` takes columns of home and away goals, and gives each match's index into `outcomes`.
    The goals are those of `settles_on`; a tie's winner counts as 1-0 or 0-1. The outcomes of a
    `sided` market run from the home side's to the away side's, and are reversed when the sides are. A
    `handicapped` one would become another bet, so it keeps the sides as listed. Paper bets are made on the
    markets that are `backed`.
    """

    name: str
    outcomes: tuple[str, ...]
    definition: str
    outcome: Callable[[Ints, Ints], Ints] = field(compare=False, repr=False)
    settles_on: Literal["full_time", "half_time", "winner"] = "full_time"
    sided: bool = False
    handicapped: bool = False
    backed: bool = False

    @property
    def ordered(self) -> bool:
        """Whether its outcomes are two or three in a row, as all but the correct score's are."""
        return bool(self.outcomes)

    def name_of(self, outcome: int, home_goals: int, away_goals: int) -> str:
        return self.outcomes[outcome] if self.ordered else f"{home_goals}-{away_goals}"

    @property
    def calibrated(self) -> tuple[str, ...]:
        """The outcomes whose calibration is worth judging: the second of two mirrors the first."""
        return self.outcomes[:1] if len(self.outcomes) == 2 else self.outcomes


def _three_way(home: Ints, away: Ints) -> Ints:
    return np.where(home > away, 0, np.where(home == away, 1, 2))


def _both_score(home: Ints, away: Ints) -> Ints:
    return np.where((home > 0) & (away > 0), 0, 1)


def _two_way(margin: Floats | Ints) -> Ints:
    return np.where(margin > 0, 0, np.where(margin < 0, 1, PUSH))


def _total(line: float) -> Market:
    return Market(
        f"ou{line:g}",
        ("over", "under"),
        f"Total goals {_NINETY}, over or under {line:g}{_push_clause(line)}",
        lambda home, away: _two_way(home + away - line),
        backed=not line.is_integer(),
    )


def _handicap(line: float) -> Market:
    return Market(
        f"ah{line:g}",
        ("home", "away"),
        f"Which side leads {_NINETY}, with {line:+g} added to the home side's goals{_push_clause(line)}",
        lambda home, away: _two_way(home + line - away),
        sided=not line,
        handicapped=bool(line),
    )


def _push_clause(line: float) -> str:
    return "; void if equal" if line.is_integer() else ""


SCORE = Market("score", (), f"The score {_NINETY}", lambda home, away: np.zeros_like(home), sided=True)
"""Each forecast of it is a grid, and has that grid's cells as its outcomes."""

_FIXED = {
    market.name: market
    for market in (
        SCORE,
        Market("1x2", ("home", "draw", "away"), f"The result {_NINETY}", _three_way, sided=True, backed=True),
        Market("btts", ("yes", "no"), f"Both teams have scored {_NINETY}", _both_score),
        Market("ht_1x2", ("home", "draw", "away"), "The result at half time", _three_way, "half_time", sided=True),
        Market(
            "advance",
            ("home", "away"),
            "Who goes through, after any extra time or shoot-out",
            lambda home, away: _two_way(home - away),
            "winner",
            sided=True,
        ),
    )
}


@lru_cache(maxsize=1024)
def market(name: str) -> Market:
    """The market of that name, such as `1x2`, `btts` or `ou2.5`."""
    key = name.strip().lower().replace("dnb", "ah0")
    if key in _FIXED:
        return _FIXED[key]
    if not (lined := _LINED.fullmatch(key)):
        raise LedgerError(f"{name!r} is not a market. Use one of {', '.join(_FIXED)}, or a line such as ou2.5 or ah-1.")
    line = float(lined[2]) + 0.0  # Turns -0 into 0.
    if not (2 * line).is_integer():
        raise LedgerError(
            f"{name} is a quarter line, which splits a stake and so has no one outcome. "
            "Give the whole and half lines on either side of it."
        )
    if lined[1] == "ah":
        return _handicap(line)
    if line <= 0:
        raise LedgerError(f"{name} is not a total: its line must be above 0.")
    return _total(line)


def to_billionths(weights: Floats) -> Ints:
    """Rows of non-negative weights as whole billionths that sum to `ONE`, by largest remainder.

    A positive weight never becomes zero: the largest share pays for it.
    """
    # Rounding first keeps the noise of binary fractions from deciding between equal remainders.
    exact = np.round(weights * (ONE / weights.sum(axis=1, keepdims=True)), 5)
    shares: Ints = exact.astype(np.int64)
    short = ONE - shares.sum(axis=1)
    rows = np.flatnonzero(short)
    by_remainder = np.argsort(np.round(shares[rows] - exact[rows], 5), axis=1, kind="stable")
    shares[rows[:, None], by_remainder] += np.arange(weights.shape[1]) < short[rows, None]
    vanished = (shares == 0) & (weights > 0)
    rows = np.flatnonzero(vanished.any(axis=1))
    shares[rows, shares[rows].argmax(axis=1)] -= vanished[rows].sum(axis=1)
    shares[vanished] = 1
    return shares


def in_three_columns(weights: Floats) -> Ints:
    """Forecasts of two or three outcomes as the record holds them."""
    exact = np.zeros((len(weights), 3), np.int64)
    exact[:, : weights.shape[1]] = to_billionths(weights)
    return exact
