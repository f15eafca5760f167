"""Fictional seasons with known true chances."""

from datetime import UTC, datetime, timedelta

import numpy as np

from tests.fictional import forecast, result


class Season:
    def __init__(self, start, size=120, seed=0):
        random = np.random.default_rng(seed)
        first = datetime.fromisoformat(start).replace(hour=15, tzinfo=UTC)
        self.listings = [
            {
                "kickoff": first + timedelta(days=n // 4),
                "home": f"H{n:03}",
                "away": f"A{n:03}",
                "competition": "NS"[n % 2],
            }
            for n in range(size)
        ]
        self.truth = random.dirichlet([5, 3, 4], size)
        self.outcome = np.array([random.choice(3, p=p) for p in self.truth])

    def tempered(self, power):
        return self.truth**power / (self.truth**power).sum(axis=1, keepdims=True)

    def peeking(self, weight):
        return (1 - weight) * self.truth + weight * np.eye(3)[self.outcome]

    def forecasts(self, p=None, **more):
        return [
            forecast(row, **each, **more)
            for each, row in zip(self.listings, (self.truth if p is None else p).tolist(), strict=True)
        ]

    def results(self):
        return [
            result(((1, 0), (0, 0), (0, 1))[k], **each) for each, k in zip(self.listings, self.outcome, strict=True)
        ]

    def odds(self):
        return np.round(1 / (1.05 * self.truth), 2)

    def prices(self):
        names = ("odds_home", "odds_draw", "odds_away")
        return [
            each | dict(zip(names, row, strict=True))
            for each, row in zip(self.listings, self.odds().tolist(), strict=True)
        ]
