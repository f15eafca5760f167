"""Samples that say too little give None: never NaN, infinity, a warning or a crash."""

import subprocess
import sys
from dataclasses import astuple, is_dataclass

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ledger import stats
from ledger.stats import Differences, Levels, Moments

chances = st.sampled_from([0, 1e-9, 0.3, 0.5, 1 - 1e-9, 1]) | st.integers(0, 10**9).map(lambda k: k / 10**9)
rows = st.lists(st.tuples(chances, st.integers(0, 2)), max_size=6)


def assert_finite(value):
    if is_dataclass(value):
        value = astuple(value)
    if isinstance(value, tuple | list):
        for each in value:
            assert_finite(each)
    elif not isinstance(value, str | None):
        assert np.isfinite(value).all()


@pytest.mark.parametrize("outcomes", [2, 3])
@given(rows, st.sampled_from([1, 40]))
@example([], 1)
@example([(0.3, 0)], 1)
@example([(0.3, 0), (0.6, 0)], 40)
@example([(0.5, 0), (0.5, 1)], 40)
@example([(1, 0), (0, 1)], 40)
@example([(1, 1), (0, 0)], 40)
def test_every_figure_is_finite_or_none(outcomes, rows, copies):
    first, outcome = np.array(rows * copies, float).reshape(-1, 2).T
    p = np.column_stack([first, *[(1 - first) / (outcomes - 1)] * (outcomes - 1)])
    outcome = outcome.astype(int) % outcomes
    levels = Levels.of(first, outcome == 0)
    line, corp = stats.calibration_line(levels), stats.corp(levels)
    assert_finite([line, corp and (corp, corp.curve, corp.band), stats.watch(p, outcome)])
    assert_finite([stats.auc(levels), stats.spiegelhalter(levels), stats.wilson(levels.hits.sum(), levels.total)])
    assert_finite([stats.reliability(levels, edges) for edges in (stats.equal_width(5), stats.equal_count(levels, 5))])
    assert_finite([stats.judge([levels], [line], alarm) for alarm in (None, False, True)])
    assert 0 <= stats.score_test(levels) <= 1
    for metric in ("brier", "log_loss", "rps"):
        differences = Differences.of(metric, p, p[:, ::-1], outcome)
        sample = Moments.of(differences.d)
        assert_finite([stats.compare(each, watched=w) for each in (differences, sample) for w in (False, True)])
        assert_finite([stats.welch(sample, stats.residuals(levels)), stats.clustered(differences.d, outcome)])
        assert_finite(stats.detectable_gap(differences, sample))
        assert_finite(stats.skill(0.2, stats.base_rate(metric, np.bincount(outcome, minlength=outcomes))))


@pytest.mark.parametrize(
    ("p", "y", "missing"),
    [
        ([], [], {stats.calibration_line, stats.auc, stats.spiegelhalter, stats.corp}),
        ([0.3], [1], {stats.calibration_line, stats.auc}),
        ([0.3, 0.6], [1, 1], {stats.calibration_line, stats.auc}),
        ([0.5, 0.5], [0, 1], {stats.calibration_line, stats.spiegelhalter}),
        ([0, 1], [0, 1], {stats.calibration_line, stats.spiegelhalter}),
    ],
)
def test_only_what_is_undefined_is_none(p, y, missing):
    figures = (stats.calibration_line, stats.auc, stats.spiegelhalter, stats.corp)
    assert {figure for figure in figures if figure(Levels.of(p, y)) is None} == missing


@pytest.mark.parametrize("n", [0, 1])
def test_an_interval_takes_two_values(n):
    few, many = Moments.of(np.ones(n)), Moments.of(np.arange(9.0))
    assert stats.t_interval(few) == stats.welch(few, many) == stats.clustered(np.ones(n), np.arange(n)) == (None, None)


@pytest.mark.parametrize("counts", [[0, 0, 0], [0, 7, 0]])
def test_skill_takes_two_outcomes(counts):
    assert stats.skill(0.2, stats.base_rate("rps", np.array(counts))) is None


@pytest.mark.parametrize(("wrong", "verdict"), [(0, "consistent"), (1, "miscalibrated")])
def test_one_wrong_certainty_is_enough(wrong, verdict):
    assert stats.judge([Levels.of(np.ones(50), np.arange(50) >= wrong)], [None]).verdict == verdict


def test_importing_leaves_scipy_alone():
    script = "import sys, ledger.stats, ledger.odds; print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
