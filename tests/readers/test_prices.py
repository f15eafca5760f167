import pytest

from ledger import InputError
from ledger.readers import ReadOptions, read_prices
from tests.fictional import SATURDAY


def prices(odds=(2, 3.4, 4), bookmaker=None):
    row = {"kickoff": SATURDAY, "home": "Ash", "away": "Birch", **dict(zip("1X2", odds, strict=True))}
    return read_prices([row], ReadOptions(), closing=True, bookmaker=bookmaker, otherwise="mine").prices


@pytest.mark.parametrize(
    ("written", "name"), [("Pinnacle.", "pinnacle"), ("ｐｉｎｎａｃｌｅ", "pinnacle"), ("Bet 365", "bet365")]
)
def test_a_known_bookmaker_is_known_however_it_is_typed(written, name):
    assert prices(bookmaker=written)[0].bookmaker == name


@pytest.mark.parametrize("odds", [(45, 28, 27), ("+150", "+230", "+190")])
def test_percentages_and_american_odds_are_not_taken_for_decimal_odds(odds):
    with pytest.raises(InputError, match=r"line 1: .* add up to only"):
        prices(odds)
