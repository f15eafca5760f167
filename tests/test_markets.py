from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger import LedgerError
from ledger.markets import ONE, PUSH, market, to_billionths


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("1x2", ["draw", "home", "away", "draw", "home"]),
        ("btts", ["no", "no", "yes", "yes", "yes"]),
        ("ou2.5", ["under", "under", "over", "under", "over"]),
        ("ou2", ["under", "under", "over", "push", "over"]),
        ("ht_1x2", ["draw", "home", "away", "draw", "home"]),
        ("dnb", ["push", "home", "away", "push", "home"]),
        ("ah-1", ["away", "push", "away", "away", "home"]),
        ("ah+0.5", ["home", "home", "away", "home", "home"]),
    ],
)
def test_outcomes(name, expected):
    home, away = np.array([(0, 0), (1, 0), (1, 2), (1, 1), (3, 1)]).T
    found = market(name)
    assert ["push" if n == PUSH else found.outcomes[n] for n in found.outcome(home, away)] == expected


@pytest.mark.parametrize(("name", "hint"), [("ou2.25", "quarter"), ("corners", "not a market"), ("ou0", "above 0")])
def test_refusals(name, hint):
    with pytest.raises(LedgerError, match=hint):
        market(name)


def test_round_figures_are_exact():
    found = to_billionths(np.array([[0.3, 0.6, 0.1], [1, 1, 1], [1, 1e-30, 0]]))
    assert found.tolist() == [[3e8, 6e8, 1e8], [333333334, 333333333, 333333333], [ONE - 1, 1, 0]]


@given(st.lists(st.floats(0, 1, allow_subnormal=False), min_size=2, max_size=30).filter(lambda row: sum(row) > 0.5))
def test_billionths_sum_to_one_and_stay_close(row):
    (shares,) = to_billionths(np.array([row])).tolist()
    assert sum(shares) == ONE
    for weight, share in zip(row, shares, strict=True):
        assert (share > 0) == (weight > 0)
        assert abs(share - Fraction(weight) / sum(map(Fraction, row)) * ONE) <= len(row)
