"""Statistics as pure functions: no database, file, network or clock."""

from ledger.stats.bins import Bin, Levels, Reliability, default_bins, equal_width, reliability, wilson
from ledger.stats.scores import brier, log_loss, rps

__all__ = [
    "Bin",
    "Levels",
    "Reliability",
    "brier",
    "default_bins",
    "equal_width",
    "log_loss",
    "reliability",
    "rps",
    "wilson",
]
