import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger import LedgerError
from ledger.ingest.snapshots import snapshot
from tests.evaluation.simulated import Season
from tests.fictional import grid, result, series

RESULTS = Season("2024-01-01", 112).results()


def home_rate(results, fixtures):
    rate = ((results["home_goals"] > results["away_goals"]).sum() + 1) / (len(results) + 2)
    return [{"1x2": (rate, (1 - rate) / 2, (1 - rate) / 2)}] * len(fixtures)


def filled(book, results=RESULTS):
    book.results(results, source="official")
    return book


@pytest.mark.parametrize(("every", "steps"), [("week", 3), ("day", 27)])
def test_each_call_sees_only_the_past(book, every, steps):
    seen = []

    def predict(results, fixtures):
        assert results["kickoff"].max() + pd.Timedelta(hours=3) < fixtures["kickoff"].min()
        assert list(fixtures) == ["kickoff", "competition", "season", "home", "away", "neutral"]
        seen.append(snapshot(results))
        results.loc[:, "home_goals"] = 99
        return [grid()] * len(fixtures)

    filled(book).walk_forward(predict, model="m", every=every)
    assert len(seen) == steps
    assert list(dict.fromkeys(each.snapshot for each in book.forecasts())) == seen
    assert [series(book, market="1x2")[key] for key in ("made_by", "leaks")] == [["walk_forward"], 0]


@settings(max_examples=12)
@given(st.integers(30, 111), st.sampled_from(["day", "week"]))
def test_later_results_never_change_an_earlier_forecast(new_book, cut, every):
    runs = []
    for results in (RESULTS[:cut], RESULTS):
        book = filled(new_book(), results)
        book.walk_forward(home_rate, model="m", every=every)
        runs.append([(each.home, each.probabilities, each.snapshot) for each in book.forecasts()])
    assert runs[0] == runs[1][: len(runs[0])]


def test_a_bare_date_is_not_known_on_the_next_day(new_book):
    days = [result(kickoff=f"2024-01-0{n}", home=f"Home {n}") for n in (1, 2, 3)]
    book = filled(new_book(), days)
    book.walk_forward(home_rate, model="m", every="day")
    assert [(each.home, each.state) for each in book.forecasts()] == [("Home 3", "scored")]


def test_it_resumes_after_an_interruption(book):
    calls = []

    def fragile(results, fixtures):
        calls.append(len(results))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return home_rate(results, fixtures)

    with pytest.raises(KeyboardInterrupt):
        filled(book).walk_forward(fragile, model="m")
    told = []
    receipt = book.walk_forward(fragile, model="m", progress=lambda *stage: told.append(stage))
    assert (calls, receipt.recorded, told[-1]) == ([28, 56, 56, 84], 56, ("Forecasting 2024-01-22", 2, 3))
    assert book.walk_forward(home_rate, model="m", resume=False).unchanged == 84


@pytest.mark.parametrize(
    "predict",
    [
        lambda _, fixtures: [{"btts": 0.4} if name == "N" else None for name in fixtures["competition"]],
        lambda _, fixtures: fixtures.assign(p_btts=0.4).query("competition == 'N'")[::-1].reset_index(drop=True),
        lambda _, fixtures: pd.DataFrame({"p_btts": fixtures["competition"].map({"N": 0.4})}),
    ],
)
def test_a_declined_fixture_is_left_out(new_book, predict):
    book = filled(new_book())
    assert book.walk_forward(predict, model="m").left_out == 42
    assert {each.competition for each in book.forecasts()} == {"N"}
    coverage = {each["competition"]: each["scored"] for each in series(book)["audit"]["coverage"]}
    assert coverage == {"N": 42}


@pytest.mark.parametrize(
    ("predict", "choices", "hint"),
    [
        (lambda *_: [{"btts": 0.4}], {}, "1 forecasts for 28 fixtures"),
        (lambda *_: pd.DataFrame({"p_btts": [0.4]}), {}, "which fixture"),
        (lambda _, fixtures: fixtures, {}, "no column"),
        (lambda _, fixtures: [(0.5, 0.3, 0.2)] * len(fixtures), {}, "a dict such as"),
        (home_rate, {"warm_up": 500}, "after 500 results"),
    ],
)
def test_refusals(new_book, predict, choices, hint):
    with pytest.raises(LedgerError, match=hint):
        filled(new_book()).walk_forward(predict, model="m", **choices)


def test_imported_backtests_are_told_apart(new_book):
    book = filled(new_book())
    book.walk_forward(home_rate, model="m")
    book.backtest(Season("2024-01-01", 4).forecasts(), model="m")
    assert "Part of it was imported" in book.report().to_markdown()


def test_other_markets_are_another_run(new_book):
    book = filled(new_book())
    for markets in (["btts"], ["ou3.5"]):
        book.walk_forward(lambda _, fixtures: [grid()] * len(fixtures), model="m", markets=markets)
    assert {each.market for each in book.forecasts()} == {"score", "btts", "ou3.5"}
