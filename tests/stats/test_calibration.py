import warnings

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score
from statsmodels.discrete.discrete_model import Logit
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from ledger import stats
from tests.stats.simulated import league, levels, played, sharpened


@pytest.fixture
def sample(random):
    p = random.beta(4, 5, 800).round(2)
    return p, (random.random(800) < p).astype(float)


def design(p):
    return np.column_stack([np.ones(len(p)), logit(np.clip(p, 1e-9, 1 - 1e-9))])


@pytest.mark.parametrize("start", [None, stats.Line(0.1, 0.9, 1), stats.Line(40, -300, 1)])
def test_the_line_against_statsmodels(sample, start):
    p, y = sample
    fit, line = Logit(y, design(p)).fit(disp=False), stats.calibration_line(stats.Levels.of(p, y), start)
    assert (line.intercept, line.slope, line.low, line.high) == pytest.approx([*fit.params, *fit.conf_int()[1]])


def test_the_line_converges_wherever_statsmodels_does(random):
    compared = 0
    for _ in range(400):
        n = random.choice([5, 10, 30, 200])
        x = random.normal(random.choice([0, -3, 5]), random.choice([0.001, 0.1, 1, 8]), n)
        p, y = expit(x), random.random(n) < expit(random.choice([-2, 0, 1, 10]) * (x - x.mean()))
        p[: random.integers(2)] = random.integers(2)
        line = stats.calibration_line(stats.Levels.of(p, y))
        with warnings.catch_warnings(action="ignore"):
            try:
                fit = Logit(y.astype(float), design(p)).fit(disp=False)
            except np.linalg.LinAlgError:
                continue
            # It also claims to converge on some separated samples, with an enormous standard error.
            if fit.mle_retvals["converged"] and fit.bse[1] < 1e5:
                compared += 1
                assert (line.slope, line.error) == pytest.approx((fit.params[1], fit.bse[1]), rel=1e-4, abs=1e-7)
    assert compared > 250


@pytest.mark.parametrize(
    ("p", "y"),
    [([0.2, 0.8], [0, 1]), ([0.2, 0.8], [1, 0]), ([0.2, 0.5, 0.5, 0.8], [0, 0, 1, 1]), ([0, 1e-12, 1e-10], [0, 1, 0])],
)
def test_separated_outcomes_have_no_line(p, y):
    assert stats.calibration_line(stats.Levels.of(p, y)) is None


def test_auc_z_and_residuals(sample):
    p, y = sample
    pooled = stats.Levels.of(p, y)
    excess, variance = np.sum((y - p) ** 2 - p * (1 - p)), np.sum(p * (1 - p) * (1 - 2 * p) ** 2)
    assert stats.auc(pooled) == pytest.approx(roc_auc_score(y, p))
    assert stats.spiegelhalter(pooled) == pytest.approx(excess / variance**0.5)
    assert stats.residuals(pooled) == pytest.approx((800, np.sum(y - p), np.sum((y - p) ** 2)))


def test_the_score_test_against_statsmodels(random):
    p = random.uniform(0.3, 0.7, 500)
    y = (random.random(500) < p + 0.03).astype(float)
    _, expected, _ = GLM(y, design(p), Binomial()).score_test(np.array([0.0, 1.0]), k_constraints=2, observed=False)
    assert stats.score_test(stats.Levels.of(p, y)) == pytest.approx(expected)


def test_a_constant_forecast_is_tested_as_a_proportion():
    constant = stats.Levels.of(np.full(10_000, 0.4), np.arange(10_000) < 4100)
    assert stats.score_test(constant) == pytest.approx(binomtest(4100, 10_000, 0.4).pvalue, abs=0.002)


def judged(p, outcome, alarm=None):
    each = levels(p, outcome)
    return stats.judge(each, list(map(stats.calibration_line, each)), alarm)


@pytest.mark.parametrize(("power", "fault"), [(1.6, "overconfident"), (0.6, "underconfident")])
@pytest.mark.parametrize(("alarm", "verdict"), [(None, "miscalibrated"), (False, "doubtful"), (True, "miscalibrated")])
def test_a_fault_is_named_and_a_live_record_needs_the_alarm(random, power, fault, alarm, verdict):
    p = league(random, 3000)
    found = judged(sharpened(p, power), played(random, p), alarm)
    assert (found.verdict, found.fault, found.needed) == (verdict, fault, 0)


def test_a_shift_is_bias(random):
    p = random.uniform(0.2, 0.8, 3000)
    found = judged(np.column_stack([p, 1 - p]), (random.random(3000) > expit(logit(p) + 0.4)).astype(int))
    assert (found.verdict, found.fault) == ("miscalibrated", "biased")


def test_the_matches_needed_give_the_promised_precision(random):
    p = league(random, 29)
    early = judged(p, played(random, p))
    p = np.resize(p, (29 + early.needed, 3))
    lines = [[stats.calibration_line(each).error for each in levels(p, played(random, p))] for _ in range(20)]
    assert early.verdict == "too few"
    assert 1.96 * np.mean(lines, axis=0).min() == pytest.approx(0.25, rel=0.05)
