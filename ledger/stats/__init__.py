"""Statistics as pure functions: no database, file, network or clock."""

from ledger.stats.scores import brier, log_loss, rps

__all__ = ["brier", "log_loss", "rps"]
