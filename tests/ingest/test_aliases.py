import shlex
from datetime import date, timedelta
from itertools import permutations
from pathlib import Path
from random import Random

import pytest

from ledger import InputError, LedgerError
from ledger.identity import inference
from tests.fictional import FRIDAY, HOME_WIN, LATER, SATURDAY, brier, forecast, log, result, settle, states

OCTOBER = "2025-10-01T19:00:00Z"


def test_an_alias_settles_and_its_retraction_unsettles(book):
    log(book, forecast(home="Ash Athletic"))
    settle(book)
    entry = book.alias("Ash Athletic", "Ash").entry
    assert (brier(book), book.alias("ASH", "ash athletic").entry) == (HOME_WIN, None)
    book.retract(entry, reason="two clubs")
    assert states(book) == {"pending": 1}


def test_opponents_cannot_be_one_team_and_a_stranger_is_noted(book):
    log(book)
    with pytest.raises(LedgerError, match="two teams"):
        book.alias("Ash", "Birch")
    assert "No file has named the team Ahs" in str(book.alias("Ahs", "Ash"))


@pytest.mark.parametrize(("early", "expected"), [(True, 0.06), (False, 1.46)])
def test_only_an_alias_made_in_time_lets_a_spare_forecast_count(book, early, expected):
    log(book, forecast((0.1, 0.1, 0.8)))
    log(book, forecast((0.8, 0.1, 0.1), home="Ashe"))
    steps = [lambda: book.alias("Ashe", "Ash"), lambda: settle(book)]
    for step in steps if early else steps[::-1]:
        step()
    assert brier(book) == expected


def test_a_link_confirms_a_match_but_never_swaps_in_a_spare(book):
    log(book, forecast((0.1, 0.1, 0.8), OCTOBER))
    log(book, forecast((0.8, 0.1, 0.1)))
    log(book, model="lone")
    settle(book, result(kickoff=OCTOBER), at=LATER)
    entry = book.link("Ash", "Birch", "2025-08-16", to="2025-10-01").entry
    assert (brier(book, model="m"), brier(book, model="lone")) == (1.46, HOME_WIN)
    assert book.link("Ash", "Birch", "2025-08-16", to="2025-10-01").entry is None
    book.retract(entry, reason="another match")
    assert states(book, model="lone") == {"overdue": 1}


@pytest.mark.parametrize(
    ("row", "to", "hint"),
    [
        (result(kickoff="2025-08-02"), "2025-08-02", "played before the forecast"),
        (result(kickoff=OCTOBER, home="Birch", away="Ash"), "2025-10-01", "no Ash v Birch"),
        (result(kickoff=OCTOBER), "2025-08-16", "No source has"),
    ],
)
def test_links_that_are_refused(book, row, to, hint):
    log(book)
    settle(book, row, at=LATER)
    with pytest.raises(LedgerError, match=hint):
        book.link("Ash", "Birch", "2025-08-16", to=to)


def test_results_end_with_commands_that_settle_the_rest(run):
    listed = [f"{SATURDAY},{match},0.6" for match in ("Wolverton's,Birch", "Cedar Town,Elm City", "Fir,Oak", "Yew,Box")]
    played = [f"{SATURDAY},Wolves,Birch", f"{SATURDAY},Cedar,Elm", f"{OCTOBER},Fir,Oak", f"{SATURDAY},Ash,Hazel"]
    Path("f.csv").write_text("\n".join(["kickoff,home,away,p_btts", *listed]))
    Path("r.csv").write_text("\n".join(["kickoff,home,away,home_goals,away_goals", *(f"{m},1,0" for m in played)]))
    run("--now", FRIDAY, "init", "--simulated")
    run("source", "add", "official")
    run("log", "f.csv", "--model", "m", "--no-inputs")
    lines = run("--now", LATER, "results", "r.csv", "--source", "official").stdout.splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.strip().startswith("forecast-ledger")]
    assert (len(commands), lines[-1].strip()) == (4, f"Yew v Box, {SATURDAY}")
    for words in commands:
        run(*words)
    assert run("list").stdout.count("scored") == 3
    assert run("alias").stdout.count("by hand") == 3


def test_a_file_without_dates_takes_them_from_a_schedule(book):
    settle(book, result(kickoff="2025-08-02"), result((None, None)), result((None, None), OCTOBER), at=FRIDAY)
    undated = {"home": "Ash", "away": "Birch", "p_btts": 0.5}
    log(book, undated, fixtures="official")
    assert [each.to_dict()["kickoff"] for each in book.forecasts()] == [SATURDAY]
    with pytest.raises(InputError, match="Cedar"):
        log(book, undated | {"home": "Cedar"}, fixtures="official")


def test_among_many_leagues_only_the_likeliest_are_compared(new_book, monkeypatch):
    def league(number, suffix=""):
        """Each has its matches on days of its own, one a day."""
        days = Random(number).sample(range(200), 30)
        pairs = permutations([f"Club {number}-{n}{suffix}" for n in range(6)], 2)
        return [
            {
                "kickoff": date(2024, 8, 1) + timedelta(day),
                "home": home,
                "away": away,
                "competition": f"L{number}{suffix}",
            }
            for day, (home, away) in zip(days, pairs, strict=True)
        ]

    book, compared, infer = new_book(), [], inference.infer
    monkeypatch.setattr(inference, "infer", lambda *given: compared.append(given) or infer(*given))
    book.backtest([forecast(**each) for number in (7, 99) for each in league(number, " FC")], model="m")
    book.results([result(**each) for number in range(20) for each in league(number)], source="official")
    assert states(book) == {"scored": 30, "overdue": 30}
    assert len(compared) <= 1 + 4
