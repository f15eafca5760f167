"""Comparisons: of a series with its base rate, and of two series on the fixtures that both forecast."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import groupby, pairwise

import numpy as np

from ledger import stats, times
from ledger.columns import Ints, starts
from ledger.errors import LedgerError
from ledger.evaluation.choices import Choices
from ledger.evaluation.figures import Metric, Point, Versus
from ledger.evaluation.inquiry import Inquiry
from ledger.evaluation.samples import Sample, sample, side_by_side
from ledger.evaluation.selection import Series
from ledger.evaluation.tallies import Tally
from ledger.markets import ONE
from ledger.records import Model, Track
from ledger.settlement.measures import COARSE
from ledger.settlement.versions import Version
from ledger.stats import Comparison, Differences, Moments

_POINTS = 120


def with_base_rate(
    inquiry: Inquiry, series: Series, tally: Tally, metric: Metric, live: Sample | None
) -> Comparison | None:
    """The sequential interval of a live record needs its sample. For a backtest's RPS, the tallies are enough."""
    if tally.sums.skill(series.market, metric) is None:
        return None
    frequencies = tally.sums.counts(series.market)[None] / tally.sums.n
    if live is not None or metric != "rps":
        found = live or sample(inquiry, series)
        return stats.compare(Differences.of(metric, found.p, frequencies, found.outcome), watched=live is not None)
    base, summed, squares = stats.by_outcome(metric, frequencies)[0].tolist(), 0.0, 0.0
    for outcome, sums in tally.slices["outcome"].items():
        mean = sums.score(metric) - base[int(outcome)]
        scatter = (sums.coarse_squares * sums.n - sums.coarse_rps**2) / sums.n * (COARSE / ONE) ** 2
        summed, squares = summed + sums.n * mean, squares + scatter + sums.n * mean**2
    return stats.compare(Moments(tally.sums.n, summed, squares), watched=False)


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
    a, b = a.take(ours), b.take(theirs)
    d, v, rho = zip(*(Differences.of(metric, p, q, y) for (p, q), y in side_by_side(inquiry, a, b)), strict=True)
    return Differences(np.concatenate(d), np.concatenate(v), rho[0]), a.day


def between(inquiry: Inquiry, choices: Choices, a: Series, b: Series, samples: Callable[[Series], Sample]) -> Versus:
    metric = choices.metric_of(a.market)
    differences, days = paired(inquiry, metric, samples(a), samples(b))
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
        if (found := between(inquiry, choices, *pair, partial(sample, inquiry))).n:
            break
    return found


def with_predecessors(
    inquiry: Inquiry, choices: Choices, tallies: Mapping[int, Tally], known: Mapping[Model, Version]
) -> Iterator[Versus]:
    """Each version against the one recorded before it, on the same market and track."""

    def lineage(series: Series) -> tuple[object, ...]:
        return series.model.name, series.market.name, list(Track).index(series.track), series.private

    def age(series: Series) -> tuple[object, ...]:
        natural = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), series.model.version)
        return known[series.model].first_entry, natural

    samples = lru_cache(3)(partial(sample, inquiry))
    settled = [each for each in inquiry.selection.series if each.id in tallies and tallies[each.id].sums.n]
    for _, versions in groupby(sorted(settled, key=lineage), lineage):
        for older, newer in pairwise(sorted(versions, key=age)):
            yield between(inquiry, choices, newer, older, samples)
