from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from ledger import InputError, LedgerError
from tests.fictional import FRIDAY, LATER, MONDAY, SATURDAY, brier, forecast, log, series, settle, states

OTHER = (0.2, 0.3, 0.5)


def test_a_receipt_reads_the_first_row_back(book):
    receipt = log(book, forecast(p_btts=0.55, colour="red"))
    assert (receipt.entry, receipt.recorded, receipt.unchanged, receipt.left_out) == (4, 2, 0, 0)
    assert f"Ash v Birch, {SATURDAY}: 1x2 home 50.0%, draw 30.0%, away 20.0%; btts yes 55.0%" in str(receipt)
    assert "colour" in str(receipt)
    assert "simulated" in str(receipt)


def test_a_rerun_makes_no_entry_but_going_back_does(book):
    log(book)
    assert (log(book).entry, log(book).unchanged) == (None, 1)
    assert [log(book, forecast(p)).recorded for p in (OTHER, (0.5, 0.3, 0.2))] == [1, 1]
    assert book.log([forecast()], model="m@1", inputs=b"new data").recorded == 1
    assert states(book) == {"pending": 1, "superseded": 3}


def test_going_back_to_an_earlier_listing_is_a_revision(book):
    log(book)
    log(book, forecast(OTHER, "2025-08-17T14:00:00Z"))
    assert log(book).recorded == 1
    settle(book)
    assert (states(book), brier(book)) == ({"scored": 1, "superseded": 2}, 0.38)


def test_series_are_never_pooled(book):
    log(book)
    log(book, private=True)
    log(book, model="m@2")
    book.backtest([forecast()], model="m")
    book.history([forecast(made_at=FRIDAY)], model="m")
    settle(book)
    assert states(book) == {"scored": 5}
    assert len(book.report().figures.series) == 5


def test_started_matches_are_left_out(book):
    with pytest.raises(InputError, match=r"backtest.*history"):
        log(book, at=SATURDAY)
    receipt = log(book, forecast(("x", 0, 0)), forecast(kickoff="2025-08-16", home="Cedar"))
    assert (receipt.recorded, receipt.left_out) == (1, 1)


def test_a_dry_run_and_a_bad_row_change_nothing(book):
    receipt = log(book, dry_run=True)
    assert (receipt.entry, receipt.recorded) == (None, 1)
    with pytest.raises(InputError):
        log(book, forecast(), forecast((0.9, 0.5, 0.5), home="Cedar"))
    assert book.verify().entries == 3


def test_log_must_be_told_about_inputs(book):
    with pytest.raises(InputError, match="--no-inputs"):
        book.log([forecast()], model="m")
    book.log([forecast(snapshot="AB" * 32)], model="m")
    assert [each.snapshot for each in book.forecasts()] == ["ab" * 32]


def test_history_counts_by_its_own_times(book):
    book.set_clock(LATER)
    rows = [forecast(made_at=FRIDAY), forecast(OTHER, made_at="2025-08-14T09:00:00Z"), forecast(OTHER, made_at=MONDAY)]
    assert [book.history(rows, model="m").recorded for _ in range(2)] == [3, 0]
    settle(book, at=LATER)
    assert (states(book), brier(book)) == ({"scored": 1, "superseded": 1, "late": 1}, 0.38)
    with pytest.raises(InputError, match="after the ledger's clock"):
        book.history([forecast(made_at="2030-01-01T00:00:00Z")], model="m")


def test_the_last_backtest_counts_and_is_never_late(book):
    settle(book)
    for p in (OTHER, (0.5, 0.3, 0.2)):
        book.backtest([forecast(p)], model="m")
    assert (states(book), brier(book)) == ({"scored": 1, "superseded": 1}, 0.38)


@pytest.mark.parametrize(("through", "leaks"), [("2025-08-14T00:00:00Z", 0), ("2025-08-15T10:00:00Z", 1)])
def test_data_from_after_the_recording_is_a_leak(book, through, leaks):
    log(book, forecast(data_through=through))
    assert series(book)["leaks"] == leaks


def test_a_batch_is_one_entry(book):
    kickoff = datetime(2025, 8, 16, 14, tzinfo=UTC)
    with book.batch(model="m@2", inputs=pd.DataFrame({"goals": [1, 2]})) as batch:
        batch.add("Ash", "Birch", kickoff, {"1x2": (0.5, 0.3, 0.2), "btts": 0.55})
        batch.add("Cedar", "Elm", SATURDAY, {"ou2.5": {"under": 0.4, "over": 0.6}}, competition="North")
    assert (batch.receipt.entry, batch.receipt.recorded) == (4, 3)
    assert [each.probabilities for each in book.forecasts(market="ou2.5")] == [{"over": 0.6, "under": 0.4}]
    with pytest.raises(LedgerError, match="has ended"):
        batch.add("Ash", "Birch", kickoff, {"btts": 0.5})


def test_a_batch_that_fails_records_nothing(book):
    def fill():
        with book.batch(model="m", no_inputs=True) as batch:
            batch.add("Ash", "Birch", SATURDAY, {"btts": 0.5})
            batch.add("Cedar", "Elm", SATURDAY, {"1x2": (0.5, 0.5)})

    with pytest.raises(LedgerError, match="each of home, draw, away"):
        fill()
    assert states(book) == {}


@pytest.mark.parametrize(
    "given",
    [
        pd.Series({"away": 0.2, "draw": 0.3, "home": 0.5}),
        pd.Series({"p_away": 0.2, "p_draw": 0.3, "p_home": 0.5}),
        pd.Series([0.5, 0.3, 0.2]),
    ],
)
def test_a_series_is_read_by_its_labels(new_book, given):
    with new_book().batch(model="m@1", no_inputs=True) as batch:
        batch.add("Ash", "Birch", SATURDAY, {"1x2": given, "btts": np.array(0.4)})
    assert "home 50.0%, draw 30.0%, away 20.0%; btts yes 40.0%" in batch.receipt.first


@pytest.mark.parametrize("given", [pd.Series({"A": 0.2, "D": 0.3, "H": 0.5}), {0.5, 0.3, 0.2}])
def test_probabilities_in_no_known_order_are_refused(new_book, given):
    with pytest.raises(LedgerError, match="home, draw, away"), new_book().batch(model="m@1", no_inputs=True) as batch:
        batch.add("Ash", "Birch", SATURDAY, {"1x2": given})
