import pytest

from tests.fictional import AWAY_WIN, HOME_WIN, LATER, SATURDAY, brier, forecast, log, result, settle, states

OCTOBER, NOVEMBER = "2025-10-01T19:00:00Z", "2025-11-01T15:00:00Z"


def north(score=(2, 0), kickoff=SATURDAY, *teams, **more):
    return result(score, kickoff, *teams, **{"competition": "North", "season": "2025"} | more)


OPENER, CLOSER = north((1, 1), "2025-08-09", "Cedar", "Elm"), north((1, 1), "2025-12-01", "Elm", "Cedar")


@pytest.fixture
def logged(book):
    log(book, forecast(competition="North"))
    return book


@pytest.mark.parametrize(
    ("rows", "state"),
    [
        ([north(kickoff="2025-08-19T19:00:00Z")], "scored"),
        ([north(competition="N1")], "scored"),
        ([north(kickoff="2025-08-17T14:00:00Z", competition="Cup")], "overdue"),
        ([north((0, 2), SATURDAY, "Birch", "Ash")], "overdue"),
        ([north((0, 2), SATURDAY, "Birch", "Ash", neutral=True)], "scored"),
        ([north(kickoff=OCTOBER)], "scored"),
        ([north((None, None), status="postponed"), north(kickoff="2025-08-17T14:00:00Z")], "scored"),
        ([north((None, None), status="postponed"), north(kickoff=OCTOBER)], "scored"),
        ([north((None, None), status="abandoned"), north(kickoff=OCTOBER)], "scored"),
        ([north((None, None), status="abandoned")], "void"),
        ([north((None, None), status="cancelled"), north(kickoff=OCTOBER)], "void"),
        ([north(kickoff=OCTOBER), north((0, 1), NOVEMBER)], "scored"),
        ([north(kickoff=OCTOBER, competition="Cup")], "overdue"),
        ([north(kickoff=OCTOBER, season="2026")], "overdue"),
        ([north(kickoff="2025-08-10")], "overdue"),
    ],
)
def test_which_match_settles_a_forecast(logged, rows, state):
    settle(logged, OPENER, *rows, CLOSER, at=LATER)
    assert states(logged) == {state: 1}
    assert state != "scored" or brier(logged) == HOME_WIN


def test_a_match_brought_forward_is_found_once_the_season_passes_its_listed_day(book):
    log(book, forecast(kickoff=NOVEMBER, competition="North"))
    settle(book, OPENER, north(kickoff=OCTOBER), at=LATER)
    assert states(book) == {"overdue": 1}
    settle(book, CLOSER, at=LATER)
    assert states(book) == {"scored": 1}


def test_a_forecast_made_during_a_suspension_is_late(logged):
    log(logged, forecast((0.9, 0.05, 0.05), OCTOBER, competition="North"), at="2025-09-30T00:00:00Z")
    settle(logged, OPENER, north((None, None), status="suspended"), north(kickoff=OCTOBER), at=LATER)
    assert (states(logged), brier(logged)) == ({"scored": 1, "late": 1}, HOME_WIN)


def test_a_batch_keeps_its_claim_when_only_one_row_is_revised(book):
    second = forecast(kickoff=OCTOBER, competition="North")
    log(book, forecast(competition="North"), second)
    log(book, forecast((0.1, 0.1, 0.8), competition="North"), second)
    log(book, forecast(competition="North"), model="lone")
    settle(book, OPENER, north(kickoff=OCTOBER), at=LATER)
    assert states(book, model="m") == {"scored": 1, "superseded": 1, "overdue": 1}
    assert states(book, model="lone") == {"scored": 1}


def test_two_rows_of_a_batch_never_share_a_match(book):
    log(book, forecast(), forecast((0.1, 0.1, 0.8), "2025-08-18T14:00:00Z"))
    settle(book, at=LATER)
    assert (states(book), brier(book)) == ({"scored": 1, "overdue": 1}, HOME_WIN)


def test_every_market_turns_round_at_a_neutral_venue(book):
    log(book, forecast(neutral=True, **{"p_ah_-1.5": 0.6, "p_advance": 0.7, "p_over25": 0.4}))
    settle(book, result((1, 0), SATURDAY, "Birch", "Ash", winner="home"))
    found = book.scores().set_index("market")
    assert found["brier"].to_dict() == {"1x2": AWAY_WIN, "advance": 0.49, "ah-1.5": 0.36, "ou2.5": 0.16}
    assert found.loc["1x2", ["home", "p1", "outcome"]].tolist() == ["Birch", 0.2, "home"]
