import pytest

from tests.fictional import HOME_WIN, LATER, brier, forecast, log, result, settle, states


def test_the_earliest_time_of_any_source_decides(book):
    listed = "2025-08-16T15:00:00Z"
    log(book, forecast(kickoff=listed))
    log(book, forecast((0.9, 0.05, 0.05), listed), at="2025-08-16T14:00:00Z")
    settle(book, result(kickoff=listed))
    assert states(book) == {"scored": 1, "superseded": 1}
    settle(book, source="second")
    assert (states(book), brier(book)) == ({"scored": 1, "late": 1}, HOME_WIN)


@pytest.mark.parametrize(
    ("listed", "state"),
    [
        ("2025-08-16", "late"),
        ("2025-08-16T15:00:00Z", "scored"),
        ("2025-08-17T11:59:00Z", "scored"),
        ("2025-08-17T12:01:00Z", "late"),
    ],
)
def test_a_source_that_gives_only_a_date(book, listed, state):
    log(book, forecast(kickoff=listed), at="2025-08-16T10:00:00Z")
    settle(book, result(kickoff="2025-08-16"))
    assert states(book) == {state: 1}


def test_a_bare_date_is_a_day_in_the_ledgers_zone(new_book):
    book = new_book(tz="Asia/Tokyo")
    log(book, forecast(kickoff="2025-08-16"), at="2025-08-15T15:00:00Z")
    settle(book, result(kickoff="2025-08-16"))
    assert states(book) == {"late": 1}


@pytest.mark.parametrize(("now", "state"), [("2025-08-19T13:59:59Z", "pending"), ("2025-08-19T14:00:00Z", "overdue")])
def test_overdue_after_72_hours(book, now, state):
    log(book)
    book.set_clock(now)
    assert states(book) == {state: 1}


def test_short_of_the_quorum_is_overdue(db, new_book):
    book = new_book(db, quorum=2)
    log(book)
    settle(book, at=LATER)
    assert states(book) == {"overdue": 1}
    settle(book, result(), result(home="Cedar"), at=LATER, source="second")
    assert states(book) == {"scored": 1}
