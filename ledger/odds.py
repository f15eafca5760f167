"""Bookmakers' decimal odds as probabilities. Each function takes a row of odds for each match."""

from collections.abc import Callable

import numpy as np

from ledger.columns import Flags, Floats

_STEPS = 100


def usable(odds: Floats) -> Flags:
    """Every price is a number above 1, and their inverses sum to at least 1."""
    sound: Flags = np.all((odds > 1) & np.isfinite(odds), axis=1)
    total: Floats = (1 / np.where(sound[:, None], odds, 1)).sum(axis=1)
    return sound & (total >= 1 - 1e-12)


def proportional(odds: Floats) -> Floats:
    """The inverses, scaled to sum to 1."""
    return _normalised(1 / odds)


def power(odds: Floats) -> Floats:
    """The inverses, raised to the one power that makes them sum to 1."""
    logs = -np.log(odds)

    def shares(k: Floats) -> tuple[Floats, Floats]:
        p = np.exp(logs * k)
        return p, p * logs

    return _solved(shares, np.ones((len(odds), 1)))


def shin(odds: Floats) -> Floats:
    """Shin's (1993) model, in which the margin guards against a share z of informed money.

    With π the inverses and c = π² / Σπ, each p solves (1 - z) p² + z p = c, and z makes them sum to 1.
    """
    c = np.maximum(proportional(odds) / odds, np.finfo(float).tiny)

    def shares(z: Floats) -> tuple[Floats, Floats]:
        root = np.sqrt(z**2 + 4 * (1 - z) * c)
        p = 2 * c / (root + z)
        return p, p * (p - 1) / root

    return _solved(shares, np.zeros((len(odds), 1)))


def _solved(shares: Callable[[Floats], tuple[Floats, Floats]], x: Floats) -> Floats:
    """Newton's method on every row at once. `shares` gives the probabilities at x, and their derivatives."""
    for _ in range(_STEPS):
        p, slope = shares(x)
        excess = p.sum(axis=1, keepdims=True) - 1
        if not (np.abs(excess) > 1e-13).any():
            break
        x = x - excess / slope.sum(axis=1, keepdims=True)
    return _normalised(p)


def _normalised(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


METHODS = {"shin": shin, "proportional": proportional, "power": power}
