import json
import math

import pytest

from ledger import LedgerError
from tests.fictional import forecast, grid, log, result, settle

ASKED = ("Ash", "Birch", "2025-08-16")


def test_revisions_sources_and_decisions_are_all_told(book):
    log(book, forecast((0.4, 0.3, 0.3)))
    log(book, forecast(home="Ash Town"), at="2025-08-15T12:00:00Z")
    book.alias("Ash Town", "Ash")
    book.retract(settle(book, result((0, 0))).entry, reason="a slip")
    settle(book, result(ht_home_goals=1, ht_away_goals=0))
    settle(book, result((1, 0)), source="second")
    book.rule(*ASKED, score="2-0", reason="the league's report")
    told = str(book.explain(*ASKED))
    for words in (
        "Verified: 2-0",
        "Ash Town is Ash (by hand)",
        "official says finished, 0-0 (retracted)",
        "official says finished, 2-0, 1-0 at half time",
        "second says finished, 1-0",
        "ruled 2-0: the league's report",
        "home 40.0% draw 30.0% away 30.0%: superseded",
        "listed as Ash Town v Birch",
        "Brier = (0.5 - 1)^2 + (0.3 - 0)^2 + (0.2 - 0)^2 = 0.3800",
    ):
        assert words in told


@pytest.mark.parametrize("score", [(2, 0), (1, 1), (0, 12)])
@pytest.mark.parametrize("sides", [{}, {"home": "Birch", "away": "Ash", "neutral": True}])
def test_the_arithmetic_gives_the_stored_scores(new_book, score, sides):
    book = new_book()
    log(book, forecast((), grid=grid(), **{"p_ah_-0.5": 0.4}, **sides))
    settle(book, result(score))
    forecasts = json.loads(json.dumps(book.explain(*ASKED).to_dict()))["forecasts"]
    assert len(forecasts) == 5
    for each in forecasts:
        for name, stored in each["scores"].items():
            sums = each["working"][name].partition(" = ")[2].replace("^", "**").removesuffix(" from the other cells")
            worked = -math.log(float(sums[4:])) if name == "log_loss" else eval(sums)
            assert worked == pytest.approx(stored, abs=1e-3)


@pytest.mark.parametrize("asked", [("Ash", "Birch", "2025-09-16"), ("Ash Town", "Birch", "2025-08-16")])
def test_a_near_miss_is_told_the_match_once(new_book, asked):
    book = new_book()
    log(book, forecast(kickoff="2025-08-16"))
    settle(book)
    with pytest.raises(LedgerError, match=r"It has Ash v Birch, 2025-08-16T14:00:00Z\.$"):
        book.explain(*asked)
