"""A series against the closing line, and its paper bets."""

import numpy as np

from ledger import stats
from ledger.columns import Floats, Ints
from ledger.evaluation.benchmark import Benchmark
from ledger.evaluation.figures import Metric, Returns, Value, VersusMarket
from ledger.evaluation.samples import Sample
from ledger.evaluation.selection import Series
from ledger.evaluation.versus import timeline
from ledger.records import Track
from ledger.stats import Differences
from ledger.times import HOUR


def differences(metric: Metric, sample: Sample, benchmark: Benchmark) -> tuple[Differences, Ints, Ints]:
    """The model's scores minus the market's, with the rows of the sample and of the benchmark."""
    ours, theirs = sample.common(benchmark.closing.fixture)
    return Differences.of(metric, sample.p[ours], benchmark.p[theirs], sample.outcome[ours]), ours, theirs


def versus_market(series: Series, metric: Metric, sample: Sample, benchmark: Benchmark) -> VersusMarket | None:
    found, ours, theirs = differences(metric, sample, benchmark)
    if not len(ours):
        return None
    bookmakers, sources = benchmark.credits(benchmark.closing.supplier[theirs])
    return VersusMarket(
        **vars(stats.compare(found, watched=series.track is not Track.BACKTEST)),
        a=str(series.model),
        b="the market",
        market=series.market.name,
        track=series.track.value,
        metric=metric,
        timeline=timeline(found, sample.day[ours]),
        bookmakers=bookmakers,
        sources=sources,
    )


def value(series: Series, sample: Sample, benchmark: Benchmark, edge: float) -> Value | None:
    """One unit on each selection whose expected value at the pre-closing price is above `edge`."""
    quotes = benchmark.earlier
    sample = sample.take(np.isin(sample.fixture, quotes.fixture))
    if not (series.market.backed and sample.size):
        return None
    # The first quote from an hour before the forecast, or else the fixture's last.
    last = np.searchsorted(quotes.fixture, sample.fixture, side="right") - 1
    since = np.maximum(sample.made_at - HOUR, 1)
    fresh = np.searchsorted(quotes.fixture << 34 | quotes.quoted_at, sample.fixture << 34 | since)
    taken = quotes.take(np.minimum(fresh, last))
    on_offer = (fresh <= last) & (taken.quoted_at < sample.deadline) & (series.track is not Track.BACKTEST)

    expected = sample.p * taken.odds - 1
    row, selection = np.nonzero(np.round(expected, 12) > edge)
    price = taken.odds[row, selection]
    closing = benchmark.p[np.searchsorted(benchmark.closing.fixture, sample.fixture[row]), selection]
    bets = np.column_stack(
        [price * (sample.outcome[row] == selection) - 1, price * closing - 1, expected[row, selection]]
    )
    bookmakers, sources = benchmark.credits(taken.supplier[row])
    attainable = _returns(bets[on_offer[row]], row[on_offer[row]])
    return Value(**vars(_returns(bets, row)), attainable=attainable, bookmakers=bookmakers, sources=sources)


def _returns(bets: Floats, fixture: Ints) -> Returns:
    """`bets` has columns of profit, closing line value and expected value."""
    if not len(bets):
        return Returns(0, None, None, None, None, None, None, None)
    roi, clv, expected = bets.mean(axis=0).tolist()
    (roi_low, roi_high), (clv_low, clv_high) = (stats.clustered(bets[:, n], fixture) for n in (0, 1))
    return Returns(len(bets), roi, roi_low, roi_high, clv, clv_low, clv_high, expected)
