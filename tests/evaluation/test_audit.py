"""Each way of flattering a record, and what the report then shows."""

import pytest

from tests.fictional import AWAY_WIN, DRAW, HOME_WIN, LATER, forecast, log, result, series, settle

WON, LOST = result(), result((0, 1), home="Cedar")
CEDAR = ("Cedar", "Birch", "2025-08-16")
HONEST = pytest.approx((HOME_WIN + AWAY_WIN) / 2)


@pytest.fixture
def logged(book):
    log(book)
    log(book, forecast(home="Cedar"))
    return book


def after_kickoff(book):
    return {kind: count for kind, count in book.report().figures.audit.after_kickoff.items() if count}


def test_an_honest_record_has_no_alternatives(logged):
    settle(logged, WON, LOST)
    audit = series(logged)["audit"]
    assert [audit[name] for name in ("worst_case", "without_noted", "without_hindsight")] == [None] * 3
    assert after_kickoff(logged) == {}


def test_never_settling_a_loss(logged):
    settle(logged, WON, at=LATER)
    found = series(logged)
    assert (found["brier"], found["audit"]["unscored"], found["audit"]["worst_case"]["brier"]) == (HOME_WIN, 1, HONEST)


def test_voiding_a_loss(logged):
    settle(logged, WON, LOST)
    logged.rule(*CEDAR, void=True, reason="rain")
    audit = series(logged)["audit"]
    assert (audit["worst_case"]["brier"], audit["without_hindsight"]["brier"]) == (HONEST, HONEST)
    assert after_kickoff(logged) == {"ruling": 1}
    assert series(logged, until="2025-08-16")["audit"] == audit


def test_disputing_a_loss(logged):
    settle(logged, WON, LOST)
    settle(logged, result((1, 0), home="Cedar"), source="second")
    assert series(logged)["audit"]["worst_case"]["brier"] == HONEST


def test_correcting_a_loss(logged):
    settle(logged, WON, LOST)
    settle(logged, result((1, 1), home="Cedar"))
    found = series(logged)
    assert (found["brier"], found["audit"]["without_hindsight"]["brier"]) == (
        pytest.approx((HOME_WIN + DRAW) / 2),
        HONEST,
    )
    assert after_kickoff(logged) == {"correction": 1}


def test_retracting_the_result_of_a_loss(logged):
    settle(logged, WON)
    logged.retract(settle(logged, LOST).entry, reason="a bad file")
    assert (series(logged)["audit"]["without_hindsight"]["brier"], after_kickoff(logged)) == (HONEST, {"retraction": 1})


def test_retracting_a_loss(logged):
    settle(logged, WON, LOST)
    logged.retract(5, reason="it lost")
    found = series(logged)
    assert (found["brier"], found["audit"]["noted"], found["audit"]["without_noted"]["brier"]) == (HONEST, 1, HOME_WIN)


@pytest.mark.parametrize("by_ruling", [True, False])
def test_making_a_loss_late(logged, by_ruling):
    settle(logged, WON, LOST)
    if by_ruling:
        logged.rule(*CEDAR, kickoff="2025-08-15T08:00:00Z", reason="brought forward")
    else:
        settle(logged, LOST | {"kickoff": "2025-08-15T08:00:00Z"}, source="second")
    audit = series(logged)["audit"]
    assert ([(call["home"], call["brier"]) for call in audit["late"]], audit["worst_case"]["brier"]) == (
        [("Cedar", AWAY_WIN)],
        HONEST,
    )


def test_aliasing_only_the_misspelt_forecast_that_won(book):
    log(book, forecast(home="Ashe"), forecast(home="Cedar"))
    settle(book, WON, LOST)
    book.alias("Ashe", "Ash")
    assert (series(book)["audit"]["without_hindsight"]["brier"], after_kickoff(book)) == (AWAY_WIN, {"alias": 1})


def test_decisions_taken_in_time_are_listed_but_not_counted(logged):
    logged.alias("Ashe", "Ash")
    logged.rule(*CEDAR, void=True, reason="called off")
    logged.retract(4, reason="a slip")
    assert (len(logged.report().figures.audit.decisions), after_kickoff(logged)) == (3, {})


def test_skipping_hard_fixtures(logged):
    settle(logged, WON, LOST, result(home="Elm"), result(home="Fir", kickoff="2025-08-01"))
    assert series(logged)["audit"]["coverage"] == [{"competition": "", "scored": 2, "played": 3}]


def test_showing_only_the_best_of_many_versions(logged):
    logged.model("m@1", primary=True)
    log(logged, model="m@2", private=True)
    assert (logged.model("m@1", primary=True).entry, series(logged, model="m@1")["primary"]) == (None, True)
    logged.set_clock(LATER)
    logged.model("m@2", primary=True)
    found = logged.report(model="m@2").figures.audit.versions
    assert [(each.version, each.primary, each.primary_since[:4]) for each in found] == [
        ("1", False, "2025"),
        ("2", True, "2026"),
    ]
