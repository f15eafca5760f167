import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import logit, softmax
from sklearn.isotonic import IsotonicRegression
from statsmodels.api import Logit, add_constant

from ledger import stats
from ledger.stats.recalibration import EDGE, METHODS

every_method = pytest.mark.parametrize("method", METHODS)


def simulated(size, power, outcomes=3, seed=0):
    """Forecasts that are the truth to a power, and what happened."""
    random = np.random.default_rng(seed)
    truth = random.dirichlet([5, 3, 4][:outcomes], size)
    return softmax(power * np.log(truth), axis=1), (random.random((size, 1)) > truth.cumsum(axis=1)).sum(axis=1)


def out_of_sample(method, p, outcome):
    known = np.arange(200, len(p)) // 20 * 20
    walked = stats.walk(method, p, outcome, p[200:], known)
    return walked, stats.compare(stats.Differences.of("rps", walked, p[200:], outcome[200:]), watched=False)


def test_platt_against_statsmodels():
    p, outcome = simulated(2000, 1.8, 2)
    theirs = Logit(outcome == 0, add_constant(logit(p[:, 0]))).fit(disp=False)
    ours = stats.fit("platt", p, outcome)
    assert ours(p[:, 0]) == pytest.approx(theirs.predict(), abs=2e-4)
    assert ours(0.3) == ours([[0.3, 0.7]])[0, 0]


def test_temperature_against_scipy():
    p, outcome = simulated(2000, 1.8)
    best = minimize_scalar(lambda t: stats.log_loss(softmax(np.log(p) / t, axis=1), outcome).sum(), bounds=(0.2, 9))
    assert stats.fit("temperature", p, outcome).parameters[0][0] == pytest.approx(best.x, rel=1e-3)


def test_isotonic_runs_through_scikit_learns_steps():
    p, outcome = simulated(20_000, 1.8, 2)
    ours = stats.fit("isotonic", p, outcome)
    centres, fitted = ours.parameters[0][:, 3:-3]
    assert np.median(abs(fitted - IsotonicRegression().fit(p[:, 0], outcome == 0).predict(centres))) < 0.002
    assert ours([0, 1]).tolist() == pytest.approx([EDGE, 1 - EDGE])


@every_method
@pytest.mark.parametrize("outcomes", [2, 3])
def test_an_overconfident_model_is_improved(method, outcomes):
    p, outcome = simulated(2000, 2.2, outcomes)
    walked, change = out_of_sample(method, p, outcome)
    assert change.verdict == "better"
    assert stats.calibration_change(p[200:], walked, outcome[200:], 10).high < 0


@every_method
def test_no_gain_is_claimed_for_a_calibrated_model(method):
    verdicts = {out_of_sample(method, *simulated(700, 1, seed=seed))[1].verdict for seed in range(15)}
    assert "better" not in verdicts


@every_method
@given(st.integers(0, 99), st.integers(1, 59))
def test_later_rows_never_change_an_earlier_forecast(method, seed, cut):
    (p, outcome), known = simulated(60, 1.5, seed=seed), np.arange(60) // 12 * 12 + 1
    short = known[:cut].max()
    whole, part = (
        stats.walk(method, p, outcome, p, known),
        stats.walk(method, p[:short], outcome[:short], p[:cut], known[:cut]),
    )
    assert np.array_equal(whole[:cut], part)


@every_method
@pytest.mark.parametrize("p", [(1, 0, 0), (1 / 3, 1 / 3, 1 / 3), (0.5, 0.5)])
@pytest.mark.parametrize("happened", [0, 1])
def test_degenerate_records_give_probabilities(method, p, happened):
    found = stats.fit(method, np.tile(p, (50, 1)), np.full(50, happened))([p])
    assert found.min() >= 0
    assert found.sum() == pytest.approx(1)


def test_the_interval_of_a_change_in_calibration_covers_the_truth():
    def change(size, seed):
        (before, outcome), (after, _) = simulated(size, 2, seed=seed), simulated(size, 1.3, seed=seed)
        return stats.calibration_change(before, after, outcome, 10)

    truth = change(200_000, 0)
    covered = [each.low < truth.after - truth.before < each.high for each in (change(800, n) for n in range(1, 201))]
    assert np.mean(covered) > 0.9
