"""Which plots a subject has, and what each shows in words. `plots` draws them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ledger.report.comparisons import margin
from ledger.report.outline import Subject
from ledger.report.phrases import METRICS, TRACKS, listed, percent, sentences
from ledger.stats import Bin, Corp

Kind = Literal["reliability", "corp", "market", "trend"]

SQUARE, WIDE = (320, 340), (400, 270)
"""Sizes in CSS pixels."""


@dataclass(frozen=True)
class Chart:
    """The reliability and CORP charts are each of one `outcome`."""

    kind: Kind
    subject: Subject
    alt: str
    outcome: str = ""

    @property
    def size(self) -> tuple[int, int]:
        return SQUARE if self.outcome else WIDE


def charts(subject: Subject) -> list[Chart]:
    return [*_reliability(subject), *_corp(subject), *_market(subject), *_trend(subject)]


def bins(subject: Subject, outcome: str) -> dict[str, tuple[Bin, ...]]:
    """By track. The two sides of a gap are taken on the bins that they share."""
    found = {series.track: series.calibration[outcome].bins for series in subject.scored}
    shared = subject.gap.calibration.get(outcome) if subject.gap else None
    if shared and shared.prospective and shared.backtest:
        found |= {"prospective": shared.prospective, "backtest": shared.backtest}
    return found


def curves(subject: Subject, outcome: str) -> dict[str, Corp]:
    """By track."""
    return {series.track: corp for series in subject.scored if (corp := series.calibration[outcome].corp)}


def _outcomes(subject: Subject) -> list[str]:
    return [outcome for outcome, each in subject.lead.calibration.items() if each.bins]


def _reliability(subject: Subject) -> Iterator[Chart]:
    for outcome in _outcomes(subject):
        fullest = {track: max(table, key=lambda each: each.n) for track, table in bins(subject, outcome).items()}
        readings = (
            f"The fullest {TRACKS[track]} bin forecast {percent(each.forecast)}, and {percent(each.observed)} happened."
            for track, each in fullest.items()
        )
        alt = sentences(f"Reliability diagram of “{outcome}” for {subject.title}.", *readings)
        yield Chart("reliability", subject, alt, outcome)


def _corp(subject: Subject) -> Iterator[Chart]:
    for outcome in _outcomes(subject):
        if tracks := listed(TRACKS[track] for track in curves(subject, outcome)):
            alt = f"CORP curve of “{outcome}” for {subject.title}: {tracks} forecasts against what happened."
            yield Chart("corp", subject, alt, outcome)


def _market(subject: Subject) -> Iterator[Chart]:
    readings = [
        margin(versus, versus.metric, "the market", f"The {TRACKS[series.track]} {METRICS[versus.metric]}")
        for series in subject.scored
        if (versus := series.vs_market) and len(versus.timeline) > 1
    ]
    if readings:
        yield Chart("market", subject, sentences(f"Running score against the market for {subject.title}.", *readings))


def _trend(subject: Subject) -> Iterator[Chart]:
    months = sorted({month.name for series in subject.scored for month in series.slices.get("month", ())})
    if len(months) > 1:
        alt = f"Mean {METRICS[subject.lead.metric]} of {subject.title}, by month from {months[0]} to {months[-1]}."
        yield Chart("trend", subject, alt)
