import pytest

from ledger import LedgerError
from tests.fictional import AWAY_WIN, DRAW, HOME_WIN, LATER, MONDAY, brier, forecast, log, result, settle, states

MATCH = ("Ash", "Birch", "2025-08-16")


def test_a_retraction_works_before_the_deadline_and_only_notes_after(book):
    first, second = log(book).entry, log(book, forecast((0.2, 0.3, 0.5))).entry
    assert book.retract(second, reason="swapped").recorded == 1
    settle(book, result((0, 1)))
    assert "still scored" in str(book.retract(first, reason="it lost"))
    assert (states(book), brier(book)) == ({"scored": 1, "retracted": 1}, AWAY_WIN)
    assert book.retract(first, reason="again").entry is None


def test_a_later_listed_kickoff_does_not_let_a_loss_be_retracted(book):
    entry = log(book, forecast(kickoff="2025-08-17T14:00:00Z")).entry
    book.set_clock("2025-08-16T20:00:00Z")
    book.retract(entry, reason="it lost")
    settle(book)
    assert states(book) == {"scored": 1}


def test_a_retracted_forecast_can_be_logged_again(book):
    book.retract(log(book).entry, reason="too soon")
    assert log(book).recorded == 1


def test_backtests_results_and_rulings_can_be_retracted_at_any_time(book):
    results = settle(book).entry
    book.backtest([forecast()], model="m")
    book.retract(book.backtest([forecast((0.2, 0.3, 0.5))], model="m").entry, reason="a bad run")
    book.retract(book.rule(*MATCH, void=True, reason="a slip").entry, reason="it was played")
    assert brier(book) == HOME_WIN
    book.retract(results, reason="the wrong file")
    assert states(book) == {"pending": 1, "retracted": 1}


@pytest.mark.parametrize(("entry", "hint"), [(1, "Only forecasts"), (2, "Only forecasts"), (99, "no entry 99")])
def test_what_cannot_be_retracted(book, entry, hint):
    with pytest.raises(LedgerError, match=hint):
        book.retract(entry, reason="because")


def test_a_ruling_outranks_sources_for_every_model(book):
    log(book)
    log(book, model="other")
    settle(book)
    settle(book, result((0, 1)), source="second")
    assert states(book) == {"disputed": 2}
    book.rule("ash", "BIRCH", "2025-08-16", score="1-1", reason="the league's report")
    assert book.rule(*MATCH, score=(1, 1), reason="the league's report").entry is None
    settle(book, result((5, 0)))
    assert book.scores()["brier"].tolist() == [DRAW, DRAW]


def test_a_ruling_needs_no_source(book):
    log(book)
    with pytest.raises(LedgerError, match="not kicked off"):
        book.rule(*MATCH, score="2-0", reason="a hunch")
    book.set_clock(LATER)
    book.rule(*MATCH, score="2-0", reason="the club's report")
    assert brier(book) == HOME_WIN
    book.rule(*MATCH, void=True, reason="annulled")
    assert states(book) == {"void": 1}


def test_a_ruled_kickoff_is_the_deadline(book):
    log(book, at="2025-08-16T13:00:00Z")
    settle(book)
    book.rule(*MATCH, kickoff="2025-08-16T12:30:00Z", reason="brought forward")
    assert states(book) == {"late": 1}


@pytest.mark.parametrize(
    ("match", "choices", "hint"),
    [
        (("Birch", "Ash", "2025-08-16"), {"void": True}, "It has Ash v Birch"),
        (("Ash", "Birch", "2025-09-16"), {"void": True}, "within three days"),
        (MATCH, {}, "needs --score"),
        (MATCH, {"score": "two-nil"}, "not a score"),
        (MATCH, {"score": "1-0", "half_time": "2-0"}, "more goals"),
    ],
)
def test_rulings_that_are_refused(book, match, choices, hint):
    log(book)
    book.set_clock(MONDAY)
    with pytest.raises(LedgerError, match=hint):
        book.rule(*match, reason="because", **choices)


def test_a_ruled_kickoff_in_the_wrong_year_is_refused(book):
    log(book)
    with pytest.raises(LedgerError, match="over a year"):
        book.rule("Ash", "Birch", "2025-08-16", kickoff="2052-08-16T14:00:00Z", reason="a slip")
