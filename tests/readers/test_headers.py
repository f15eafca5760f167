import pytest

from ledger.readers.headers import meaning

USUAL = {
    "home": ["HomeTeam", "team1", "TEAM_HOME", "Home", "fixture.home.name"],
    "kickoff": ["Kick-off", "KO", "kickoff_utc"],
    "1x2 home": ["1", "1 %", "prob_home_win", "home_win_prob", "pHome", "Home %", "P(H)"],
    "1x2 draw": ["X", "draw_prob", "Draw"],
    "btts yes": ["BTTS", "p_btts", "Both teams to score"],
    "ou2.5 over": ["O2.5", "p_over25", "p_over_2_5", "Over 2,5 %", "over-2.5"],
    "ou3 over": ["p_over_3", "p_over_3.0"],
    "ou0.5 under": ["p_under05"],
    "ou10.5 over": ["p_over_10.5"],
    "ah-0.5 home": ["p_ah_-0.5", "AH -0.5"],
    "ah1 home": ["p_ah_+1"],
    "ah0 home": ["p_ah_0", "p_ah_-0"],
    "ht_1x2 home": ["p_ht_home"],
    "advance home": ["p_advance"],
    "made_at": ["as_of"],
    "data_through": ["trained_through"],
    None: ["xg_home", "odds_home", "B365H", "U21", "", "HT"],
}


@pytest.mark.parametrize(("header", "meant"), [(h, meant) for meant, usual in USUAL.items() for h in usual])
def test_usual_headers(header, meant):
    assert meaning(header) == meant


def test_map_names_a_column_and_outranks_a_usual_header(read):
    text = "Date,HT,AT,mine,p_btts\n2025-08-16,Ash,Birch,0.4,0.9\n"
    mapping = {"ht": "home", "AT": "away", "mine": "p_btts"}
    assert read.rows(text, mapping=mapping) == [("Ash v Birch, 2025-08-16", "btts", 0.4, 0.6, 0)]
    assert read.forecasts(text, mapping=mapping).reading.ignored == ("p_btts",)
    assert "--map THEIRS=home" in read.problems(text)[0]
    assert "'yours'" in read.problems(text, mapping={"yours": "home"})[0]
    assert "plain column" in read.problems(text, mapping={"HT": "hosts"})[0]


def test_home_and_away_beside_draw_are_probabilities_when_the_teams_are_elsewhere(read):
    expected = [("Ash v Birch, 2025-08-16", "1x2", 0.5, 0.3, 0.2)]
    assert read.rows("Date,Match,Home,Draw,Away\n2025-08-16,Ash v Birch,50,30,20\n") == expected
    assert read.rows("Date,team1,team2,Home,Draw,Away\n2025-08-16,Ash,Birch,50,30,20\n") == expected
    assert read.rows("Date,Match,Home,Away,1,Draw,2\n2025-08-16,7,Ash,Birch,50,30,20\n") == expected


def test_two_columns_for_one_meaning(read):
    text = "date,home,away,p_btts,BTTS\n2025-08-16,Ash,Birch,0.4,1\n"
    assert "--map 'BTTS=ignore'" in read.problems(text)[0]
    assert len(read.rows(text, mapping={"BTTS": "ignore"})) == 1
