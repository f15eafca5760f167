import hashlib

import pytest

from ledger.records import Status

HEADER = "date,home,away,home_goals,away_goals"
MATCH = "2025-08-16,Ash,Birch"


def one(cells, *columns):
    return f"{','.join([HEADER, *columns])}\n{MATCH},{cells}\n"


def test_a_plain_file(read):
    text = f"Results\n{HEADER},season,HTHG,HTAG,crowd\n{MATCH},2,1,2025,1,1,90\n\n2025-08-23,Elm,Ash,,,2025,,,\n"
    found = read.results(text)
    assert [result[1:4] for result in found.results] == [("finished", (2, 1), (1, 1)), ("scheduled", None, None)]
    assert (found.lines, found.reading.ignored, found.results[0].listing.season) == ([3, 5], ("crowd",), "2025")
    assert found.sha256 == hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("score", ["2-1", "2 – 1", "2:1"])
def test_one_score_column(read, score):
    assert read.results(f"date,home,away,score\n{MATCH},{score}\n").results[0].score == (2, 1)


@pytest.mark.parametrize(
    ("written", "status", "score"),
    [
        ("FT", Status.FINISHED, (0, 0)),
        ("Played", Status.FINISHED, (0, 0)),
        ("awarded", Status.AWARDED, (0, 0)),
        ("P-P", Status.POSTPONED, None),
        ("PST", Status.POSTPONED, None),
        ("Canc", Status.CANCELLED, None),
        ("in play", Status.IN_PLAY, None),
        ("abandoned", Status.ABANDONED, None),
    ],
)
def test_only_a_finished_match_has_a_score(read, written, status, score):
    assert read.results(one(f"0,0,{written}", "status")).results[0][1:3] == (status, score)


@pytest.mark.parametrize(("cell", "winner"), [("H", "home"), ("away", "away"), ("BIRCH", "away"), ("", None)])
def test_the_winner(read, cell, winner):
    assert read.results(one(f"1,1,{cell}", "winner")).results[0].winner == winner


def test_extra_time_and_a_shoot_out_are_kept_apart(read):
    (result,) = read.results(one("1,1,PEN,2-2,3-4", "status", "et_score", "pen_score")).results
    assert result[1:] == (Status.FINISHED, (1, 1), None, (2, 2), (3, 4), "away")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (one("2,"), "only one side"),
        (one("-1,0"), "not a number of goals"),
        (one("1.5,0"), "not a number of goals"),
        (one("1,0,0-1", "ht_score"), "half-time"),
        (one("1,1,1-0", "et_score"), "after extra time"),
        (one("2,1,AET", "status"), "et_home_goals"),
        (one(",,FT", "status"), "no score"),
        (one("2,1,maybe", "status"), "not a status"),
        (one("2,1,Elm", "winner"), "neither team"),
        (one("1,1,home,3-4", "winner", "pen_score"), "lost the shoot-out"),
        (one("2,1").replace("Birch", "ash"), "itself"),
    ],
    ids=range(11),
)
def test_a_faulty_result(read, text, cause):
    assert cause in read.problems(text, "results")[2]


def test_a_repeated_match(read):
    assert read.results(one("2,1") + "2025-08-16,ASH,Birch,2,1\n").lines == [2]
    assert "lines 2 and 3" in read.problems(one("2,1") + f"{MATCH},2,2\n", "results")[3]


def test_unknown_score_columns_do_not_pass_for_a_schedule(read):
    assert read.results(f"date,home,away\n{MATCH}\n").results[0].status is Status.SCHEDULED
    assert "home_goals" in read.problems(f"date,home,away,for,against\n{MATCH},2,1\n", "results")[0]


def test_the_digest_of_rows_follows_their_content(read):
    row = {"date": "2025-08-16", "home": "Ash", "away": "Birch", "home_goals": 2, "away_goals": 1}
    same, other = row | {"home_goals": 2.0}, row | {"home_goals": 3}
    assert read.results([row]).sha256 == read.results([same]).sha256 != read.results([other]).sha256
