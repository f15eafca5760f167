"""The providers whose files are tables without prices."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.records import Status

SPI = "season,date,league,team1,team2,prob1,prob2,probtie,score1,score2\n"
PLAYED = "2020,2021-03-02,North,Ash,Birch,0.5,0.2,0.3,2,1\n"
INTERNATIONALS = (
    "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral\n"
    "2018-01-02,Ash,Birch,2,1,Tree Cup,Elm,Oak,TRUE\n2019-01-02,Ash,Birch,NA,NA,Friendly,Elm,Ash,FALSE\n"
)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(home=st.integers(1, 60), draw=st.integers(0, 39), order=st.permutations(range(6)))
def test_fivethirtyeights_outcomes_in_any_order(read, home, draw, order):
    p = {"prob1": home / 100, "probtie": draw / 100, "prob2": (100 - home - draw) / 100}
    cells = [("date", "2021-03-02"), ("team1", "Ash"), ("team2", "Birch"), *p.items()]
    content = "\n".join(",".join(str(cells[n][part]) for n in order) for part in (0, 1))
    expected = ("1x2", *p.values()) if draw else ("advance", p["prob1"], p["prob2"], 0)
    assert read.rows(content) == [("Ash v Birch, 2021-03-02", *expected)]


def test_a_tournament_file_is_neutral_and_says_when_it_was_made(read):
    content = "league_id,date,team1,team2,prob1,prob2,probtie,timestamp\n"
    batch = read.forecasts(content + "1908,2018-06-14,Ash,Birch,0.5,0.2,0.3,2018-06-10 00:00:00 UTC", made_at=True)
    (listing,) = batch.listings
    assert (listing.competition, listing.season, listing.neutral) == ("FIFA World Cup", "2018", True)
    assert batch.made_at.tolist() == [1528588800]


def test_a_stale_row_yields_to_the_played_one(read):
    content = f"{SPI}2020,2021-03-02,North,Ash,Birch,0.1,0.6,0.3,,\n{PLAYED}"
    assert read.rows(content) == [("Ash v Birch, 2021-03-02 (North)", "1x2", 0.5, 0.3, 0.2)]


@pytest.mark.parametrize(("content", "season"), [(SPI + PLAYED, "2020"), (INTERNATIONALS, "2018")])
def test_scores_that_hide_extra_time_need_vouching_for(read, content, season):
    assert "--no-extra-time" in read.problems(content, "results")[0]
    result = read.results(content, no_extra_time=True).results[0]
    assert (result.score, result.listing.season) == ((2, 1), season)


def test_internationals_say_which_venues_are_neutral(read):
    results = read.results(INTERNATIONALS, no_extra_time=True).results
    assert [(r.status, r.listing.neutral) for r in results] == [(Status.FINISHED, True), (Status.SCHEDULED, False)]


def test_each_kind_of_file_names_its_command(read):
    assert "results FILE" in read.problems("date,home,away,home_goals,away_goals\n2025-08-16,Ash,Birch,1,0")[0]
    assert "log, backtest" in read.problems("date,home,away,p_btts\n2025-08-16,Ash,Birch,0.5", "results")[0]


@pytest.mark.parametrize("header", ["date,home,away,score\n", "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\n,,,,,\n"])
def test_a_header_alone_is_refused(read, header):
    assert "no matches" in read.problems(header, "results")[0]
