import numpy as np
import pytest
from sklearn.isotonic import IsotonicRegression

from ledger import stats


@pytest.fixture
def sample(random):
    p = random.beta(2, 3, 600).round(2)
    return p, (random.random(600) < p**1.3).astype(float)


def test_the_curve_against_scikit_learn(sample):
    p, y = sample
    curve = stats.corp(stats.Levels.of(p, y)).curve
    assert np.interp(p, *curve) == pytest.approx(IsotonicRegression().fit_transform(p, y))


def test_the_decomposition_against_model_diagnostics(sample):
    from model_diagnostics.scoring import SquaredError, decompose

    p, y = sample
    found, expected = stats.corp(stats.Levels.of(p, y)), decompose(y, p, scoring_function=SquaredError())
    columns = ("miscalibration", "discrimination", "uncertainty")
    assert [found.mcb, found.dsc, found.unc] == pytest.approx([expected[name][0] for name in columns])


def test_the_band_is_the_same_every_time(sample):
    np.testing.assert_array_equal(*(stats.corp(stats.Levels.of(*sample)).band for _ in range(2)))
