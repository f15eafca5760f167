"""Whatever is written, in whatever order, the derived tables stay what a rebuild would make."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from ledger import LedgerError
from ledger.settlement import update
from tests.fictional import forecast, log, result, states

START = datetime(2025, 8, 15, 9, tzinfo=UTC)


def listing(random, now, days):
    home, away = random.sample(["Ash", "Birch", random.choice(["Cedar", "Cedars"])], 2)
    kickoff = now + timedelta(days=random.choice(days), hours=random.choice([3, 6]))
    return {
        "kickoff": kickoff.date().isoformat() if random.random() < 0.3 else kickoff.isoformat(),
        "home": home,
        "away": away,
        "competition": random.choice(["North", "North", "North", "Cup", ""]),
        "neutral": random.random() < 0.1,
    }


def act(book, random, now, seen):
    def forecasts(days, **more):
        """Often of listings that the ledger already has."""
        again = len(seen) > 3 and random.random() < 0.4
        chosen = random.sample(seen[-9:], 2) if again else [listing(random, now, days) for _ in range(3)]
        seen.extend(chosen)
        chances = [(0.5, 0.3, 0.2), (0.1, 0.2, 0.7)]
        return [forecast(random.choice(chances), p_btts=0.4, **each, **more) for each in chosen]

    def outcome():
        status = random.choice(["finished"] * 6 + ["postponed", "abandoned", "awarded", "suspended"])
        score = (random.randint(0, 1), random.randint(0, 1))
        return result(score, status=status, season="2025", **listing(random, now, range(-9, 0)))

    match = listing(random, now, range(-9, 0))
    named = match["home"], match["away"], match["kickoff"][:10]
    made = (now - timedelta(days=random.randint(0, 9))).isoformat()
    actions = [
        lambda: log(book, *forecasts(range(12)), model=random.choice("ab")),
        lambda: book.backtest(forecasts(range(-9, 3)), model="a"),
        lambda: book.history(forecasts(range(-9, 3), made_at=made), model="a"),
        lambda: book.results([outcome() for _ in range(3)], source=random.choice(["official", "second"])),
        lambda: book.rule(*named, reason="because", **random.choice([{"void": True}, {"score": "1-0"}])),
        lambda: book.alias(*random.choice([("Cedars", "Cedar"), ("Cup", "North")]), competition=random.random() < 0.5),
        lambda: book.link(*named, to=listing(random, now, range(-9, 0))["kickoff"][:10]),
        lambda: book.retract(random.randint(4, 60), reason="because"),
    ]
    random.choices(actions, [4, 1, 1, 5, 1, 1, 3, 2])[0]()


@pytest.mark.parametrize("seed", range(6))
def test_random_histories(book, seed):
    random, now, seen = Random(seed), START, []
    for step in range(60):
        now += timedelta(days=random.choice([0, 0, 1, 2]))
        book.set_clock(now)
        with suppress(LedgerError):
            act(book, random, now, seen)
        if step % 10 == 0:
            assert book.verify().faults == ()
    before = list(book.forecasts())
    assert len({each.state for each in before}) >= 4
    assert book.verify().faults == ()
    book.rebuild()
    assert list(book.forecasts()) == before


def test_more_forecasts_of_placed_listings_need_no_new_plan(book, monkeypatch):
    log(book, forecast(), forecast((0.1, 0.2, 0.7), home="Elm"))
    log(book, forecast(home="ASH"), model="n")
    with monkeypatch.context() as patch:
        patch.setattr(update, "plan", None)
        log(book, forecast((0.1, 0.2, 0.7)), model="n", at="2025-08-15T10:00:00Z")
    assert states(book) == {"pending": 3, "superseded": 1}
