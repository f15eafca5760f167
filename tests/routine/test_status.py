import json
import shlex

import pytest

from ledger import LedgerError
from tests.evaluation.simulated import Season
from tests.fictional import LATER, MONDAY, SATURDAY, forecast, log, result, settle

UNPLAYED = (None, None)


def items(book, kind):
    return [item for item in book.status().items if item.kind == kind]


def test_an_overdue_forecast_fails_until_it_is_settled(book):
    log(book)
    book.set_clock(MONDAY)
    assert book.status()
    book.set_clock(LATER)
    assert not book.status()
    assert "Ash v Birch" in str(book.status())
    settle(book, at=LATER)
    assert [item.kind for item in book.status().items] == ["unstamped"]


def test_an_unsourced_league_is_acknowledged_once_and_hides_no_other(book):
    log(book, *(forecast(kickoff=day, competition="Far") for day in (SATURDAY, "2025-12-06T15:00:00Z")))
    log(book, *(forecast(kickoff=day, home="Elm", away="Yew", competition="Near") for day in (SATURDAY, "2025-12-06")))
    settle(book, result(home="Elm", away="Yew", competition="Near"), at="2025-09-01T00:00:00Z")
    (far,) = items(book, "overdue")
    before = book.report().to_dict()
    book.acknowledge(far.id)
    assert book.status()
    assert book.report().to_dict() == before
    book.set_clock(LATER)
    assert [("Far" in item.text, item.failing) for item in items(book, "overdue")] == [(False, True), (True, False)]
    book.acknowledge("all", undo=True)
    assert all(item.failing for item in items(book, "overdue"))
    with pytest.raises(LedgerError, match="No item"):
        book.acknowledge("nonesuch")


@pytest.mark.parametrize(
    ("second", "more", "kind"),
    [
        (result((1, 1)), {}, "disputed"),
        (result(away="Birch FC"), {}, "unlinked"),
        (result(), {"p_advance": 0.5}, "overdue"),
    ],
)
def test_the_printed_command_mends_it(new_book, run, second, more, kind):
    book = new_book("ledger.db")
    log(book, forecast(**more))
    settle(book)
    settle(book, second | {"season": "2025"}, source="second", at="2025-08-25T00:00:00Z")
    (item,) = [
        each
        for each in json.loads(run("status", "--json", status=kind != "unlinked").stdout)["items"]
        if each["kind"] == kind
    ]
    words = shlex.split(item["commands"][-1].replace("H-A", "2-0"), comments=True)[1:]
    run(*words, *(["--winner", "home"] if more else []))
    assert items(book, kind) == []


def test_a_match_about_to_start_needs_a_forecast_under_a_name_that_joins(book):
    book.results([result(UNPLAYED), result(UNPLAYED, "2025-08-23T14:00:00Z", "Elm")], source="official")
    assert ["1 match: Ash v Birch" in item.text for item in items(book, "unforecast")] == [True]
    log(book, forecast(away="Birch Town"))
    assert [item.commands for item in items(book, "unlinked")] == [("forecast-ledger alias 'Birch Town' Birch",)]
    book.alias("Birch Town", "Birch")
    assert items(book, "unforecast") == items(book, "unlinked") == []


def test_an_item_that_only_more_hours_show_can_be_acknowledged(new_book):
    book = new_book()
    book.results([result(UNPLAYED, "2025-08-23T14:00:00Z")], source="official")
    (item,) = book.status(hours=240).items
    book.acknowledge(item.id)
    assert [each.acknowledged for each in book.status(hours=240).items] == [True]


@pytest.mark.parametrize("words", [("status", "--hours"), ("upcoming", "--days")])
def test_a_horizon_that_is_no_number_is_refused(new_book, run, words):
    new_book("ledger.db")
    assert "takes a number" in run(*words, "nan", status=1).stderr


def test_a_drift_alarm_is_shown_but_does_not_fail(new_book):
    book, season = new_book(), Season("2025-09-01", 300)
    log(book, *season.forecasts(season.tempered(3)))
    settle(book, *season.results(), at=LATER)
    (alarm,) = items(book, "drift")
    assert "overconfident" in alarm.text
    assert book.status()


def test_upcoming_follows_the_latest_schedule_and_can_be_logged(book, db, run):
    def fixture(home, kickoff, **more):
        return result(UNPLAYED, kickoff, home, competition="North", **more)

    book.results(
        [fixture(home, SATURDAY) for home in ("Ash", "Cedar", "Elm")] + [fixture("Yew", "2025-08-19")],
        source="official",
    )
    moved = [fixture("Ash", "2025-08-17T12:00:00Z"), fixture("Cedar", "2025-10-01T19:00:00Z")]
    book.results([*moved, fixture("Elm", SATURDAY, status="postponed")], source="official")
    found = book.upcoming(competition="north")
    assert [(row.home, str(row.kickoff)) for row in found.itertuples()] == [
        ("Ash", "2025-08-17 12:00:00+00:00"),
        ("Yew", "2025-08-19"),
    ]
    assert book.log(found.assign(p_btts=0.5), model="m", no_inputs=True).recorded == 2
    assert (
        json.loads(run("--db", db, "upcoming", "--days", 90, "--json").stdout)[-1]["kickoff"] == "2025-10-01T19:00:00Z"
    )


def test_upcoming_keeps_to_one_way_of_spelling(new_book):
    book = new_book()
    book.results([result(UNPLAYED)], source="official")
    book.results([result(UNPLAYED, home="Ash FC", away="Birch FC")], source="second")
    book.alias("Ash FC", "Ash")
    book.alias("Birch", "Birch FC")

    def spelt(**choices):
        return book.upcoming(**choices)[["home", "away"]].to_numpy().tolist()

    assert (spelt(names="official"), spelt(names="second")) == ([["Ash", "Birch"]], [["Ash FC", "Birch FC"]])
    log(book, forecast(home="ASH", away="BIRCH"))
    assert spelt() == [["ASH", "BIRCH"]]
