"""Statistics as pure functions: no database, file, network or clock. See docs/statistics.md."""

from ledger.stats.bins import (
    Bin,
    Levels,
    Reliability,
    default_bins,
    equal_count,
    equal_width,
    pooled,
    reliability,
    wilson,
)
from ledger.stats.calibration import Judgement, Line, auc, calibration_line, judge, residuals, score_test, spiegelhalter
from ledger.stats.comparison import (
    Comparison,
    Differences,
    Moments,
    clustered,
    compare,
    detectable_gap,
    sequential_radius,
    t_interval,
    welch,
)
from ledger.stats.drift import Fault, Watch, watch
from ledger.stats.isotonic import Band, Corp, corp
from ledger.stats.scores import base_rate, brier, by_outcome, log_loss, rps, skill

__all__ = [
    "Band",
    "Bin",
    "Comparison",
    "Corp",
    "Differences",
    "Fault",
    "Judgement",
    "Levels",
    "Line",
    "Moments",
    "Reliability",
    "Watch",
    "auc",
    "base_rate",
    "brier",
    "by_outcome",
    "calibration_line",
    "clustered",
    "compare",
    "corp",
    "default_bins",
    "detectable_gap",
    "equal_count",
    "equal_width",
    "judge",
    "log_loss",
    "pooled",
    "reliability",
    "residuals",
    "rps",
    "score_test",
    "sequential_radius",
    "skill",
    "spiegelhalter",
    "t_interval",
    "watch",
    "welch",
    "wilson",
]
