import io

import pytest

from ledger import Ledger, markets
from ledger.evaluation.forecasts import csv_rows
from ledger.text import write_csv

MATCH = {"kickoff": "2025-08-16", "home": "Ash", "away": "Birch"}
NAMES = ("1x2", "ht_1x2", "btts", "advance", "ou2.5", "ou3", "ou10.5", "ah-0.5", "ah0", "ah0.5", "ah-1", "ah5")


def chances(name):
    outcomes = markets.market(name).outcomes
    return dict(zip(outcomes, (0.5, 0.3, 0.2) if len(outcomes) == 3 else (0.6, 0.4), strict=True))


def expected(name):
    return (name, *chances(name).values(), 0)[:4]


def test_each_row_may_have_its_own_markets(read):
    rows = [MATCH | {f"p_{name}_{outcome}": p for outcome, p in chances(name).items()} for name in NAMES]
    assert [row[1:] for row in read.rows(rows, units="probability")] == list(map(expected, NAMES))


def test_every_market_in_the_long_layout(read):
    rows = [MATCH | {"market": n, "selection": outcome, "prob": p} for n in NAMES for outcome, p in chances(n).items()]
    assert [row[1:] for row in read.rows(rows)] == list(map(expected, NAMES))


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        ({"p_ah_-0.5": 0.6}, "ah-0.5"),
        ({"p_ah-0.5_away": 0.4}, "ah-0.5"),
        ({"p_ah_0": 0.6}, "ah0"),
        ({"p_advance": 0.6}, "advance"),
        ({"p_advance_away": 0.4}, "advance"),
        ({"p_ht_home": 0.5, "p_ht_draw": 0.3, "p_ht_away": 0.2}, "ht_1x2"),
        ({"market": "Asian handicap", "line": "-1", "selection": "home", "prob": 0.6}, "ah-1"),
    ],
)
def test_short_forms(read, cells, name):
    assert read.rows([MATCH | cells])[0][1:] == expected(name)


def test_an_away_handicap_alone_could_be_either_line(read):
    assert "either side's line" in read.problems([MATCH | {"p_ah_-0.5": 0.6, "AH +0.5 away": 0.4}])[0]


def test_a_ledgers_list_reads_back(read, tmp_path):
    timed = MATCH | {"kickoff": "2025-08-17T14:00:00Z", "home": "-Elm"}
    rows = [m | {f"p_{n}_{o}": p for n in NAMES for o, p in chances(n).items()} for m in (MATCH, timed)]
    listed = io.StringIO()
    with Ledger.create(str(tmp_path / "ledger.db")) as book:
        book.backtest(rows, model="m@1")
        write_csv(listed, csv_rows(book.forecasts()))
    assert sorted(read.rows(listed.getvalue(), model=None)) == sorted(read.rows(rows))
