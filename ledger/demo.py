"""A fictional league with two models: two seasons of backtest, then a live one on a simulated clock.

Every club, score and price here is made up. The ledger is written through the public API alone.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ledger import Ledger, LedgerError

LEDGER = "demo.db"
LEAGUE = "Fictional League"
SOURCE, BOOKMAKER = "fictional-feed", "fictional bookmaker"
CLUBS = [
    f"{tree} {suffix}"
    for tree in ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Rowan", "Willow", "Yew")
    for suffix in ("Harbour", "Vale")
]
BACKTEST_YEARS, LIVE_YEAR = (2022, 2023), 2024

_GOALS = np.arange(11)
_HOME, _AWAY = np.meshgrid(_GOALS, _GOALS, indexing="ij")
_EVENTS = {
    "p_home": _HOME > _AWAY,
    "p_draw": _HOME == _AWAY,
    "p_away": _HOME < _AWAY,
    "p_over25": _HOME + _AWAY > 2,
}


@dataclass(frozen=True)
class Match:
    """`rates` are the two sides' true expected goals, in logarithms."""

    kickoff: datetime
    home: str
    away: str
    rates: NDArray[np.float64]
    goals: NDArray[np.int64]

    def listing(self) -> dict[str, Any]:
        return {"competition": LEAGUE, "kickoff": self.kickoff, "home": self.home, "away": self.away}

    def result(self, year: int) -> dict[str, Any]:
        return self.listing() | {"season": year, "home_goals": int(self.goals[0]), "away_goals": int(self.goals[1])}


def _season(year: int, random: np.random.Generator) -> Iterator[list[Match]]:
    """A double round robin, one round each Saturday."""
    attack, defence = np.linspace(-0.38, 0.38, len(CLUBS)) + random.normal(0, 0.12, (2, len(CLUBS)))
    august = datetime(year, 8, 8, 15, tzinfo=UTC)
    first, rounds = august + timedelta(days=(5 - august.weekday()) % 7), len(CLUBS) - 1
    for week in range(2 * rounds):
        circle = [0, *np.roll(np.arange(1, len(CLUBS)), week).tolist()]
        matches = []
        for pair in zip(circle[: len(CLUBS) // 2], circle[::-1], strict=False):
            home, away = pair[::-1] if week % 2 else pair
            rates = np.array([0.35 + attack[home] - defence[away], 0.1 + attack[away] - defence[home]])
            kickoff = first + timedelta(weeks=week)
            matches.append(Match(kickoff, CLUBS[home], CLUBS[away], rates, random.poisson(np.exp(rates))))
        yield matches


def _chances(rates: NDArray[np.float64]) -> dict[str, float]:
    """The markets, if goals are Poisson."""
    home, away = np.cumprod(np.where(_GOALS, np.exp(rates)[:, None] / np.maximum(_GOALS, 1), 1), axis=1)
    grid = np.outer(home, away) / (home.sum() * away.sum())
    return {column: float(grid[event].sum()) for column, event in _EVENTS.items()}


def _forecasts(matches: list[Match], random: np.random.Generator, *, live: bool) -> Iterator[dict[str, Any]]:
    """`steady` sees the true rates through a little noise. `bold` exaggerates, and its backtest peeked."""
    for match in matches:
        steady = match.rates + random.normal(0, 0.08, 2)
        peek = 0 if live else 0.12 * (match.goals - np.exp(match.rates))
        bold = 0.22 + 1.5 * (match.rates + random.normal(0, 0.15, 2) - 0.22) + peek
        for model, rates in (("steady@1", steady), ("bold@1", bold)):
            yield match.listing() | {"model": model} | _chances(rates)


def _prices(matches: list[Match], random: np.random.Generator) -> Iterator[dict[str, Any]]:
    """A bookmaker with a margin of 4%, who knows more at kickoff than the day before."""
    for match in matches:
        for closing, noise, ahead in ((False, 0.09, timedelta(days=1)), (True, 0.04, timedelta(minutes=1))):
            chances = _chances(match.rates + random.normal(0, noise, 2))
            chances["p_under25"] = 1 - chances["p_over25"]
            odds = {f"odds{column[1:]}": round(max(1 / (1.04 * p), 1.01), 2) for column, p in chances.items()}
            yield match.listing() | odds | {"closing": closing, "quoted_at": match.kickoff - ahead}


def fill(book: Ledger) -> None:
    """Plays the three seasons into a new simulated ledger."""
    random = np.random.default_rng(1)
    book.add_source(SOURCE)
    known: list[dict[str, Any]] = []
    for year in BACKTEST_YEARS:
        matches = [match for week in _season(year, random) for match in week]
        known += [match.result(year) for match in matches]
        book.backtest(_forecasts(matches, random, live=False))
        book.prices(_prices(matches, random), source=SOURCE, bookmaker=BOOKMAKER)
    book.results(known, source=SOURCE)
    for matches in _season(LIVE_YEAR, random):
        book.set_clock(matches[0].kickoff - timedelta(days=1))
        book.log(_forecasts(matches, random, live=True), inputs=repr(known).encode())
        book.set_clock(matches[0].kickoff + timedelta(days=2))
        known += [match.result(LIVE_YEAR) for match in matches]
        book.results(known[-len(matches) :], source=SOURCE)
        book.prices(_prices(matches, random), source=SOURCE, bookmaker=BOOKMAKER)


def run(folder: str | os.PathLike[str] = "demo") -> Path:
    """Makes the ledger and its report in a folder, and gives the report's path."""
    path = Path(folder) / LEDGER
    if path.exists():
        raise LedgerError(f"{path} already exists. Delete it, or give the demo another folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with Ledger.create(path, tz="UTC", simulated=True, now=f"{LIVE_YEAR}-08-01T09:00:00Z") as book:
        fill(book)
        return book.report().save(path.with_name("report.html"))
