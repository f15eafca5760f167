import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger import grids
from ledger.markets import ONE, PUSH, market, to_billionths

LINES = ["1x2", "btts", "dnb", *(f"ou{n / 2}" for n in range(1, 12)), *(f"ah{n / 2}" for n in range(-5, 6))]


@st.composite
def stacks(draw):
    shape, seed = draw(st.tuples(st.integers(2, 9), st.integers(2, 9))), draw(st.integers(0, 1000))
    return to_billionths(np.random.default_rng(seed).dirichlet(np.full(shape[0] * shape[1], 0.5), 3)).reshape(3, *shape)


@given(stacks(), st.sampled_from(LINES))
def test_a_derived_market_agrees_with_settling_each_cell(stack, name):
    chosen, (_, rows, columns) = market(name), stack.shape
    expected, unsure = np.zeros(len(chosen.outcomes)), 0
    for (home, away), cell in np.ndenumerate(stack[0]):
        if (outcome := chosen.outcome(np.array(home), np.array(away))) != PUSH:
            expected[outcome] += cell
        possible = np.meshgrid(
            np.arange(home, 30 if home == rows - 1 else home + 1),
            np.arange(away, 30 if away == columns - 1 else away + 1),
        )
        unsure += cell * (len(np.unique(chosen.outcome(*possible))) > 1)
    weights, vague = grids.derive(chosen, stack)
    assert weights[0] * ONE == pytest.approx(expected)
    assert vague[0] * ONE == pytest.approx(unsure)


@given(stacks(), stacks())
def test_text_reads_back(one, other):
    written = grids.to_text(one) + grids.to_text(other)
    found = {n: grid for at, stack in grids.from_text(written) for n, grid in zip(at, stack.tolist(), strict=True)}
    assert [found[n] for n in range(6)] == one.tolist() + other.tolist()


def test_the_edges_mean_that_many_or_more():
    stack = np.array([[[1, 2, 3], [4, 5, 6], [7, 8, ONE - 36]]])
    assert grids.cut(stack, (2, 2)).tolist() == [[[1, 5], [11, ONE - 17]]]
    assert grids.as_outcomes(stack, np.array([7]), np.array([1]))[1].tolist() == [7]
    assert list(grids.labelled("1,2;3,4")) == ["0-0", "0-1+", "1+-0", "1+-1+"]


def test_a_grid_that_does_not_sum_to_one_is_not_read():
    with pytest.raises(ValueError, match="sum to one"):
        list(grids.from_text([f"{ONE},1;0,0"]))
