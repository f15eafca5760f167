"""Figures as tables of text, which the HTML and the Markdown both print."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ledger.evaluation.figures import Calibration, Call, Gap, Returns, SeriesFigures, Slice, Versus
from ledger.report.outline import Subject
from ledger.report.phrases import (
    METRICS,
    MISSING,
    TRACKS,
    change,
    estimate,
    fixed,
    percent,
    points,
    rough,
    signed,
    span,
)
from ledger.stats import Comparison

Row = Sequence[str]


class Table(NamedTuple):
    """The first `labels` columns are words, and the rest are figures. One without rows is not printed."""

    caption: str
    head: Row
    rows: Sequence[Row]
    labels: int = 1


CALL_HEAD = ("Day", "Competition", "Match", "Outcome", "Chance given", "Brier")
_CALIBRATION = ("Bias, points", "Slope (95%)", "ECE", "ECE floor", "MCE")
_COMPARISON = ("Verdict", "Matches", "Difference", "95%, one look", "95%, any number of looks")
_SLICINGS = {"lead": "lead time"}


def scores(subject: Subject) -> Table:
    rows = []
    for series in subject.scored:
        track, n, base = TRACKS[series.track], f"{series.counts['scored']:,}", series.baseline
        rows.append((track, n, *map(fixed, (series.brier, series.log_loss, series.rps)), change(series.skill)))
        if series.skill is not None:
            rows.append((f"{track} base rate", n, *map(fixed, (base.brier, base.log_loss, base.rps)), MISSING))
    head = ("Track", "Matches", "Brier", "Log loss", "RPS", "Skill")
    return Table(f"Scores: lower is better. Skill is by {METRICS[subject.lead.metric]}: higher is better.", head, rows)


def comparisons(subject: Subject) -> Table:
    rows = [
        (f"{TRACKS[series.track]} − {other}", *_comparison(comparison, series.track))
        for series in subject.scored
        for other, comparison in (("base rate", series.vs_baseline), ("market", series.vs_market))
        if comparison and comparison.n
    ]
    if subject.gap and subject.gap.replay and subject.gap.replay.n:
        rows.append(("backtest − live, same matches", *_comparison(subject.gap.replay, "backtest")))
    caption = f"Differences in {METRICS[subject.lead.metric]}: negative is better."
    return Table(caption, ("Comparison", *_COMPARISON), rows, 2)


def versions(compared: Sequence[Versus]) -> Table:
    rows = [
        (f"{v.a} − {v.b}", v.market, TRACKS[v.track], METRICS[v.metric], *_comparison(v, v.track)) for v in compared
    ]
    head = ("Comparison", "Market", "Track", "Score", *_COMPARISON)
    return Table("On the matches that both forecast: negative is better for the first.", head, rows, 5)


def _comparison(each: Comparison, track: str) -> Row:
    """A backtest is looked at once."""
    always = MISSING if track == "backtest" else span(each.sequential_low, each.sequential_high)
    return each.verdict, f"{each.n:,}", signed(each.difference), span(each.low, each.high), always


def _outcomes(subject: Subject) -> Iterator[tuple[Row, Calibration]]:
    for series in subject.scored:
        for outcome, each in series.calibration.items():
            yield (TRACKS[series.track], outcome), each


def calibration(subject: Subject) -> Table:
    rows = [(*names, *_calibration(each)) for names, each in _outcomes(subject)]
    caption = "Calibration: a perfect model has bias 0, slope 1 and an ECE near its floor. Intervals hold for one look."
    return Table(caption, ("Track", "Outcome", *_CALIBRATION), rows, 2)


def _calibration(each: Calibration) -> Row:
    errors = (fixed(error, 3) for error in (each.ece, each.ece_floor, each.mce))
    return points(each.bias), estimate(each.slope, each.slope_low, each.slope_high, rough), *errors


def decomposition(subject: Subject) -> Table:
    rows = [
        (*names, *map(fixed, (c.mcb, c.dsc, c.unc, c.squared_error)), fixed(c.auc, 3), rough(c.intercept), rough(c.z))
        for names, c in _outcomes(subject)
    ]
    head = ("Track", "Outcome", "MCB", "DSC", "UNC", "Squared error", "AUC", "Intercept", "z")
    return Table("The CORP decomposition, and other measures.", head, rows, 2)


def bins(subject: Subject) -> Table:
    rows = [
        (*names, span(b.lower, b.upper, percent), f"{b.n:,}", percent(b.forecast), happened)
        for names, each in _outcomes(subject)
        for b in each.bins
        for happened in [estimate(b.observed, b.low, b.high, percent)]
    ]
    head = ("Track", "Outcome", "Bin", "Matches", "Mean forecast", "Happened (95%)")
    return Table("Each track’s bins. Intervals hold for one look.", head, rows, 3)


def calibration_gap(gap: Gap) -> Table:
    rows = [
        (
            outcome,
            estimate(each.bias, each.bias_low, each.bias_high, points),
            estimate(each.slope, each.slope_low, each.slope_high, lambda value: signed(value, 2)),
            signed(each.squared_error),
        )
        for outcome, each in gap.calibration.items()
    ]
    head = ("Outcome", "Bias, points (95%)", "Slope (95%)", "Squared error")
    return Table("Calibration, live minus backtest. Intervals hold for one look.", head, rows)


def score_gap(gap: Gap) -> Table:
    against = "the market" if gap.baseline == "market" else "nothing (raw scores)"
    row = (against, gap.verdict, signed(gap.gap), span(gap.low, gap.high), fixed(gap.detectable))
    head = ("Measured against", "Verdict", "Gap", "95%, one look", "Smallest detectable")
    return Table(
        f"{METRICS[gap.metric]}, live minus backtest: positive means that the backtest flattered.", head, [row], 2
    )


def bets(subject: Subject) -> Table:
    rows = []
    for series in subject.scored:
        if (value := series.value) and value.attainable.bets:
            rows.append((TRACKS[series.track], "attainable", *_returns(value.attainable)))
        if value and (unproven := value.bets - value.attainable.bets):
            kind = "hypothetical" if unproven == value.bets else f"all, {unproven:,} hypothetical"
            rows.append((TRACKS[series.track], kind, *_returns(value)))
    head = ("Track", "Kind", "Bets", "Expected value", "ROI (95%)", "CLV (95%)")
    return Table("Paper bets of one unit. Trust CLV before ROI. Intervals hold for one look.", head, rows, 2)


def _returns(each: Returns) -> Row:
    roi, clv = (each.roi, each.roi_low, each.roi_high), (each.clv, each.clv_low, each.clv_high)
    return f"{each.bets:,}", change(each.expected_value), estimate(*roi, change), estimate(*clv, change)


def calls(subject: Subject) -> list[Table]:
    lead = subject.lead
    return [
        Table(f"{caption} of the {TRACKS[lead.track]} record.", CALL_HEAD, list(map(call_cells, chosen)), 4)
        for caption, chosen in (("The worst misses", lead.worst), ("The best calls", lead.best))
    ]


def call_cells(call: Call) -> Row:
    match = f"{call.home} {call.score} {call.away}"
    return call.kickoff[:10], call.competition or MISSING, match, call.outcome, percent(call.chance), fixed(call.brier)


def _slices(series: Iterable[SeriesFigures], by: str) -> list[tuple[Row, Slice]]:
    return [((TRACKS[each.track], part.name or MISSING), part) for each in series for part in each.slices.get(by, ())]


def slices(subject: Subject, by: str) -> Table:
    name, outcomes = _SLICINGS.get(by, by), list(subject.lead.calibration)
    rows = [
        (
            *(*names, f"{part.n:,}", *map(fixed, (part.brier, part.log_loss, part.rps)), change(part.skill)),
            *(points(part.bias.get(outcome)) for outcome in outcomes),
        )
        for names, part in _slices(subject.scored, by)
    ]
    head = ("Track", name.capitalize(), "Matches", "Brier", "Log loss", "RPS", "Skill")
    return Table(f"By {name}. Small slices swing by luck.", (*head, *(f"Bias, {each}" for each in outcomes)), rows, 2)


def sliced_calibration(subject: Subject, by: str) -> Table:
    rows = [
        (*names, outcome, *_calibration(each))
        for names, part in _slices(subject.scored, by)
        for outcome, each in (part.calibration or {}).items()
    ]
    caption = f"Calibration by {by}. Intervals hold for one look."
    return Table(caption, ("Track", by.capitalize(), "Outcome", *_CALIBRATION), rows, 3)
