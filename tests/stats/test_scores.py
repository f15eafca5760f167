import numpy as np
import pytest
from sklearn import metrics

from ledger import stats


@pytest.mark.parametrize("outcomes", [2, 3, 9])
def test_against_scikit_learn(outcomes):
    random = np.random.default_rng(outcomes)
    p, y = random.dirichlet(np.ones(outcomes), 300), random.integers(outcomes, size=300)
    each = [metrics.brier_score_loss(y == k, p[:, k]) for k in range(outcomes)]
    cumulative = [metrics.mean_squared_error(y <= k, p[:, : k + 1].sum(axis=1)) for k in range(outcomes - 1)]
    assert stats.brier(p, y).mean() == pytest.approx(each[0] if outcomes == 2 else sum(each))
    assert stats.log_loss(p, y).mean() == pytest.approx(metrics.log_loss(y, p))
    assert stats.rps(p, y).mean() == pytest.approx(np.mean(cumulative))


def test_a_zero_counts_as_one_billionth():
    assert stats.log_loss(np.array([[0.0, 1.0]]), np.array([0])) == pytest.approx([9 * np.log(10)])


@pytest.mark.parametrize(
    ("metric", "oracle"), [("brier", metrics.d2_brier_score), ("log_loss", metrics.d2_log_loss_score)]
)
def test_skill_against_scikit_learn(random, metric, oracle):
    p, y = random.dirichlet(np.ones(3), 300), random.integers(3, size=300)
    score = stats.by_outcome(metric, p)[np.arange(300), y].mean()
    assert stats.skill(score, stats.base_rate(metric, np.bincount(y))) == pytest.approx(oracle(y, p))
