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
    observed, forecast = calibration_curve(y, p, n_bins=10)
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
    assert stats.reliability(stats.Levels.of([], []), stats.equal_width(5)) == stats.Reliability((), None, None, None)
