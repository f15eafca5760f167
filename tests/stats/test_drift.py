from itertools import product

import numpy as np
import pytest

from ledger import stats
from tests.stats.simulated import league, played, sharpened, totals


def by_the_definition(p, outcome):
    three = p.shape[1] == 3
    grid = product((0.6, 0.8, 1, 1.25), (-0.2, 0, 0.2), (-0.25, 0, 0.25) if three else (0,))
    b, h, g = np.array([each for each in grid if each != (1, 0, 0)]).T
    wealth, unspent = 0, 1
    for t, (row, y) in enumerate(zip(p, outcome, strict=True), 1):
        q = row[:, None] ** b * np.exp([h, g, -h] if three else [h, -h])
        wealth = (wealth + unspent - 500 / (999 + t)) * q[y] / q.sum(axis=0) / row[y]
        unspent = 500 / (999 + t)
        yield unspent + wealth.mean()


def test_three_steps_worked_in_advance():
    found = stats.watch(np.array([[0.5, 0.3, 0.2], [0.7, 0.2, 0.1], [0.4, 0.3, 0.3]]), np.array([2, 2, 1]))
    assert found.evidence == pytest.approx([1.035133743, 1.218007198, 1.223485081], abs=1e-9)
    assert (found.alarm, found.fault) == (False, None)


@pytest.mark.parametrize("world", [league, totals])
def test_a_long_record_against_the_recursion(random, world):
    p = world(random, 4500)
    outcome = played(random, p)
    assert stats.watch(p, outcome).evidence == pytest.approx(list(by_the_definition(p, outcome)))


def test_the_watch_ends_at_the_alarm_and_names_the_fault(random):
    p = league(random, 5000)
    found = stats.watch(np.vstack([p[:2500], sharpened(p[2500:], 2)]), played(random, p))
    assert found.alarm
    assert found.evidence[:-1].max() < 20 <= found.evidence[-1]
    assert len(found.evidence) > 2500
    assert found.fault.b == 0.6
