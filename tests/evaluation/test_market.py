import numpy as np
import pytest

from ledger import InputError, LedgerError, odds, stats
from tests.evaluation.simulated import Season
from tests.fictional import FRIDAY, LATER, SATURDAY, forecast, log, result, series, settle

PAST, LIVE = Season("2024-08-20", 300, seed=1), Season("2025-08-20", 300, seed=2)


def price(three, home="Ash", away="Birch", **more):
    named = dict(zip(("odds_home", "odds_draw", "odds_away"), three, strict=True))
    return {"kickoff": SATURDAY, "home": home, "away": away, **named, **more}


def test_the_first_usable_bookmaker_is_the_benchmark(book):
    log(book, forecast(), forecast(home="Cedar"), forecast(home="Elm"))
    settle(book, result(), result(home="Cedar"), result(home="Elm"))
    rows = [price((2, 3.3, 4), home, bookmaker="Avg") for home in ("Ash", "Cedar")]
    rows += [price((2, 3.4, 4), bookmaker="Pinnacle"), price((3, 4, 5), "Cedar", bookmaker="Pinnacle")]
    rows += [price((2, 3, 4), "Elm", bookmaker="corner shop")]
    assert [book.prices(rows, source="second", closing=True).recorded for _ in range(2)] == [5, 0]
    found = series(book)["vs_market"]
    assert (found["bookmakers"], found["sources"]) == ({"pinnacle": 1, "average": 1}, ["second"])
    assert series(book, benchmark="corner shop")["vs_market"]["n"] == 1
    assert series(book, benchmark="betfair")["vs_market"] is None
    with pytest.raises(LedgerError, match="corner shop"):
        book.report(benchmark="pinacle")


def test_a_newer_price_corrects_and_a_retracted_one_is_gone(book):
    log(book)
    settle(book, result((0, 2), home="Birch", away="Ash", neutral=True))
    first = book.prices([price((1.9, 3.2, 4.75))], source="official", closing=True).entry
    second = book.prices([price((4, 3, 2))], source="official", closing=True).entry
    assert series(book, devig="proportional")["vs_market"]["difference"] < -0.1
    book.retract(second, reason="swapped")
    assert series(book, devig="proportional")["vs_market"]["difference"] == pytest.approx(0, abs=0.002)
    book.retract(first, reason="made up")
    assert series(book)["vs_market"] is None


@pytest.mark.parametrize(
    ("quoted_at", "attainable"),
    [("2025-08-15T08:00:00Z", 1), ("2025-08-15T07:59:00Z", 0), (SATURDAY, 0), ("2025-08-15", 0), ("", 0)],
)
def test_a_bet_is_attainable_only_at_a_price_known_to_be_on_offer(book, quoted_at, attainable):
    log(book, at=FRIDAY)
    settle(book)
    rows = [price((2.2, 3, 4), closing=False, quoted_at=quoted_at), price((2, 3, 4), closing=True)]
    book.prices(rows, source="official")
    value = series(book, devig="proportional")["value"]
    assert (value["bets"], value["roi"], value["clv"]) == pytest.approx((1, 1.2, 2.2 * 6 / 13 - 1))
    assert value["attainable"]["bets"] == attainable
    assert series(book, edge=0.1)["value"]["bets"] == 0


@pytest.mark.parametrize(
    ("row", "choices", "hint"),
    [
        (price((2, 3, 4)), {}, "--closing"),
        (price((0.5, 0.3, 0.2)), {"closing": True}, "above 1"),
        (price((2, None, 4)), {"closing": True}, "all, or none"),
    ],
)
def test_prices_that_are_refused(book, row, choices, hint):
    with pytest.raises(InputError, match=hint):
        book.prices([row], source="official", **choices)


def with_both_tracks(book, backtest, *, priced=True, **more):
    entry = book.backtest(PAST.forecasts(backtest, **more), model="m").entry
    log(book, *LIVE.forecasts(LIVE.tempered(1.2)))
    settle(book, *PAST.results(), *LIVE.results(), at=LATER)
    if priced:
        book.prices(PAST.prices() + LIVE.prices(), source="official", closing=True)
    return entry


def gap(book):
    (only,) = book.report().figures.gaps
    return only


def test_a_flattering_backtest_cannot_be_overwritten_or_withdrawn(book):
    entry = with_both_tracks(book, PAST.peeking(0.2))
    sides = ((LIVE, LIVE.tempered(1.2)), (PAST, PAST.peeking(0.2)))
    live, past = (stats.rps(p, s.outcome) - stats.rps(odds.shin(s.odds()), s.outcome) for s, p in sides)
    before = gap(book)
    assert (before.verdict, before.gap) == ("overstated", pytest.approx(live.mean() - past.mean()))
    book.backtest(PAST.forecasts(), model="m")
    book.retract(entry, reason="too good")
    assert (gap(book).gap, gap(book).runs_tried) == (before.gap, 2)


def test_without_prices_the_gap_is_confounded_and_with_leaks_it_is_leaky(new_book):
    plain, leaky = new_book(), new_book()
    with_both_tracks(plain, PAST.truth, priced=False)
    with_both_tracks(leaky, PAST.truth, data_through="2025-06-01")
    assert [(each.baseline, each.verdict) for each in map(gap, (plain, leaky))] == [
        ("none", "confounded"),
        ("market", "leaky"),
    ]
    bias = [np.mean((s.outcome == 0) - p[:, 0]) for s, p in ((LIVE, LIVE.tempered(1.2)), (PAST, PAST.truth))]
    assert gap(plain).calibration["home"].bias == pytest.approx(bias[0] - bias[1])


def test_a_replay_that_beats_its_own_live_forecasts_is_shown(book):
    with_both_tracks(book, PAST.truth)
    book.backtest(LIVE.forecasts(LIVE.peeking(0.1)), model="m")
    book.backtest(PAST.forecasts(), model="rival")
    found = gap(book)
    assert (found.n_backtest, found.replay.n, found.replay.verdict, found.versions_tried) == (300, 300, "better", 2)


def test_a_handicap_is_compared_only_with_one_that_the_same_team_gives(book):
    def listed(home, away, **more):
        return {"kickoff": SATURDAY, "home": home, "away": away, "neutral": True, **more}

    def quote(home, away):
        rows = [listed(home, away, market="ah-1.5", selection=side, odds=1.95) for side in ("home", "away")]
        book.prices(rows, source="official", closing=True)

    log(book, listed("Birch", "Ash", **{"p_ah_-1.5": 0.1}))
    log(book, listed("Ash", "Birch", **{"p_ah_-1.5": 0.4}), model="other@1")
    settle(book, result((1, 0), neutral=True))
    quote("Ash", "Birch")
    assert series(book, model="m")["vs_market"] is None
    assert series(book, model="other")["vs_market"]["difference"] == pytest.approx(0.16 - 0.25)
    assert book.compare("m@1", "other@1").n == 0
    quote("Birch", "Ash")
    assert series(book, model="m")["vs_market"]["difference"] == pytest.approx(0.01 - 0.25)


def test_a_handicap_keeps_the_sides_that_it_was_listed_with(book):
    log(book, forecast(home="Birch", away="Ash", neutral=True, **{"p_ah_-1.5": 0.05}))
    settle(book, result((1, 0)))
    shown = book.scores()[["market", "home", "home_goals", "p1", "outcome"]].to_numpy().tolist()
    assert shown == [["1x2", "Ash", 1, 0.2, "home"], ["ah-1.5", "Birch", 0, 0.05, "away"]]
    (call,) = series(book, market="ah-1.5")["worst"]
    assert (call["home"], call["score"], call["outcome"], call["chance"]) == ("Birch", "0-1", "away", 0.95)
