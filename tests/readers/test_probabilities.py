import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

FULL = "p_home,p_draw,p_away,p_btts"


def table(header, *rows):
    return f"date,home,away,{header}\n" + "".join(f"2025-08-16,H{n},A{n},{row}\n" for n, row in enumerate(rows))


@pytest.mark.parametrize(
    ("cells", "units"),
    [
        ("0.5,0.25,0.25,0.8", "probabilities"),
        ("50,25,25,80", "percentages"),
        ("50%,25 %,25%,80%", "percentages"),
        ("2,4,4,1.25", "fair odds"),
        (".5,2.5e-1,0.25,80%", "probabilities"),
    ],
)
def test_units_are_told_from_the_sums(read, cells, units):
    batch = read.forecasts(table(FULL, cells))
    assert (batch.p / 1e9).tolist() == [[0.5, 0.25, 0.25], [0.8, 0.2, 0]]
    assert f"numbers are {units}" in batch.reading.notes


def test_a_lone_column_above_one_needs_its_units(read):
    assert "--units" in read.problems(table("p_btts", "2.5"))[2]
    assert read.rows(table("p_btts", "2.5"), units="odds")[0][2] == 0.4
    assert read.rows(table("p_btts", "2.5"), units="percent")[0][2] == 0.025
    assert read.rows(table("BTTS %", "55"))[0][2] == 0.55


@pytest.mark.parametrize("cells", ["50,25,25,0.8", "50%,25%,25%,1.9", "2,4,4,55"])
def test_a_lone_column_in_other_units_is_refused(read, cells):
    assert "same units" in read.problems(table(FULL, cells))[0]


def test_a_column_of_what_happened_is_no_forecast(read):
    assert "only 0 and 1" in read.problems(table("btts", "1", "0"))[0]
    assert [row[2] for row in read.rows(table("p_btts", "1", "0"))] == [1, 0]


def test_rows_within_two_points_are_rescaled_and_counted(read):
    batch = read.forecasts(table(FULL, "0.34,0.34,0.34,", "0.49,0.49,0,", "0.1,0.2,0.7,"))
    assert batch.p[:2].tolist() == [[333333334, 333333333, 333333333], [500000000, 500000000, 0]]
    assert batch.rescaled == 2


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("0.5,0.3,0.221,", "102.1%"),
        ("0,0,0,", "0.0%"),
        ("-0.1,0.6,0.5,", "from 0 to 1"),
        ("50,30,20,", "from 0 to 1"),
        (",,,1.01", "from 0 to 1"),
        ("0.5,,0.5,", "no number for draw"),
        ("NaN,0.5,0.5,", "no number for home"),
        ("#DIV/0!,0.3,0.2,", "not a number"),
        ("inf,-inf,1e308,", "not a number"),
    ],
)
def test_a_bad_row_is_named(read, cells, cause):
    problems = read.problems(table(FULL, "0.5,0.3,0.2,0.5", "0.5,0.3,0.2,0.5", cells))
    assert list(problems) == [4]
    assert cause in problems[4]


def test_both_sides_of_a_total_are_checked(read):
    header = "p_over25,p_under25"
    assert [row[2:4] for row in read.rows(table(header, "0.6,0.4", ",0.3"))] == [(0.6, 0.4), (0.7, 0.3)]
    assert "110.0%" in read.problems(table(header, "0.6,0.5"))[2]


def test_odds_with_a_margin(read):
    assert "margin" in read.problems(table(FULL, "1.9,3.5,4,"))[2]


@settings(derandomize=True, deadline=None, database=None)
@given(st.tuples(*[st.integers(10, 100)] * 3))
def test_every_unit_gives_the_same_billionths(read, weights):
    p = [weight / sum(weights) for weight in weights]
    forms = (p, [100 * each for each in p], [1 / each for each in p])
    one, percent, odds = (read.forecasts(table(FULL, ",".join(map(repr, form)))).p for form in forms)
    assert one.sum() == 10**9
    assert one.tolist() == percent.tolist() == odds.tolist()
