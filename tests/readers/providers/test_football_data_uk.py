import pytest

from ledger.records import Status

SEASON = "Div,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,HTHG,HTAG"
NEW = "Country,League,Season,Date,Time,Home,Away,HG,AG,Res\n"


def test_times_are_londons_and_the_day_comes_first(read):
    (result,) = read.results(f"{SEASON}\nD1,03/10/2021,14:30,Ash,Birch,2,0,1,0,,x\n", tz="Asia/Tokyo").results
    assert str(result.listing) == "Ash v Birch, 2021-10-03T13:30:00Z (D1)"
    assert result[1:4] == (Status.FINISHED, (2, 0), (1, 0))


def test_a_repeated_hour_is_its_earlier_instant(read):
    (result,) = read.results(f"{NEW}Brazil,Serie A,2025,26/10/2025,01:30,Ash,Birch,1,0,H\n").results
    assert str(result.listing) == "Ash v Birch, 2025-10-26T00:30:00Z (Brazil Serie A)"


@pytest.mark.parametrize(
    ("division", "day", "season"),
    [
        ("E0", "14/08/93", "1993-94"),
        ("E0", "14/05/00", "1999-00"),
        ("B1", "28/07/2023", "2023-24"),
        ("E0", "26/07/2020", "2019-20"),
        ("I1", "02/08/2020", "2019-20"),
        ("SC0", "01/08/2020", "2020-21"),
        ("I1", "19/09/2020", "2020-21"),
    ],
)
def test_one_row_is_enough_to_tell_the_season(read, division, day, season):
    found = read.results(f"Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,,,\n{division},{day},Ash,Birch,0,3,,,\n,,,,\n")
    assert [(result.listing.season, result.status) for result in found.results] == [(season, "finished")]


def test_a_score_without_a_half_time_looks_awarded(read):
    rows = "E0,16/08/2025,,Ash,Birch,2,0,1,0\nE0,16/08/2025,,Cedar,Elm,0,2,,\nE0,17/08/2025,,Elm,Ash,,,,\n"
    statuses = [result.status for result in read.results(f"{SEASON}\n{rows}").results]
    assert statuses == [Status.FINISHED, Status.LOOKS_AWARDED, Status.SCHEDULED]


def test_american_play_offs_are_held_unless_vouched_for(read):
    text = f"{NEW}USA,MLS,2022,01/10/2022,20:00,Ash,Birch,1,0,H\nUSA,MLS,2022,05/11/2022,20:00,Elm,Ash,3,3,D\n"
    assert [result.status for result in read.results(text).results] == ["finished", "looks_awarded"]
    assert {result.status for result in read.results(text, no_extra_time=True).results} == {"finished"}


def test_a_split_season_in_a_new_league(read):
    (result,) = read.results(f"{NEW}Denmark,Superliga,2012/2013,13/07/2012,17:30,Ash,Birch,1,0,H\n").results
    assert result.listing.season == "2012-13"


def test_only_whole_sets_of_prices_are_kept(read):
    header = "Div,Date,HomeTeam,AwayTeam,PSCH,PSCD,PSCA,BbAv>2.5,BbAv<2.5,B365H,B365D,B365A,BFEH,BFED,BFEA,P>2.5,P<2.5"
    row = "E0,16/08/2025,Ash,Birch,1.333,4.1,8,1.9,2.01,0,3,4,x,3,4,1.8,\n"
    found = read.results(f"{header}\n{row}{row}")
    assert sorted(price[1:5] for price in found.prices) == [
        ("1x2", "pinnacle", True, (1333, 4100, 8000)),
        ("ou2.5", "average", False, (1900, 2010)),
    ]
    assert {price.listing for price in found.prices} == {found.results[0].listing}


def test_a_users_status_column_is_not_overlooked(read):
    found = read.results("Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,Status\nE0,16/08/2025,Ash,Birch,0,0,postponed\n")
    assert found.results[0][1:3] == (Status.POSTPONED, None)


def test_a_bad_date_is_a_problem_by_line(read):
    assert list(read.problems(f"{SEASON}\nE0,soon,15:00,Ash,Birch,2,0,1,0\n", "results")) == [2]
