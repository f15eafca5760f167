"""Invented matches whose true probabilities are known."""

import numpy as np

from ledger import stats


def normalised(weights):
    return weights / weights.sum(axis=1, keepdims=True)


def league(random, n):
    """Home, draw and away, averaging about 44%, 25% and 31%."""
    edge = random.normal(0.2, 0.5, n)
    return normalised(np.exp(np.column_stack([edge, np.full(n, -0.25), -edge])))


def mismatches(random, n):
    """Home wins about nine times in ten."""
    return random.dirichlet([18, 1.4, 0.6], n)


def totals(random, n):
    return random.dirichlet([12, 12], n)


def long_shots(random, n):
    """The first of two outcomes happens about one time in twenty."""
    return random.dirichlet([1, 19], n)


def played(random, p):
    return (random.random((len(p), 1)) > p.cumsum(axis=1)[:, :-1]).sum(axis=1)


def sharpened(p, power):
    return normalised(p**power)


def blurred(random, p, noise):
    return normalised(p * np.exp(random.normal(0, noise, p.shape)))


def levels(p, outcome):
    """Of each outcome, or only of the first where there are two."""
    return [stats.Levels.of(p[:, k], outcome == k) for k in range(3 if p.shape[1] == 3 else 1)]
