"""An alarm for a model that has stopped being calibrated, valid under continuous watching.

It bets on each of several ways in which the forecasts could be off, starting afresh at every match with a
shrinking stake. If the forecasts are right the winnings are a martingale, so by Ville's inequality they
reach `THRESHOLD` at most one time in twenty.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ledger.columns import Floats, Ints
from ledger.stats.scores import FLOOR

THRESHOLD = 20.0

_AT_ONCE = 2048


class Fault(NamedTuple):
    """The truth is taken to be proportional to (p₁ᵇ eʰ, p₂ᵇ eᵍ, p₃ᵇ e⁻ʰ). Two outcomes have no middle one."""

    b: float
    h: float
    g: float


@dataclass(frozen=True, eq=False)
class Watch:
    """`evidence` has a value for each match up to the alarm, if there was one. `fault` had won most by then."""

    evidence: Floats
    alarm: bool
    fault: Fault | None


def _faults(outcomes: int) -> list[Fault]:
    middle = (-0.25, 0, 0.25) if outcomes == 3 else (0,)
    return [Fault(*each) for each in product((0.6, 0.8, 1, 1.25), (-0.2, 0, 0.2), middle) if each != (1, 0, 0)]


def _log_ratios(p: Floats, outcome: Ints, faults: list[Fault]) -> Floats:
    """ln q(y) / p(y), with a row for each match and a column for each fault."""
    b, h, g = np.array(faults).T
    tilts = np.array([h, g, -h] if p.shape[1] == 3 else [h, -h])
    logs = np.log(np.maximum(p, FLOOR))
    totals = np.empty((len(p), len(faults)))
    for power in np.unique(b):
        totals[:, b == power] = np.exp(logs * power) @ np.exp(tilts[:, b == power])
    happened = logs[np.arange(len(p)), outcome, None]
    ratios: Floats = happened * (b - 1) + tilts[outcome] - np.log(totals)
    return ratios


def watch(p: Floats, outcome: Ints) -> Watch:
    """Given forecasts of two or three outcomes, in order of kickoff.

    With U_t = 500 / (999 + t), U_0 = 1 and R = 0 at first: R ← (R + U_{t-1} - U_t) · q(y) / p(y) for each
    fault, and the evidence is U_t + mean R. The recursion is summed in logarithms, a block at a time.
    """
    faults, seen = _faults(p.shape[1]), [np.empty(0)]
    wealth = np.full(len(faults), -np.inf)
    for start in range(0, len(p), _AT_ONCE):
        ratios = _log_ratios(p[start : start + _AT_ONCE], outcome[start : start + _AT_ONCE], faults)
        times = np.arange(start, start + len(ratios) + 1)
        unspent = np.where(times > 0, 500 / (999 + times), 1)
        growth = np.cumsum(ratios, axis=0)
        stakes = np.log(-np.diff(unspent))[:, None] - (growth - ratios)
        path = growth + np.logaddexp.accumulate(np.vstack([wealth, stakes]), axis=0)[1:]
        evidence = unspent[1:] + np.exp(np.minimum(path, 700)).mean(axis=1)
        if len(over := np.flatnonzero(evidence >= THRESHOLD)):
            return Watch(np.concatenate([*seen, evidence[: over[0] + 1]]), True, faults[path[over[0]].argmax()])
        seen.append(evidence)
        wealth = path[-1]
    return Watch(np.concatenate(seen), False, None)
