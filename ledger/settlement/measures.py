"""What is summed over scored forecasts, and by what it is sliced.

Each measure is written once, and takes the columns of `standings` as SQL or as arrays.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ledger.columns import Ints, summed
from ledger.markets import ONE
from ledger.times import DAY, HOUR

LEADS = {"under 6 hours": 6 * HOUR, "6 to 24 hours": DAY, "1 to 3 days": 3 * DAY, "3 to 7 days": 7 * DAY}
"""The upper limits of lead times. A last slice has the rest."""

COARSE = 10_000
"""Billionths in a unit of score that is small enough to square and sum in 64 bits."""

EXACT_UP_TO = 50_000
"""A series with more scored forecasts is pooled by the first four decimals of p."""

POOL = ONE // 10_000
POOLS = ONE // POOL + 1
"""How many there are for each outcome."""

MEASURES: dict[str, Callable[[Any], Any]] = {
    "n": lambda s: s["outcome"] >= 0,
    "leaks": lambda s: s["leak"],
    "impossible": lambda s: s["chance"] == 0,
    "brier": lambda s: s["brier"],
    "log_loss": lambda s: s["log_loss"],
    "rps": lambda s: s["rps"],
    "p1": lambda s: s["p1"],
    "p2": lambda s: s["p2"],
    "p3": lambda s: s["p3"],
    "y1": lambda s: s["outcome"] == 0,
    "y2": lambda s: s["outcome"] == 1,
    "y3": lambda s: s["outcome"] == 2,
    "coarse_rps": lambda s: s["rps"] // COARSE,
    "coarse_squares": lambda s: (s["rps"] // COARSE) * (s["rps"] // COARSE),
}


def sliced(series: Ints, slices: Mapping[str, ArrayLike], sums: Ints) -> Iterator[tuple[tuple[int, str, str], Ints]]:
    """Adds up rows of sums by series, slicing and slice, given each row's slice in each slicing."""
    for slicing, values in slices.items():
        names, index = np.unique(np.array(values), return_inverse=True)
        rows, totals = summed(series * len(names) + index, *sums.T)
        for id_, name, total in zip(series[rows].tolist(), names[index[rows]].tolist(), totals, strict=True):
            yield (id_, slicing, str(name)), total
