import pytest

from ledger import InputError, LedgerError
from tests.fictional import AWAY_WIN, FRIDAY, HOME_WIN, LATER, MONDAY, brier, forecast, log, result, settle, states


def test_only_an_authorised_source_reports(book):
    log(book)
    with pytest.raises(LedgerError, match="source add stranger"):
        settle(book, source="stranger")
    settle(book)
    book.revoke_source("Official")
    with pytest.raises(LedgerError, match="not an authorised source"):
        settle(book, result((0, 1)))
    assert brier(book) == HOME_WIN
    assert [(each.name, each.authorised) for each in book.sources()] == [("official", False), ("second", True)]


def test_a_url_is_a_setting_and_no_entry(book):
    assert book.add_source("official", url="http://127.0.0.1/a.csv").entry is None
    assert book.sources()[0].url == "http://127.0.0.1/a.csv"


def test_a_result_from_the_future_is_refused_but_a_fixture_is_not(book):
    with pytest.raises(InputError, match="after the ledger's clock"):
        settle(book, at=FRIDAY)
    assert settle(book, result((None, None)), at=FRIDAY).entry == 4


def test_a_repeat_adds_nothing_and_a_correction_counts(book):
    log(book)
    assert [settle(book).recorded, settle(book).entry, settle(book, result((None, None))).entry] == [1, None, None]
    settle(book, result((0, 1), "2025-08-16T16:00:00Z"))
    assert brier(book) == AWAY_WIN
    assert settle(book).recorded == 1
    assert brier(book) == HOME_WIN


def test_one_file_counts_once(book):
    entry = settle(book).entry
    with pytest.raises(InputError, match="one file counts once"):
        settle(book, source="second")
    book.retract(entry, reason="given under the wrong source")
    assert settle(book, source="second").recorded == 1


def test_several_files_are_recorded_together_or_not_at_all(book):
    book.set_clock(MONDAY)
    with pytest.raises(InputError):
        book.results([result()], [result(kickoff=LATER)], source="official")
    assert book.results([result()], [result(home="Cedar")], source="official").recorded == 2


def test_two_close_meetings_in_a_growing_file_stay_apart(book):
    second = "2025-08-18T14:00:00Z"
    log(book, forecast(), forecast(kickoff=second))
    settle(book)
    assert states(book) == {"scored": 1, "pending": 1}
    assert settle(book, result(), result((0, 1), second), at=LATER).recorded == 1
    assert book.scores()["brier"].tolist() == [HOME_WIN, AWAY_WIN]
