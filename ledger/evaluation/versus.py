"""Comparisons: of a series with its base rate, and of two series on the fixtures that both forecast."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise

import numpy as np
import sqlalchemy as sa

from ledger import stats, times
from ledger.columns import Ints, starts
from ledger.errors import LedgerError
from ledger.evaluation.choices import Choices
from ledger.evaluation.figures import Metric, Point, Versus
from ledger.evaluation.inquiry import Inquiry, number, scored, total
from ledger.evaluation.samples import Sample, sample, side_by_side
from ledger.evaluation.selection import Series
from ledger.evaluation.tallies import Sums, Tally
from ledger.markets import ONE
from ledger.records import Model, Track
from ledger.stats import Comparison, Differences, Moments
from ledger.store import schema

_POINTS = 120
_MILLION = 10**6

_s = schema.standings.c


def with_base_rate(
    inquiry: Inquiry, series: Series, sums: Sums, metric: Metric, live: Sample | None
) -> Comparison | None:
    """A live record comes with its sample, which the sequential interval needs. A backtest takes one aggregate."""
    if sums.skill(series.market, metric) is None:
        return None
    frequencies = sums.counts(series.market)[None] / sums.n
    if live is not None:
        return stats.compare(Differences.of(metric, live.p, frequencies, live.outcome), watched=True)
    base = np.rint(stats.by_outcome(metric, frequencies)[0] * ONE).tolist()
    base_score = sa.case({number(k): number(score) for k, score in enumerate(base)}, value=_s.outcome)
    d = (_s[metric] - base_score) // number(ONE // _MILLION)  # In millionths, so that its square fits 64 bits.
    statement = inquiry.selection.narrow(sa.select(total(d), total(d * d)).where(scored(series)), _s.fixture)
    ((summed, squares),) = inquiry.rows(f"{series}: differences from the base rate", statement)
    return stats.compare(Moments(sums.n, summed / _MILLION, squares / _MILLION**2), watched=False)


def timeline(differences: Differences, day: Ints) -> tuple[Point, ...]:
    """The comparison after each day, thinned to `_POINTS`."""
    ends = np.flatnonzero(starts(day[::-1])[::-1])
    if len(ends) > _POINTS:
        ends = ends[np.linspace(0, len(ends) - 1, _POINTS).round().astype(int)]
    totals = np.cumsum(differences.d)[ends]
    radii = stats.sequential_radius(np.cumsum(differences.v)[ends], differences.rho)
    return tuple(
        Point(times.to_date(when).isoformat(), end + 1, summed, summed - radius, summed + radius)
        for when, end, summed, radius in zip(*(each.tolist() for each in (day[ends], ends, totals, radii)), strict=True)
    )


def paired(inquiry: Inquiry, metric: Metric, a: Sample, b: Sample) -> tuple[Differences, Ints]:
    """A's scores minus B's on their common fixtures, and the days of those."""
    ours, theirs = a.common(b.fixture)
    # A handicap listed the other way round at a neutral venue is another bet, with its own outcome.
    same = a.outcome[ours] == b.outcome[theirs]
    a, b = a.take(ours[same]), b.take(theirs[same])
    d, v, rho = zip(*(Differences.of(metric, p, q, y) for (p, q), y in side_by_side(inquiry, a, b)), strict=True)
    return Differences(np.concatenate(d), np.concatenate(v), rho[0]), a.day


def between(inquiry: Inquiry, choices: Choices, a: Series, b: Series) -> Versus:
    metric = choices.metric_of(a.market)
    differences, days = paired(inquiry, metric, sample(inquiry, a), sample(inquiry, b))
    return Versus(
        **vars(stats.compare(differences, watched=a.track is not Track.BACKTEST)),
        a=str(a.model),
        b=str(b.model),
        market=a.market.name,
        track=a.track.value,
        metric=metric,
        timeline=timeline(differences, days),
    )


def compare(inquiry: Inquiry, choices: Choices, a: Model, b: Model) -> Versus:
    """On the most trusted track, and first on 1X2, where the two have fixtures in common."""
    if a == b:
        raise LedgerError(f"Both are {a}. Name two model versions.")
    series = inquiry.selection.series
    pairs = [(x, y) for x in series if x.model == a for y in series if y.model == b and x[2:4] == y[2:4]]
    if not pairs:
        has = "; ".join(str(each) for each in series) or "nothing"
        raise LedgerError(f"{a} and {b} have no market and track in common. The filters leave {has}.")
    pairs.sort(
        key=lambda pair: (
            pair[0].market.name != "1x2",
            list(Track).index(pair[0].track),
            pair[0].private + pair[1].private,
        )
    )
    for pair in pairs:
        if (found := between(inquiry, choices, *pair)).n:
            break
    return found


def with_predecessors(inquiry: Inquiry, choices: Choices, tallies: Mapping[int, Tally]) -> Iterator[Versus]:
    """Each version against the one recorded before it, on the same market and track."""

    def lineage(series: Series) -> tuple[object, ...]:
        return series.model.name, series.market.name, list(Track).index(series.track), series.private

    def age(series: Series) -> tuple[object, ...]:
        natural = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), series.model.version)
        return tallies[series.id].first_entry, natural

    settled = [each for each in inquiry.selection.series if each.id in tallies and tallies[each.id].sums.n]
    for _, versions in groupby(sorted(settled, key=lineage), lineage):
        for older, newer in pairwise(sorted(versions, key=age)):
            yield between(inquiry, choices, newer, older)
