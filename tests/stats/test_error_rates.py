"""How often each interval, verdict and alarm errs, and how often it finds a real fault.

With `-s` the rates are printed. SIMULATION_SCALE multiplies the number of trials.
"""

import math
import os

import numpy as np
import pytest

from ledger import stats
from ledger.stats import Differences, Levels, Moments
from tests.stats.simulated import blurred, league, levels, long_shots, mismatches, played, sharpened, totals

SCALE = int(os.environ.get("SIMULATION_SCALE", "1"))
SEASON = 380
WEEKS = np.arange(10, 3 * SEASON + 1, 10)


class Trials:
    def __init__(self, name):
        self.name = name

    def rate(self, trial, count):
        rate = np.mean([trial() for _ in range(count * SCALE)])
        print(f"\n{self.name}: {rate:.2%} of {count * SCALE}", end=" ")
        return rate

    def err(self, trial, count, stated=0.05):
        """No more often than stated, give or take three standard errors of the simulation."""
        assert self.rate(trial, count) <= stated + 3 * math.sqrt(stated * (1 - stated) / (count * SCALE))

    def find(self, trial, count=60):
        assert self.rate(trial, count) >= 0.7


@pytest.fixture
def trials(request):
    return Trials(request.node.name)


def excludes(interval, value):
    return not interval[0] <= value <= interval[1]


def home(random, n, power=1):
    p = league(random, n)
    return Levels.of(sharpened(p, power)[:, 0], played(random, p) == 0)


def against_the_truth(random, n, noise):
    p = league(random, n)
    return Differences.of("rps", blurred(random, p, noise), p, played(random, p))


def equals(random, world, n):
    """Two forecasters on opposite sides of the truth, whose expected RPS is the same in every match."""
    p = world(random, n)
    shift = sharpened(p, 1.3) - p
    shift /= np.maximum(np.abs(shift / p).max(axis=1, keepdims=True), 1)
    return Differences.of("rps", p + shift, p - shift, played(random, p))


def strays(differences, radius, centre=0):
    """Whether the mean is ever further from the centre than the radius at one of the weekly looks."""
    return (np.abs(differences.d.cumsum()[WEEKS - 1] / WEEKS - centre) > radius).any()


@pytest.mark.parametrize(("n", "p"), [(30, 0.25), (SEASON, 0.05)])
def test_wilson(trials, random, n, p):
    trials.err(lambda: excludes(stats.wilson(random.binomial(n, p), n), p), 2000)
    trials.find(lambda: excludes(stats.wilson(random.binomial(SEASON, p + 0.08), SEASON), p))


def test_t(trials, random):
    trials.err(lambda: excludes(stats.t_interval(Moments.of(equals(random, league, SEASON).d)), 0), 1000)
    trials.find(lambda: stats.t_interval(Moments.of(against_the_truth(random, 3 * SEASON, 0.3).d))[0] > 0)


def test_welch(trials, random):
    def differs(n, bias):
        p = league(random, n)
        live = Moments.of((played(random, p) == 0) - p[:, 0] + bias)
        return excludes(stats.welch(live, stats.residuals(home(random, 3 * SEASON))), 0)

    trials.err(lambda: differs(60, 0), 1000)
    trials.find(lambda: differs(SEASON, 0.1))


def test_clustered(trials, random):
    def profits(n, edge):
        """Two bets that win or lose together on each match."""
        p = league(random, n)
        profit = (played(random, p) == 0) * (1 + edge) / p[:, 0] - 1
        return excludes(stats.clustered(profit.repeat(2), np.arange(n).repeat(2)), 0)

    trials.err(lambda: profits(SEASON, 0), 1000)
    trials.find(lambda: profits(3 * SEASON, 0.15))


def test_slope(trials, random):
    def off(power):
        line = stats.calibration_line(home(random, SEASON, power))
        return excludes((line.low, line.high), 1)

    trials.err(lambda: off(1), 600)
    trials.find(lambda: off(1.6))


def test_spiegelhalter(trials, random):
    trials.err(lambda: abs(stats.spiegelhalter(home(random, SEASON))) > 1.96, 1000)
    trials.find(lambda: abs(stats.spiegelhalter(home(random, SEASON, 1.6))) > 1.96)


@pytest.mark.parametrize("n", [SEASON, 7000])
def test_corp_band(trials, random, n):
    p = league(random, n)
    band = stats.corp(Levels.of(p[:, 0], played(random, p) == 0)).band

    def outside(truth):
        curve = np.interp(band.p, *stats.corp(Levels.of(p[:, 0], random.random(n) < truth)).curve)
        return (curve < band.low - 1e-12) | (curve > band.high + 1e-12)

    assert 0.07 < trials.rate(lambda: outside(p[:, 0]).mean(), 200) < 0.12
    trials.find(lambda: outside(np.minimum(p[:, 0] + 0.15, 1)).mean() > 0.3)


def miscalibrated(random, p, power=1):
    each = levels(sharpened(p, power), played(random, p))
    return stats.judge(each, [None] * len(each)).verdict == "miscalibrated"


@pytest.mark.parametrize("n", [30, SEASON])
@pytest.mark.parametrize("world", [league, totals, mismatches, long_shots])
def test_judge(trials, random, world, n):
    trials.err(lambda: miscalibrated(random, world(random, n)), 1000 if n == 30 else 400)


def test_judge_finds_overconfidence(trials, random):
    trials.find(lambda: miscalibrated(random, league(random, SEASON), 1.6))


@pytest.mark.parametrize("n", [30, 100, SEASON])
@pytest.mark.parametrize("world", [league, mismatches, long_shots])
def test_backtest_verdict(trials, random, world, n):
    """The t interval is a little short where one outcome is rare."""
    stated = 0.06 if world is long_shots else 0.05
    trials.err(lambda: stats.compare(equals(random, world, n), watched=False).verdict != "undecided", 400, stated)


def test_verdicts_find_a_worse_model(trials, random):
    trials.find(lambda: stats.compare(against_the_truth(random, 3 * SEASON, 0.3), watched=False).verdict == "worse")
    trials.find(lambda: stats.compare(against_the_truth(random, 3 * SEASON, 0.5), watched=True).verdict == "worse")


@pytest.mark.parametrize("n", [30, SEASON])
def test_rare_outcomes_break_the_t_interval(trials, random, n):
    rate = trials.rate(lambda: excludes(stats.t_interval(Moments.of(equals(random, long_shots, n).d)), 0), 400)
    assert (rate > 0.15) == (n == 30)


def test_a_few_long_bets_break_the_clustered_interval(trials, random):
    def wrong():
        return excludes(stats.clustered((random.random(30) < 0.05) * 20 - 1.0, np.arange(30)), 0)

    assert trials.rate(wrong, 400) > 0.15


def test_weekly_looks_break_the_t_interval(trials, random):
    def ever():
        differences = equals(random, league, WEEKS[-1])
        return strays(differences, 1.96 * differences.d.std() / np.sqrt(WEEKS))

    assert trials.rate(ever, 200) > 0.25


def test_sequential_interval_weekly(trials, random):
    def ever():
        """Bold forecasters and even chances come closest to the bound."""
        a = np.tile([0.9, 0.1], (WEEKS[-1], 1))
        differences = Differences.of("brier", a, 1 - a, random.integers(2, size=len(a)))
        return strays(differences, stats.sequential_radius(differences.v.cumsum()[WEEKS - 1], differences.rho) / WEEKS)

    trials.err(ever, 1000)


def weekly(differences):
    return (Differences(differences.d[:n], differences.v[:n], differences.rho) for n in WEEKS)


def test_live_verdict_weekly(trials, random):
    def ever():
        looks = weekly(equals(random, league, WEEKS[-1]))
        return any(stats.compare(look, watched=True).verdict != "undecided" for look in looks)

    trials.err(ever, 50)


def test_gap_verdict_weekly(trials, random):
    def ever(noise):
        backtest = Moments.of(against_the_truth(random, SEASON, 0.3).d)
        live = against_the_truth(random, WEEKS[-1], noise)
        return strays(live, [stats.detectable_gap(look, backtest) for look in weekly(live)], backtest.mean)

    trials.err(lambda: ever(0.3), 300)
    trials.find(lambda: ever(0.8))


@pytest.mark.parametrize("world", [league, totals])
def test_drift(trials, random, world):
    def alarm(n, power):
        p = world(random, n)
        return stats.watch(sharpened(p, power), played(random, p)).alarm

    trials.err(lambda: alarm(3000, 1), 200)
    trials.find(lambda: alarm(3 * SEASON, 1.8))
