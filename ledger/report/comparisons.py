"""A comparison of two forecasters in plain words."""

from ledger.evaluation.figures import Versus
from ledger.report.phrases import METRICS, TRACKS, fixed, market_name, matches, more, sentences, span
from ledger.stats import Comparison


def describe(versus: Versus) -> str:
    """The verdict on one model version against another, and then the evidence for it."""
    where = f"{market_name(versus.market)}, {TRACKS[versus.track]} forecasts"
    if not versus.n:
        return f"{versus.a} and {versus.b} have no scored match in common on {where}."
    verdict = f"{versus.a} is {versus.verdict} than {versus.b} on {where}."
    if versus.verdict == "undecided":
        verdict = f"Undecided between {versus.a} and {versus.b} on {where}, which does not mean that they are equal."
    measured = margin(versus, versus.metric, f"that of {versus.b}", f"The {METRICS[versus.metric]} of {versus.a}")
    return sentences(verdict, measured, _interval(versus), _outlook(versus))


def margin(comparison: Comparison, metric: str, other: str, subject: str = "") -> str:
    """By how much the first forecaster's score differs from the `other`."""
    subject = subject or f"Its {METRICS[metric]}"
    return f"{subject} is {relative(comparison.difference or 0)} {other} over {matches(comparison.n)}."


def relative(difference: float) -> str:
    """'0.0031 worse than', for a difference of scores."""
    if not difference:
        return "level with"
    size = fixed(abs(difference)) if abs(difference) >= 0.00005 else "under 0.0001"
    return f"{size} {'better' if difference < 0 else 'worse'} than"


def doubt(comparison: Comparison) -> str:
    """Why a comparison is undecided, which needs saying when its one-look interval leaves out zero."""
    if comparison.low is not None and comparison.high is not None and comparison.low * comparison.high > 0:
        return "That would pass a one-off test, but not the stricter one for a record that is checked every week."
    return "Luck could explain that."


def _interval(versus: Versus) -> str:
    if versus.track == "backtest":
        low, high, holds = versus.low, versus.high, "for one look"
    else:
        low, high, holds = versus.sequential_low, versus.sequential_high, "however often you look"
    if low is None:
        return "That is too few for an interval."
    return f"The 95% interval of the difference, where negative is better, is {span(low, high)}; it holds {holds}."


def _outlook(comparison: Comparison) -> str:
    if comparison.needed is None:
        return ""
    return f"A difference of this size would take {more(comparison.needed)} to settle."
