"""A report from the roll-ups is the report from the standings."""

import pytest

from ledger.evaluation import calibration, evaluate
from ledger.settlement import rollups
from tests.evaluation.simulated import Season
from tests.fictional import execute, series

SEASON = Season("2020-01-01", 2800)
FORECASTS, RESULTS = SEASON.forecasts(p_btts=0.5), SEASON.results()


@pytest.fixture
def large_from_2000(monkeypatch):
    for module in (rollups, calibration, evaluate):
        monkeypatch.setattr(module, "EXACT_UP_TO", 2000)


def pooled(book, db):
    """Whether there are pools, having checked that a filter which leaves nothing out changes nothing."""
    assert book.report().to_dict()["series"] == book.report(since="2000-01-01").to_dict()["series"]
    assert book.verify().faults == ()
    return execute(db, "SELECT count(*) FROM pools") != [(0,)]


def test_they_follow_a_series_that_grows_changes_and_shrinks(large_from_2000, book, db):
    book.results(RESULTS, source="official")
    book.backtest(FORECASTS[:1900], model="m")
    assert not pooled(book, db)
    entry = book.backtest(FORECASTS[1900:], model="m").entry
    assert pooled(book, db)
    book.backtest(SEASON.forecasts(SEASON.tempered(3))[::9], model="m")
    book.results([each | {"away_goals": 5} for each in RESULTS[::50]], source="official")
    assert pooled(book, db)
    execute(db, "UPDATE pools SET hits = hits + 1")
    assert "table pools" in str(book.verify())
    book.retract(entry, reason="too many")
    assert not pooled(book, db)


@pytest.mark.parametrize("bins", [7, 10])
def test_pooling_moves_no_forecast_between_bins(new_book, request, bins):
    book = new_book()
    book.results(RESULTS, source="official")
    book.backtest(SEASON.forecasts(), model="m")
    exact = series(book, bins=bins)["calibration"]["home"]
    request.getfixturevalue("large_from_2000")
    book.rebuild()
    found = series(book, bins=bins)
    assert found["rounded"]
    assert [each["n"] for each in found["calibration"]["home"]["bins"]] == [each["n"] for each in exact["bins"]]
    assert found["calibration"]["home"]["ece"] == pytest.approx(exact["ece"])
    assert found["calibration"]["home"]["slope"] == pytest.approx(exact["slope"], abs=1e-4)
