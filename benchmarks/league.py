"""Fictional forecasts and results at any size: ten models on leagues of twenty teams."""

from pathlib import Path

import numpy as np
import pandas as pd

MODELS, TEAMS, ROUNDS = 10, 20, 38
SEASONS_BEFORE_ANOTHER_LEAGUE = 13


def fixtures(count: int, seed: int = 0, first_year: int = 2010) -> pd.DataFrame:
    """Matches with their goals and their true chances, a round a week."""
    random = np.random.default_rng(seed)
    per_round = TEAMS // 2
    n = np.arange(count)
    seat, week, season = n % per_round, n // per_round % ROUNDS, n // (per_round * ROUNDS)
    league, year = np.divmod(season, SEASONS_BEFORE_ANOTHER_LEAGUE)
    one = np.where(seat == 0, TEAMS - 1, (week + seat) % (TEAMS - 1))
    other = (week - seat) % (TEAMS - 1)
    home, away = np.where(week % 2 == 0, (one, other), (other, one))
    kickoff = np.datetime64(f"{first_year}-08-07T12:00") + ((52 * year + week) * 168 + seat % 4 * 2).astype("m8[h]")
    edge = random.normal(0.15, 0.3, count)
    club = "Club " + pd.Series(league).astype(str) + "-"
    return pd.DataFrame(
        {
            "competition": "League " + pd.Series(league).astype(str),
            "season": first_year + year,
            "kickoff": np.datetime_as_string(kickoff, "s", "UTC"),
            "home": club + pd.Series(home).astype(str),
            "away": club + pd.Series(away).astype(str),
            "home_goals": random.poisson(1.35 * np.exp(edge)),
            "away_goals": random.poisson(1.35 * np.exp(-edge)),
            "edge": edge,
        }
    )


def forecasts(matches: pd.DataFrame, seed: int = 0, models: int = MODELS) -> pd.DataFrame:
    random = np.random.default_rng(seed + 1)
    frames = []
    for model in range(models):
        edge = matches["edge"].to_numpy() + random.normal(0, 0.02 + 0.02 * model, len(matches))
        weights = np.column_stack([np.exp(1.65 * edge), np.full(len(edge), 0.72), np.exp(-1.65 * edge)])
        p = (weights / weights.sum(axis=1, keepdims=True)).round(8)
        listing = matches[["competition", "kickoff", "home", "away"]]
        frames.append(listing.assign(model=f"model{model}", p_home=p[:, 0], p_draw=p[:, 1], p_away=p[:, 2]))
    return pd.concat(frames, ignore_index=True)


def write(folder: Path, size: int, seed: int = 0) -> tuple[Path, Path]:
    """`size` forecasts, and the results of their matches."""
    matches = fixtures(size // MODELS, seed)
    forecasts(matches, seed).to_csv(folder / "forecasts.csv", index=False)
    matches.drop(columns="edge").to_csv(folder / "results.csv", index=False)
    return folder / "forecasts.csv", folder / "results.csv"
