"""A report's figures, put together."""

from collections import Counter
from dataclasses import replace

import sqlalchemy as sa

from ledger import stats, times
from ledger.errors import LedgerError
from ledger.evaluation import calibration, calls, gaps, market, periods, versus
from ledger.evaluation.audit import Auditor
from ledger.evaluation.benchmark import Benchmarks
from ledger.evaluation.calibration import Binning
from ledger.evaluation.choices import Choices
from ledger.evaluation.drift import drift
from ledger.evaluation.figures import About, Figures, Method, Period, SeriesFigures, Slice
from ledger.evaluation.inquiry import Inquiry, number
from ledger.evaluation.samples import sample
from ledger.evaluation.selection import Series
from ledger.evaluation.tallies import Tally, slice_name, slicings, tallies
from ledger.records import State, Track
from ledger.settlement.measures import EXACT_UP_TO
from ledger.store import chain, schema


def evaluate(inquiry: Inquiry, choices: Choices) -> Figures:
    charter, head = chain.charter(inquiry.context.session), chain.head(inquiry.context.session)
    found, benchmarks, moved = tallies(inquiry), Benchmarks(inquiry, choices), _moved(inquiry)
    auditor = Auditor(inquiry)
    present = [each for each in inquiry.selection.series if each.id in found]
    return Figures(
        About(charter.id, head.number, head.hash, charter.simulated, times.iso(head.recorded_at)),
        Method(inquiry.selection.given, **vars(choices)),
        tuple(_series(inquiry, choices, each, found[each.id], benchmarks, auditor, moved[each.id]) for each in present),
        tuple(gaps.gaps(inquiry, choices, found, benchmarks, auditor.versions)),
        tuple(versus.with_predecessors(inquiry, choices, found, auditor.versions)),
        auditor.of_ledger(),
    )


def with_period(inquiry: Inquiry, choices: Choices, period: str) -> Figures:
    """The whole record's figures, and beside them those of one month or season."""
    if (inquiry.selection.since, inquiry.selection.until) != (None, None):
        raise LedgerError("A periodic report leads with the whole record. Leave out --since and --until.")
    name, first, last = periods.span(inquiry, period)
    within = replace(inquiry.selection, since=times.to_day(first), until=times.to_day(last))
    part = evaluate(replace(inquiry, selection=within), choices)
    return replace(evaluate(inquiry, choices), period=Period(name, str(first), str(last), part.series))


def _series(
    inquiry: Inquiry,
    choices: Choices,
    series: Series,
    tally: Tally,
    benchmarks: Benchmarks,
    auditor: Auditor,
    moved: int,
) -> SeriesFigures:
    sums, metric, benchmark = tally.sums, choices.metric_of(series.market), benchmarks.of(series.market)
    live = series.track is not Track.BACKTEST and series.market.ordered
    # Only these need more than aggregates.
    forecasts = sample(inquiry, series) if live or benchmark else None
    watched = drift(series.market, forecasts) if live and forecasts else None
    binning, version = Binning.of(choices, sums.n), auditor.versions[series.model]
    levels = calibration.levels(inquiry, series, sums.n, binning.bins)
    lines = list(map(stats.calibration_line, levels))
    return SeriesFigures(
        model=series.model.name,
        version=series.model.version,
        market=series.market.name,
        definition=series.market.definition,
        track=series.track.value,
        private=series.private,
        primary=version.primary,
        parent=version.parent,
        made_by=tuple(version.backtests[series.market.name]) if series.track is Track.BACKTEST else (),
        first_kickoff=times.iso(min(tally.kickoffs)),
        last_kickoff=times.iso(max(tally.kickoffs)),
        counts={"recorded": sum(tally.states.values())} | {str(state): n for state, n in tally.states.items()},
        witnessed=auditor.witnessed(series),
        leaks=tally.leaks,
        impossible=sums.impossible,
        moved=moved,
        metric=metric,
        **vars(sums.scores(series.market)),
        skill=sums.skill(series.market, metric),
        baseline=sums.baseline(series.market),
        vs_baseline=versus.with_base_rate(inquiry, series, tally, metric, forecasts if live else None),
        binning=str(binning),
        rounded=sums.n > EXACT_UP_TO,
        calibration={
            outcome: calibration.calibration(pools, line, binning)
            for outcome, pools, line in zip(series.market.calibrated, levels, lines, strict=True)
        },
        judgement=stats.judge(levels, lines, watched.alarm if watched else None),
        confident=calibration.confident(levels),
        worst=calls.extremes(inquiry, series, levels, tally.bounds, worst=True),
        best=calls.extremes(inquiry, series, levels, tally.bounds, worst=False),
        slices={by: _slices(inquiry, choices, series, tally, by) for by in slicings(series)},
        vs_market=market.versus_market(series, metric, forecasts, benchmark) if forecasts and benchmark else None,
        value=market.value(series, forecasts, benchmark, choices.edge) if forecasts and benchmark else None,
        drift=watched,
        audit=auditor.of_series(series, tally),
    )


def _slices(inquiry: Inquiry, choices: Choices, series: Series, tally: Tally, by: str) -> tuple[Slice, ...]:
    calibrated = calibration.by_slice(inquiry, series, tally.sums.n, choices, by) if by == choices.by else {}
    return tuple(
        Slice(
            name=slice_name(by, key),
            n=sums.n,
            **vars(sums.scores(series.market)),
            skill=sums.skill(series.market, choices.metric_of(series.market)),
            bias=sums.bias(series.market),
            calibration=calibrated.get(key),
        )
        for key, sums in tally.slices[by].items()
    )


def _moved(inquiry: Inquiry) -> Counter[int]:
    """By series, the scored forecasts whose match was played more than three days from its listed day."""
    s, p = schema.standings.c, schema.placements.c
    moved = p.moved == number(1)
    statement = (
        sa.select(s.series, sa.func.count())
        .where(s.series.in_(inquiry.selection.ids), s.fixture.in_(sa.select(p.fixture).where(moved)))
        .where(s.state == number(State.SCORED), sa.exists().where(moved, schema.placed(s)))
        .group_by(s.series)
    )
    return Counter(dict(inquiry.rows("Forecasts of moved matches", inquiry.selection.narrow(statement, s.fixture))))
