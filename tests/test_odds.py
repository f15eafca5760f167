import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.optimize import brentq

from ledger import odds

prices = st.floats(1.000001, 3) | st.floats(1.01, 1e6) | st.sampled_from([1.001, 1001, 1e200])


@pytest.fixture(params=[2, 3])
def books(request):
    random = np.random.default_rng(request.param)
    quoted = 1 / (random.dirichlet(np.ones(request.param), 200) * random.uniform(1.01, 1.3, (200, 1)))
    return quoted[odds.usable(quoted)]


def test_shin_on_a_known_book():
    assert odds.shin(np.array([[2.6, 2.4, 4.3]]))[0] == pytest.approx([0.372994060, 0.404779411, 0.222226529], abs=1e-9)


def test_shin_against_the_shin_package(books):
    calculate_implied_probabilities = pytest.importorskip("shin").calculate_implied_probabilities

    expected = [calculate_implied_probabilities(row) for row in books.tolist()]
    assert odds.shin(books) == pytest.approx(np.array(expected), abs=1e-8)


def test_power_against_a_root_finder(books):
    powers = [brentq(lambda k, row: (row**-k).sum() - 1, 1, 1000, args=(row,)) for row in books]
    assert odds.power(books) == pytest.approx(books ** -np.array(powers)[:, None])


def test_only_proportional_leaves_long_shots_their_share_of_the_margin():
    book = np.array([[1.25, 5, 10]])
    assert odds.proportional(book)[0] == pytest.approx([8 / 11, 2 / 11, 1 / 11])
    assert max(odds.shin(book)[0, 2], odds.power(book)[0, 2]) < 0.08


@pytest.mark.parametrize("method", odds.METHODS.values())
def test_fair_books_and_no_books(method):
    assert method(np.array([[2.0, 4, 4]]))[0] == pytest.approx([0.5, 0.25, 0.25])
    assert method(np.empty((0, 3))).shape == (0, 3)


@pytest.mark.parametrize("method", odds.METHODS.values())
@given(st.lists(prices, min_size=2, max_size=3).filter(lambda row: odds.usable(np.array([row]))[0]))
@example([1.000001] * 3)
@example([1.01, 1.01, 1e200])
@example([1.001, 500, 1e6])
def test_extreme_books_give_probabilities_in_the_order_of_the_prices(method, row):
    book = np.sort([row])
    p = method(book)[0]
    assert p.sum() == pytest.approx(1)
    assert (np.diff(p) <= 1e-12).all()
    assert ((p >= 0) & (p <= 1 / book[0] + 1e-9)).all()


def test_usable():
    rows = np.array([[1.9, 1.9], [2, 2], [2.1, 2.1], [1, 5], [0, 1.5], [-2, 1.1], [np.nan, 1.5], [np.inf, 1.01]])
    assert odds.usable(rows).tolist() == [True, True] + [False] * 6
