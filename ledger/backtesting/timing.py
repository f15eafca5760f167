"""When a result could have been known."""

import numpy as np

from ledger.columns import Ints
from ledger.times import HOUR

_AFTER_KICKOFF = 3 * HOUR
_AFTER_THE_DAY = 12 * HOUR


def known_at(kickoff: Ints, listed: Ints, latest: Ints) -> Ints:
    """Given each fixture's kickoff, and the first and last instants of its source's listing.

    A bare date may be in any zone, so its match is over only at noon on the next day.
    """
    return np.maximum(kickoff + _AFTER_KICKOFF, latest + np.where(listed == latest, _AFTER_KICKOFF, _AFTER_THE_DAY))


def week(day: Ints) -> Ints:
    """The Monday on or before each day."""
    return day - (day + 3) % 7
