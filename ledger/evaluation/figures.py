"""Everything that a report says, as plain values. Their names are the keys of its JSON.

A figure that cannot be computed is None. Times are ISO 8601 in UTC, and days are ISO dates. Every
interval is 95%. Lower scores are better, so a negative difference is good for the first of two.
"""

from dataclasses import dataclass, field
from typing import Literal

from ledger.settlement.versions import Version
from ledger.stats import Bin, Comparison, Corp, Judgement

Metric = Literal["rps", "brier", "log_loss"]


@dataclass(frozen=True)
class About:
    """The ledger, and the moment in its life that the figures describe."""

    id: str
    entries: int
    head: str
    simulated: bool
    recorded_at: str


@dataclass(frozen=True)
class Method:
    """The choices behind the figures. `filters` has only those that were given."""

    filters: dict[str, str]
    benchmark: str | None
    devig: str
    edge: float
    by: str | None
    bins: int | None
    equal_count: bool
    metric: Metric | None


@dataclass(frozen=True)
class Scores:
    brier: float | None
    log_loss: float | None
    rps: float | None


@dataclass(frozen=True)
class Calibration:
    """One outcome's calibration. `bias` is observed minus forecast. `corp` is for drawing, and is not in JSON."""

    ece: float | None
    mce: float | None
    ece_floor: float | None
    squared_error: float | None
    bias: float | None
    mcb: float | None
    dsc: float | None
    unc: float | None
    auc: float | None
    slope: float | None
    slope_low: float | None
    slope_high: float | None
    intercept: float | None
    z: float | None
    bins: tuple[Bin, ...]
    corp: Corp | None = field(compare=False, repr=False, metadata={"json": False})


@dataclass(frozen=True)
class Call:
    """One forecast. `chance` is what it gave to the `outcome` that happened."""

    kickoff: str
    competition: str
    home: str
    away: str
    score: str
    outcome: str
    chance: float
    brier: float


@dataclass(frozen=True)
class Slice:
    """Part of a series. `bias` is by outcome. `calibration` is given only for the slicing that `--by` names."""

    name: str
    n: int
    brier: float
    log_loss: float
    rps: float | None
    skill: float | None
    bias: dict[str, float]
    calibration: dict[str, Calibration] | None


@dataclass(frozen=True)
class Point:
    """A comparison as it stood after a day: the summed difference, and the sequential interval of that sum."""

    day: str
    n: int
    total: float
    low: float
    high: float


@dataclass(frozen=True)
class Versus(Comparison):
    """A comparison of `a` with `b` on the fixtures that both forecast, and its course over time."""

    a: str
    b: str
    market: str
    track: str
    metric: Metric
    timeline: tuple[Point, ...]


@dataclass(frozen=True)
class VersusMarket(Versus):
    """`bookmakers` counts the fixtures that each one's closing prices served."""

    bookmakers: dict[str, int]
    sources: tuple[str, ...]


@dataclass(frozen=True)
class Returns:
    """Paper bets of one unit. The intervals are clustered by fixture."""

    bets: int
    roi: float | None
    roi_low: float | None
    roi_high: float | None
    clv: float | None
    clv_low: float | None
    clv_high: float | None
    expected_value: float | None


@dataclass(frozen=True)
class Value(Returns):
    """All the bets. Only the `attainable` ones were at a price known to be on offer; the rest are hypothetical."""

    attainable: Returns
    bookmakers: dict[str, int]
    sources: tuple[str, ...]


@dataclass(frozen=True)
class Drift:
    """The alarm sounds when `evidence` first reaches `threshold`. `day` says when, and `fault` why."""

    alarm: bool
    evidence: float
    threshold: float
    day: str | None
    fault: str | None


@dataclass(frozen=True)
class Coverage:
    """Of the matches `played` in a competition between a series' first and last kickoffs, how many it scored."""

    competition: str
    scored: int
    played: int


@dataclass(frozen=True)
class SeriesAudit:
    """What the headline could have been. Each alternative is None where it would be the same.

    `unscored` counts a live series' late, void, disputed, overdue and retracted forecasts, and `worst_case` has
    each of them getting its worst outcome. `noted` counts those retracted too late to take effect.
    `without_hindsight` undoes the decisions taken after kickoff.
    """

    unscored: int
    worst_case: Scores | None
    late: tuple[Call, ...]
    noted: int
    without_noted: Scores | None
    without_hindsight: Scores | None
    coverage: tuple[Coverage, ...]


@dataclass(frozen=True)
class SeriesFigures:
    """One model version, market, track and eligibility.

    `metric` is the score behind `skill` and the comparisons. `rounded` says that the series was large
    enough to be pooled by four decimals. `confident` pools the outcomes that were given 70% or more.
    `slices` has the keys competition, season, month and lead. `drift` is None for a backtest.
    `made_by` says how a backtest came about: imported, walk_forward, or a method of recalibrating `parent`.
    """

    model: str
    version: str
    market: str
    definition: str
    track: str
    private: bool
    primary: bool
    parent: str | None
    made_by: tuple[str, ...]
    first_kickoff: str
    last_kickoff: str
    counts: dict[str, int]
    witnessed: int
    leaks: int
    impossible: int
    moved: int
    metric: Metric
    brier: float | None
    log_loss: float | None
    rps: float | None
    skill: float | None
    baseline: Scores
    vs_baseline: Comparison | None
    binning: str
    rounded: bool
    calibration: dict[str, Calibration]
    judgement: Judgement
    confident: Bin | None
    worst: tuple[Call, ...]
    best: tuple[Call, ...]
    slices: dict[str, tuple[Slice, ...]]
    vs_market: VersusMarket | None
    value: Value | None
    drift: Drift | None
    audit: SeriesAudit


@dataclass(frozen=True)
class CalibrationGap:
    """Prospective minus backtest, for one outcome. The intervals hold for one look. The two sides share bins."""

    bias: float | None
    bias_low: float | None
    bias_high: float | None
    slope: float | None
    slope_low: float | None
    slope_high: float | None
    squared_error: float | None
    prospective: tuple[Bin, ...]
    backtest: tuple[Bin, ...]


@dataclass(frozen=True)
class Gap:
    """Whether a version's backtest overstated it. A positive `gap` means that the backtest flattered.

    The backtest side is the run from before the version went live, without the fixtures that are in both
    tracks. Those are in `replay`, as backtest minus prospective: "better" means that it saw something.
    `versions_tried` and `runs_tried` count all the backtests of this market on the same fixtures.
    """

    model: str
    version: str
    market: str
    private: bool
    metric: Metric
    baseline: Literal["market", "none"]
    n_prospective: int
    n_backtest: int
    gap: float | None
    low: float | None
    high: float | None
    detectable: float | None
    verdict: Literal["overstated", "understated", "undecided", "confounded", "leaky"]
    leaks: int
    calibration: dict[str, CalibrationGap]
    replay: Comparison | None
    versions_tried: int
    runs_tried: int


@dataclass(frozen=True)
class Decided:
    """A ruling, correction or retraction, or an alias or link made by hand."""

    entry: int
    kind: str
    recorded_at: str
    text: str
    reason: str
    after_kickoff: bool


@dataclass(frozen=True)
class Audit:
    """Of the whole ledger, whatever the filters. With no trusted `stamps`, the record is self-timed.

    `withheld` counts the forecasts that a published site has only the hashes of.
    """

    stamps: int
    authorities: tuple[str, ...]
    after_kickoff: dict[str, int]
    decisions: tuple[Decided, ...]
    versions: tuple[Version, ...]
    withheld: int


@dataclass(frozen=True)
class Period:
    """A month or a season, from `since` to `until`. `series` has the figures of its matches alone."""

    name: str
    since: str
    until: str
    series: tuple[SeriesFigures, ...]


@dataclass(frozen=True)
class Figures:
    """`versions` compares each version with its predecessor."""

    ledger: About
    method: Method
    series: tuple[SeriesFigures, ...]
    gaps: tuple[Gap, ...]
    versions: tuple[Versus, ...]
    audit: Audit
    period: Period | None = None
