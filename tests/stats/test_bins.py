from itertools import permutations

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

from ledger import stats


def test_against_scikit_learn_and_statsmodels():
    random = np.random.default_rng(1)
    p = random.random(500)
    y = random.random(500) < p
    table = stats.reliability(stats.Levels.of(p, y), stats.equal_width(10))
    observed, forecast = calibration_curve(y, p, n_bins=10, strategy="uniform")
    assert [each.observed for each in table.bins] == pytest.approx(observed)
    assert [each.forecast for each in table.bins] == pytest.approx(forecast)
    assert table.mce == pytest.approx(np.abs(observed - forecast).max())
    for each in table.bins:
        assert (each.low, each.high) == pytest.approx(
            proportion_confint(each.observed * each.n, each.n, method="wilson")
        )


def test_bins_are_closed_on_the_left_and_the_last_on_both_sides():
    table = stats.reliability(stats.Levels.of([0, 0.3, 0.6, 0.7, 0.9, 1], [0] * 6), stats.equal_width(10))
    assert [(each.lower, each.n) for each in table.bins] == [(0, 1), (0.3, 1), (0.6, 1), (0.7, 1), (0.9, 2)]


def test_the_floor_is_a_perfect_forecasters_mean_ece():
    random = np.random.default_rng(2)
    p = random.beta(4, 5, 380)
    tables = [stats.reliability(stats.Levels.of(p, random.random(380) < p), stats.equal_width(10)) for _ in range(400)]
    assert np.mean([table.ece for table in tables]) == pytest.approx(tables[0].ece_floor, rel=0.05)


def test_no_forecasts_give_nulls():
    assert stats.reliability(stats.Levels.of([], []), stats.equal_width(5)) == stats.Reliability(
        (), None, None, None, None
    )


def test_ece_and_squared_error_against_their_definitions(random):
    p = random.random(60).round(2)
    errors = (random.random(60) < p) - p
    groups = [errors[np.minimum(np.rint(p * 100) // 5, 19) == k] for k in range(20)]
    products = [sum(a * b for a, b in permutations(group, 2)) / (len(group) - 1) for group in groups if len(group) > 1]
    table = stats.reliability(stats.Levels.of(p, np.rint(errors + p)), stats.equal_width(20))
    assert table.ece == pytest.approx(sum(abs(group.sum()) for group in groups) / 60)
    assert table.squared_error == pytest.approx(sum(products) / 60)


@pytest.mark.parametrize("bias", [0, 0.1])
def test_squared_error_has_no_floor(random, bias):
    p = random.uniform(0.2, 0.7, 64)
    samples = (stats.Levels.of(p, random.random(64) < p + bias) for _ in range(1000))
    found = [stats.reliability(levels, stats.equal_width(5)).squared_error for levels in samples]
    assert np.mean(found) == pytest.approx(bias**2, abs=0.0015)


@pytest.mark.parametrize(
    ("p", "counts"), [(np.linspace(0.1, 0.5, 100), [25] * 4), ([0.2] * 70 + [0.4] * 30, [70, 30]), ([0.3] * 9, [9])]
)
def test_equal_count_bins_keep_equal_forecasts_together(p, counts):
    levels = stats.Levels.of(p, np.zeros(len(p)))
    assert [each.n for each in stats.reliability(levels, stats.equal_count(levels, 4)).bins] == counts
