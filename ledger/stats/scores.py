"""Proper scores, one for each forecast. Lower is better.

`p` has a row for each forecast and a column for each outcome, in the market's order. `outcome` is the
index of what happened.
"""

import math
from itertools import accumulate

import numpy as np

from ledger.columns import Floats, Ints

FLOOR = 1e-9
"""What a probability of zero counts as, where its logarithm is needed."""


def _errors(p: Floats, outcome: Ints) -> Floats:
    errors: Floats = p - (np.arange(p.shape[1]) == outcome[:, None])
    return errors


def brier(p: Floats, outcome: Ints) -> Floats:
    """The sum of (p - y)² over outcomes, from 0 to 2; with two outcomes, that of the first, from 0 to 1."""
    errors = _errors(p, outcome)
    total: Floats = np.square(errors[:, :1] if p.shape[1] == 2 else errors).sum(axis=1)
    return total


def log_loss(p: Floats, outcome: Ints) -> Floats:
    """-ln of the probability of what happened."""
    return _surprise(p[np.arange(len(p)), outcome])


def _surprise(p: Floats) -> Floats:
    loss: Floats = 0.0 - np.log(np.maximum(p, FLOOR))
    return loss


def rps(p: Floats, outcome: Ints) -> Floats:
    """The ranked probability score: the mean of squared cumulative errors, leaving out the last."""
    score: Floats = np.square(_errors(p, outcome)[:, :-1].cumsum(axis=1)).mean(axis=1)
    return score


SCORES = {"brier": brier, "log_loss": log_loss, "rps": rps}


def by_outcome(metric: str, p: Floats) -> Floats:
    """What each forecast would score on each outcome: a column for each."""
    if p.shape[1] > 3 and metric != "rps":  # For grids, in one pass and not one for each cell.
        found: Floats = np.square(p).sum(axis=1)[:, None] - 2 * p + 1 if metric == "brier" else _surprise(p)
        return found
    return np.column_stack([SCORES[metric](p, np.full(len(p), k)) for k in range(p.shape[1])])


def base_rate(metric: str, counts: Ints) -> float:
    """The mean score of always forecasting the sample's own frequencies, given how often each outcome occurred."""
    size = max(sum(each := counts.tolist()), 1)
    shares = [count / size for count in each]
    if metric == "log_loss":
        return float(sum(-share * math.log(share) for share in shares if share))
    # An event of frequency f has a mean squared error of f(1 - f).
    events = shares if metric == "brier" and len(shares) > 2 else [count / size for count in accumulate(each[:-1])]
    return float(sum(f * (1 - f) for f in events)) / (len(events) if metric == "rps" else 1)


def skill(score: float, base: float) -> float | None:
    """1 - score / base rate's score: 0 is no better than the base rate, 1 is perfect. None if one outcome occurred."""
    return 1 - score / base if base > 0 else None
