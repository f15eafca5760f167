import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.columns import MISSING
from ledger.records import Listing
from ledger.times import to_instant

HEADER = "kickoff,home,away,p_btts"
SATURDAY = "2025-08-16T14:00:00Z"
MATCH = f"{SATURDAY},Ash,Birch"
LONG = "kickoff,home,away,market,line,selection,prob\n"


def long(*rows):
    return LONG + "".join(f"{MATCH},{row}\n" for row in rows)


def test_a_batch_in_full(read):
    batch = read.forecasts(
        f"league,{HEADER},p_over_3,neutral,model,version,snapshot,trained_through,xg\n"
        f"North,{MATCH},0.6,0.25,yes,elo,1.10,{'AB' * 32},2025-08-01,1.4\n"
        f"North,{SATURDAY}, Ash ,Birch,0.5,,true,dc@2,,,,\n",
        model=None,
    )
    instant = to_instant(SATURDAY)
    assert batch.listings == [Listing("North", "Ash", "Birch", instant, instant, 20316, True)]
    assert [str(batch.models[n]) for n in batch.model] == ["elo@1.10", "elo@1.10", "dc@2"]
    assert [batch.markets[n].name for n in batch.market] == ["btts", "ou3", "btts"]
    assert (batch.snapshots, batch.snapshot.tolist()) == (["ab" * 32], [0, 0, MISSING])
    assert batch.data_through.tolist() == [to_instant("2025-08-01T00:00:00Z")] * 2 + [MISSING]
    assert batch.reading.ignored == ("xg",)


def test_options_override_columns(read):
    batch = read.forecasts(f"{HEADER},model,league\n{MATCH},0.5,,South\n", competition="North")
    assert (batch.models, batch.listings[0].competition) == ([("m", "1")], "North")
    assert "--model" in read.problems(f"{HEADER}\n{MATCH},0.5\n", model=None)[0]


def test_every_problem_is_reported_in_one_run(read):
    problems = read.problems(
        f"{HEADER},snapshot\nsoon,Ash,Birch,0.5,\n{SATURDAY},Ash,ASH,0.5,\n{SATURDAY},,Elm,0.5,abc\n"
        f"{SATURDAY},{'x' * 201},Elm,2,\n{MATCH},0.5,\n{MATCH},0.6,\n"
    )
    causes = {2: ["date"], 3: ["itself"], 4: ["empty", "SHA-256"], 5: ["200", "0 to 1"], 7: ["lines 6 and 7"]}
    assert problems.keys() == causes.keys()
    assert all(cause in problems[line] for line in causes for cause in causes[line])


def test_a_repeat_is_read_once_unless_it_differs(read):
    text = f"{HEADER}\n{MATCH},0.5\n"
    batch = read.forecasts(f"{text}{SATURDAY},ASH,birch,0.50\n")
    assert (len(batch), len(batch.listings)) == (1, 1)
    assert "lines 2 and 3" in read.problems(f"{text}2025-08-16T15:00:00Z,Ash,Birch,0.5\n")[3]
    assert len(read.forecasts(f"{text}2025-08-17,Ash,Birch,0.6\n")) == 2


def test_started_matches_are_left_out_unchecked(read):
    text = f"{HEADER},p_over25\n{MATCH},9,junk\n{SATURDAY},,Elm,0.5,\n2025-08-16,Cedar,Elm,0.5,\n"
    batch = read.forecasts(text, after=to_instant(SATURDAY))
    assert ([listing.home for listing in batch.listings], batch.left_out) == (["Cedar"], 3)
    batch = read.forecasts(text, after=to_instant("2025-08-17T00:00:00Z"))
    assert (len(batch), batch.left_out) == (0, 4)
    assert list(read.problems(f"{HEADER}\nsoon,Ash,Birch,0.5\n", after=0)) == [2]


def test_made_at_tells_revisions_apart_only_in_history(read):
    text = f"{HEADER},as_of\n{MATCH},0.5,2025-08-14\n{MATCH},0.6,2025-08-15T09:00Z\n"
    made = [to_instant("2025-08-14T23:59:59Z"), to_instant("2025-08-15T09:00:00Z")]
    assert read.forecasts(text, made_at=True).made_at.tolist() == made
    assert list(read.problems(text)) == [3]
    assert read.forecasts(f"{HEADER},as_of\n{MATCH},0.5,junk\n").made_at.tolist() == [MISSING]
    assert "made_at" in read.problems(f"{HEADER}\n{MATCH},0.5\n", made_at=True)[0]


def test_dates_from_a_schedule(read):
    listing = Listing("North", "Ash", "Birch", 100, 100, 0, season="2025")
    schedule = {"next_meeting": lambda home, away: listing if home == "Ash" else None}
    text = "match,p_btts\nAsh vs. Birch,0.5\n"
    assert "--fixtures" in read.problems(text)[0]
    assert read.forecasts(text, **schedule).listings == [listing._replace(season="")]
    assert "Cedar v Elm" in read.problems(text + "Cedar - Elm,0.5\n", **schedule)[3]


def test_the_long_layout(read):
    text = long("1X2,,2,0.2", "ou,2.5,Under,0.4", "1x2,,home,0.5", "1x2,,X,0.3", "Totals,,Over 3,0.1", "btts,,no,1")
    assert [row[1:] for row in read.rows(text)] == [
        ("1x2", 0.5, 0.3, 0.2),
        ("ou2.5", 0.6, 0.4, 0),
        ("ou3", 0.1, 0.9, 0),
        ("btts", 0, 1, 0),
    ]
    assert read.forecasts(text, after=to_instant(SATURDAY)).left_out == 4


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        (["1x2,,home,0.5", "1x2,,away,0.5"], 2, "no number for draw"),
        (["btts,,yes,0.5", "btts,,yes,0.6"], 3, "lines 2 and 3"),
        (["btts,,over,0.5"], 2, "yes, no"),
        (["ou,,over,0.5"], 2, "needs a line"),
        (["ou2.5,3.5,over,0.5"], 2, "different lines"),
        (["ou,2.25,over,0.5"], 2, "quarter line"),
        (["ou25,,over,0.5"], 2, "with its point"),
        (["corners,,over,0.5"], 2, "not a market"),
    ],
)
def test_faults_of_the_long_layout(read, rows, line, cause):
    assert cause in read.problems(long(*rows))[line]


def test_faults_of_the_wide_layout(read):
    assert "quarter line" in read.problems(f"kickoff,home,away,p_over_2.25\n{MATCH},0.5\n")[0]
    assert "p_draw" in read.problems(f"kickoff,home,away,p_home,p_away\n{MATCH},0.5,0.5\n")[0]


def test_progress_ends_complete(read):
    calls = []
    read.forecasts(f"{HEADER}\n{MATCH},0.5\n", progress=lambda *call: calls.append(call))
    assert calls[-1] == ("Checking", 4, 4)


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.dictionaries(st.tuples(st.integers(1, 3), st.sampled_from("AB")), st.integers(0, 100), min_size=1), st.data())
def test_layout_order_and_repeats_do_not_matter(read, forecasts, data):
    cells = [(f"2025-08-0{day},{home},Elm", p) for (day, home), p in forecasts.items()]
    wide = f"{HEADER}\n" + "".join(f"{match},{p}%\n" for match, p in cells)
    lines = [f"{m},btts,,{side},{q / 100}\n" for m, p in cells * 2 for side, q in (("yes", p), ("no", 100 - p))]
    assert sorted(read.rows(LONG + "".join(data.draw(st.permutations(lines))))) == sorted(read.rows(wide))
