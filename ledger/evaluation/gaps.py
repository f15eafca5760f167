"""Did the backtest overstate? A version's live record beside the backtest that it had before going live."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import sqlalchemy as sa

from ledger import stats
from ledger.evaluation import market, versus
from ledger.evaluation.benchmark import Benchmark, Benchmarks
from ledger.evaluation.calibration import Binning
from ledger.evaluation.choices import Choices
from ledger.evaluation.figures import CalibrationGap, Gap, Metric
from ledger.evaluation.inquiry import Inquiry, number
from ledger.evaluation.samples import Sample, sample, side_by_side
from ledger.evaluation.selection import Series, every_series
from ledger.evaluation.tallies import Tally
from ledger.records import Model, Track
from ledger.settlement.versions import Version
from ledger.stats import Levels, Moments
from ledger.stats.scores import SCORES
from ledger.store import schema

_s, _r, _v = schema.standings.c, schema.retractions.c, schema.forecast_states.c


def gaps(
    inquiry: Inquiry,
    choices: Choices,
    tallies: Mapping[int, Tally],
    benchmarks: Benchmarks,
    versions: Mapping[Model, Version],
) -> Iterator[Gap]:
    """One for each prospective series whose version has a backtest on that market."""
    present = [each for each in inquiry.selection.series if each.id in tallies]
    for live in (each for each in present if each.track is Track.PROSPECTIVE):
        if backtests := [each for each in present if each[1:4] == (live.model, live.market, Track.BACKTEST)]:
            backtest = backtests[0] if len(backtests) == 1 else min(backtests, key=partial(_first_entry, inquiry))
            began = versions[live.model].live_entry or 0
            yield _gap(inquiry, choices, live, backtest, benchmarks.of(live.market), began)


def _first_entry(inquiry: Inquiry, series: Series) -> int:
    statement = sa.select(sa.func.min(_v.entry)).where(_v.series == series.id)
    return int(inquiry.rows(f"{series}: its first entry", statement)[0][0])


def _gap(
    inquiry: Inquiry, choices: Choices, live: Series, backtest: Series, benchmark: Benchmark | None, began: int
) -> Gap:
    metric, after = choices.metric_of(live.market), sample(inquiry, live)
    before = _before_going_live(inquiry, backtest, began)
    before = before.take(~np.isin(before.fixture, after.fixture))
    replay, _ = versus.paired(inquiry, metric, sample(inquiry, backtest), after)
    scores = _score_gap(inquiry, metric, after, before, benchmark)
    if leaks := int(before.leak.sum()):
        scores["verdict"] = "leaky"
    binning = Binning.of(choices, min(after.size, before.size))
    versions, runs = _tried(inquiry, backtest)
    return Gap(
        model=live.model.name,
        version=live.model.version,
        market=live.market.name,
        private=live.private or backtest.private,
        metric=metric,
        **scores,
        leaks=leaks,
        calibration={
            name: _calibration_gap(after, before, k, binning) for k, name in enumerate(live.market.calibrated)
        },
        replay=stats.compare(replay, watched=False) if len(replay.d) else None,
        versions_tried=versions,
        runs_tried=runs,
    )


def _before_going_live(inquiry: Inquiry, backtest: Series, began: int) -> Sample:
    """For each fixture, the last run before the version went live in entry `began`, or else the first.

    A run that was retracted only afterwards still counts: it is what the decision to go live rested on.
    """
    withdrawn = sa.select(_r.target).where((_r.entry < number(began)) | (_r.target > number(began)))
    other = schema.standings.alias("other")
    runs = sa.select(
        sa.func.coalesce(sa.func.max(other.c.entry).filter(other.c.entry < number(began)), sa.func.min(other.c.entry))
    ).where(other.c.series == _s.series, other.c.fixture == _s.fixture, other.c.entry.not_in(withdrawn))
    chosen = (_s.series == number(backtest.id)) & _s.outcome.is_not(None) & (_s.entry == runs.scalar_subquery())
    found = sample(inquiry, backtest, chosen)
    return found.take(np.sort(np.unique(found.fixture, return_index=True)[1]))


def _score_gap(
    inquiry: Inquiry, metric: Metric, after: Sample, before: Sample, benchmark: Benchmark | None
) -> dict[str, Any]:
    """Against the market where both sides have prices; otherwise raw scores, which the fixtures confound."""
    if benchmark is not None:
        live, past = (market.differences(metric, side, benchmark)[0] for side in (after, before))
        if len(past.d) and (len(live.d) or not after.size):
            found = _difference(Moments.of(live.d), Moments.of(past.d))
            detectable = stats.detectable_gap(live, Moments.of(past.d))
            decided = detectable is not None and abs(found["gap"]) > detectable
            verdict = "undecided" if not decided else "overstated" if found["gap"] > 0 else "understated"
            return found | {"baseline": "market", "detectable": detectable, "verdict": verdict}
    raw = (
        Moments.of(np.concatenate([SCORES[metric](p, y) for (p,), y in side_by_side(inquiry, side)]))
        for side in (after, before)
    )
    return _difference(*raw) | {"baseline": "none", "detectable": None, "verdict": "confounded"}


def _difference(live: Moments, past: Moments) -> dict[str, Any]:
    low, high = stats.welch(live, past)
    gap = live.mean - past.mean if live.n and past.n else None
    return {"n_prospective": live.n, "n_backtest": past.n, "gap": gap, "low": low, "high": high}


def _calibration_gap(after: Sample, before: Sample, position: int, binning: Binning) -> CalibrationGap:
    live, past = (Levels.of(side.p[:, position], side.outcome == position) for side in (after, before))
    both = np.concatenate([after.p[:, position], before.p[:, position]])
    edges = binning.edges(Levels.of(both, np.zeros(len(both))))
    ours, theirs = stats.reliability(live, edges), stats.reliability(past, edges)
    bias = _difference(stats.residuals(live), stats.residuals(past))
    slope = low = high = squared = None
    if (one := stats.calibration_line(live)) and (other := stats.calibration_line(past)):
        slope, radius = one.slope - other.slope, 1.96 * math.hypot(one.error, other.error)
        low, high = slope - radius, slope + radius
    if ours.squared_error is not None and theirs.squared_error is not None:
        squared = ours.squared_error - theirs.squared_error
    return CalibrationGap(bias["gap"], bias["low"], bias["high"], slope, low, high, squared, ours.bins, theirs.bins)


def _tried(inquiry: Inquiry, backtest: Series) -> tuple[int, int]:
    """How many model versions, and how many runs of them, were backtested on any of the same fixtures.

    A run may take many entries, so a series has as many runs as the most forecasts that it gave one fixture.
    """
    rivals = {each.id: each.model for each in every_series(inquiry.context) if each[2:4] == backtest[2:4]}
    own = schema.standings.alias("own")
    shared = sa.exists().where(own.c.series == number(backtest.id), own.c.fixture == _s.fixture)
    attempts = (
        sa.select(_s.series, sa.func.count().label("n"))
        .where(_s.series.in_(sorted(rivals)), shared)
        .group_by(_s.series, _s.fixture)
        .subquery()
    )
    statement = sa.select(attempts.c.series, sa.func.max(attempts.c.n)).group_by(attempts.c.series)
    runs = dict(inquiry.rows(f"{backtest}: other runs on its fixtures", statement))
    return len({rivals[series] for series in runs}), sum(runs.values())
