"""The drift alarm of a live series, with its likely fault in words."""

from ledger import stats, times
from ledger.evaluation.figures import Drift
from ledger.evaluation.samples import Sample
from ledger.markets import Market
from ledger.stats import Fault
from ledger.stats.drift import THRESHOLD


def drift(market: Market, sample: Sample) -> Drift:
    watch = stats.watch(sample.p, sample.outcome)
    evidence = float(watch.evidence[-1]) if len(watch.evidence) else 1.0
    if watch.fault is None:
        return Drift(False, evidence, THRESHOLD, None, None)
    day = times.to_date(int(sample.day[len(watch.evidence) - 1])).isoformat()
    return Drift(True, evidence, THRESHOLD, day, _in_words(watch.fault, market))


def _in_words(fault: Fault, market: Market) -> str:
    words = []
    if fault.b != 1:
        words.append("overconfident" if fault.b < 1 else "underconfident")
    for tilt, outcome in ((fault.h, market.outcomes[0]), (fault.g, market.outcomes[1])):
        if tilt:
            words.append(f"{outcome} happens {'more' if tilt > 0 else 'less'} often than forecast")
    return "; ".join(words)
