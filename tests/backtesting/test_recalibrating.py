import json

import pytest

from ledger import LedgerError
from tests.evaluation.simulated import Season
from tests.fictional import LATER, forecast, log, series

SEASON = Season("2024-01-01", 600)
BOLD = SEASON.forecasts(SEASON.tempered(2.5))


def fill(book, results=None, **choices):
    book.backtest(BOLD, model="m@1", **choices)
    book.results(SEASON.results()[:results], source="official")
    return book


def recalibrate(book, method="temperature", **choices):
    return book.recalibrate("m@1", market="1x2", method=method, **choices)


def probabilities(book, model):
    return {each.home: each.probabilities for each in book.forecasts(model=model)}


def test_it_is_a_new_versions_backtest_with_its_parent(book):
    assert recalibrate(fill(book), dry_run=True).receipt.entry is None
    done = recalibrate(book, as_="m@cool")
    found = series(book, model="m@cool")
    assert (found["track"], found["parent"], found["made_by"], found["leaks"]) == (
        "backtest",
        "m@1",
        ["temperature"],
        0,
    )
    assert found["counts"]["scored"] == done.score.n == 376  # The first Monday after 200 results follows 224.
    assert done.helps
    assert done.score.difference == pytest.approx(book.compare("m@cool", "m@1").difference, abs=1e-8)
    assert "helps out of sample" in str(done)
    assert json.loads(json.dumps(done.to_dict()))["calibration"]["high"] < 0
    assert recalibrate(book).receipt.unchanged == 376
    assert "Recalibrated from m@1" in book.report().to_markdown()


@pytest.mark.parametrize("method", ["platt", "isotonic", "temperature"])
def test_later_results_change_nothing_earlier(new_book, method):
    short, full = fill(new_book(), results=364), fill(new_book())
    for book in (short, full):
        recalibrate(book, method, as_="m@2")
    same = [
        ours == theirs for ours, theirs in zip(*(probabilities(b, "m@2").items() for b in (short, full)), strict=True)
    ]
    assert all(same[: 392 - 224])
    assert not any(same[392 - 224 :])


def test_privacy_and_leaks_are_inherited(new_book):
    book = fill(new_book(), private=True)
    book.backtest([BOLD[-1] | {"p_home": 0.2, "p_draw": 0.3, "p_away": 0.5, "data_through": LATER}], model="m@1")
    recalibrate(book, as_="m@2")
    assert [series(book, model="m@2")[key] for key in ("private", "leaks")] == [True, 1]
    log(book, recalibrate="temperature")
    assert [each.private for each in book.forecasts(track="prospective")] == [False, True]


@pytest.mark.parametrize("name", ["m@1", "m@2"])
def test_log_applies_the_fit_on_everything_known(book, name):
    recalibrate(fill(book), as_="m@2")
    receipt = log(book, forecast((0.8, 0.15, 0.05), p_btts=0.5), model=name, recalibrate="temperature")
    assert "1x2 on 600 results" in str(receipt)
    found = {
        (each.version, each.market): list(each.probabilities.values()) for each in book.forecasts(track="prospective")
    }
    expected = book.calibrator("m@1", market="1x2", method="temperature")([0.8, 0.15, 0.05])
    assert found == {("1", "1x2"): [0.8, 0.15, 0.05], ("1", "btts"): [0.5, 0.5], ("2", "1x2"): pytest.approx(expected)}
    assert expected[0] < 0.6


def test_the_receipt_has_an_entry_when_only_the_recalibrated_forecasts_are_new(new_book):
    first = log(book := fill(new_book()))
    assert log(book, recalibrate="platt").entry == first.entry + 1
    assert log(book, recalibrate="platt").entry is None


@pytest.mark.parametrize(
    ("results", "choices", "hint"),
    [
        (199, {}, "has 199 scored"),
        (600, {"as_": "m@1"}, "already has other"),
        (600, {"method": "magic"}, "not a method"),
    ],
)
def test_refusals_record_nothing(new_book, results, choices, hint):
    book = fill(new_book(), results)
    before = book.checkpoint()
    with pytest.raises(LedgerError, match=hint):
        recalibrate(book, **choices)
    with pytest.raises(LedgerError, match="without --recalibrate"):
        log(book, model="other", recalibrate="platt")
    assert book.checkpoint() == before
