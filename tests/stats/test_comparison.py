import math

import numpy as np
import pytest
from scipy.stats import norm, sem, ttest_1samp, ttest_ind
from statsmodels.regression.linear_model import OLS

from ledger import stats
from ledger.stats import Differences, Moments
from tests.stats.simulated import blurred, league, played, totals


def test_t_and_welch_against_scipy(random):
    a, b = random.normal(0, 1, 12), random.normal(1, 3, 40)
    assert stats.t_interval(Moments.of(a)) == pytest.approx(ttest_1samp(a, 0).confidence_interval())
    expected = ttest_ind(a, b, equal_var=False).confidence_interval()
    assert stats.welch(Moments.of(a), Moments.of(b)) == pytest.approx(expected)


def test_clustered_against_statsmodels(random):
    cluster = random.integers(30, size=100)
    values = random.normal(size=30)[cluster] + random.normal(size=100)
    fit = OLS(values, np.ones(100)).fit(cov_type="cluster", cov_kwds={"groups": cluster}, use_t=True)
    assert stats.clustered(values, cluster) == pytest.approx(fit.conf_int()[0])


@pytest.mark.parametrize(
    ("metric", "world", "rho"),
    [("rps", league, 1), ("brier", totals, 1), ("brier", league, 10), ("log_loss", totals, 10)],
)
def test_the_sequential_interval_and_the_gap_against_their_definitions(random, metric, world, rho):
    a, b, score = world(random, 50), world(random, 50), getattr(stats, metric)
    outcome, backtest = played(random, a), random.normal(size=20)
    total, spread = 0, rho
    for i, y in enumerate(outcome):
        possible = [(score(a[[i]], np.array([k])) - score(b[[i]], np.array([k]))).item() for k in range(a.shape[1])]
        total, spread = total + possible[y], spread + (max(possible) - min(possible)) ** 2 / 4
    radius, wider = (math.sqrt(spread * math.log(spread / rho / alpha**2)) for alpha in (0.05, 0.04))
    differences = Differences.of(metric, a, b, outcome)
    found = stats.compare(differences, watched=True)
    assert (found.sequential_low, found.sequential_high) == pytest.approx(
        ((total - radius) / 50, (total + radius) / 50)
    )
    assert stats.detectable_gap(differences, Moments.of(backtest)) == pytest.approx(wider / 50 + 2.576 * sem(backtest))


def test_the_sequential_radius_is_where_the_mixture_reaches_twenty():
    radius, bets = stats.sequential_radius(7.0, 10.0), np.linspace(-6, 6, 4001)
    winnings = np.exp(bets * radius - bets**2 * 7 / 2)
    assert np.trapezoid(winnings * norm.pdf(bets, scale=10**-0.5), bets) == pytest.approx(20)


@pytest.mark.parametrize("watched", [False, True])
def test_the_verdict_is_for_the_first_forecaster(random, watched):
    p = league(random, 1000)
    noisy, outcome = blurred(random, p, 0.8), played(random, p)
    assert stats.compare(Differences.of("rps", p, noisy, outcome), watched=watched).verdict == "better"
    assert stats.compare(Differences.of("rps", noisy, p, outcome), watched=watched).verdict == "worse"


def test_moments_alone_settle_only_a_backtest(random):
    sample = Moments.of(random.normal(1, 1, 100))
    assert [stats.compare(sample, watched=watched).verdict for watched in (False, True)] == ["worse", "undecided"]


@pytest.mark.parametrize("watched", [False, True])
def test_the_matches_needed_settle_a_difference_of_that_size(watched):
    def after(n):
        return stats.compare(Differences(np.resize([0.055, -0.045], n), np.full(n, 0.0025), 1), watched=watched)

    enough = 100 + after(100).needed
    assert [after(2 * int(enough * share / 2)).verdict for share in (0.9, 1.02)] == ["undecided", "worse"]


@pytest.mark.parametrize("n", [1, 2, 3, 40])
@pytest.mark.parametrize("metric", ["rps", "brier", "log_loss"])
def test_equal_rows_give_no_verdict(metric, n):
    same = Differences.of(metric, np.tile([0.99, 0.01], (n, 1)), np.tile([0.97, 0.03], (n, 1)), np.zeros(n, int))
    assert {stats.compare(each, watched=False).verdict for each in (same, Moments.of(same.d))} == {"undecided"}


@pytest.mark.parametrize("watched", [False, True])
@pytest.mark.parametrize("noise", [0, 1e-16, 1e-9])
def test_rounding_between_identical_forecasters_gives_no_verdict(random, noise, watched):
    p = league(random, 5000)
    rounded = Differences.of("log_loss", p, p * (1 - noise), played(random, p))
    for each in (rounded, Moments.of(rounded.d)):
        found = stats.compare(each, watched=watched)
        assert (found.verdict, found.needed) == ("undecided", None)


def test_differences_rounded_down_to_millionths_give_no_verdict(random):
    floored = np.floor(random.normal(0, 1e-9, 5000) * 1e6) / 1e6
    assert stats.compare(Moments.of(floored), watched=False).verdict == "undecided"
