"""The questions that a reader brings, answered in plain words."""

from typing import Literal, NamedTuple

from ledger.evaluation.figures import Gap, SeriesFigures
from ledger.report.comparisons import doubt, margin, relative
from ledger.report.outline import Subject
from ledger.report.phrases import METRICS, fixed, listed, matches, more, sentences
from ledger.stats import Comparison
from ledger.stats.calibration import FEWEST

QUESTIONS = (
    "Calibrated?",
    "Better than the base rate?",
    "Better than the market?",
    "Held up to its backtest?",
    "Enough data?",
)


class Answer(NamedTuple):
    """A `verdict` of a few words, and the `reason` for it. An `open` one is neither good nor bad."""

    verdict: str
    reason: str
    tone: Literal["good", "bad", "open"] = "open"


_UNSCORED = Answer("Nothing scored", "No forecast has been scored yet.")
_SLOPE_FAULTS = {
    "overconfident": "It looks overconfident: its probabilities are too extreme.",
    "underconfident": "It looks underconfident: its probabilities are too cautious.",
}


def answers(subject: Subject) -> dict[str, Answer]:
    """By question."""
    lead = subject.lead
    if not subject.scored:
        return dict.fromkeys(QUESTIONS, _UNSCORED)
    given = (_calibrated(lead), _base_rate(lead), _market(lead), _held_up(subject))
    return dict(zip(QUESTIONS, (*(map(_tainted, given) if lead.leaks else given), _enough(subject)), strict=True))


def _tainted(answer: Answer) -> Answer:
    """A record with leaks earns no praise."""
    if answer.tone != "good":
        return answer
    return Answer("Unsafe: leaks", f"{answer.reason} Its leaks may be the cause.")


def _calibrated(series: SeriesFigures) -> Answer:
    if not series.calibration:
        return Answer("Not judged", "Calibration is not measured for this market.")
    match series.judgement.verdict:
        case "too few":
            return Answer("Too few to say", f"A verdict takes at least {matches(FEWEST)}.")
        case "consistent":
            reason = "Outcomes differ from its forecasts by no more than luck explains. That is not proof."
            return Answer("No fault found", reason, "good")
        case "doubtful":
            caveat = "The test holds for one look only, and the drift alarm has not sounded."
            return Answer("In doubt", sentences(_fault(series), caveat))
    if series.drift and series.drift.alarm:
        return Answer("No", sentences(f"The drift alarm sounded on {series.drift.day}.", _fault(series)), "bad")
    return Answer("No", sentences("It misses by more than luck explains.", _fault(series)), "bad")


def _fault(series: SeriesFigures) -> str:
    if series.judgement.fault in _SLOPE_FAULTS:
        return _SLOPE_FAULTS[series.judgement.fault]
    biases = {outcome: each.bias or 0 for outcome, each in series.calibration.items()}
    outcome = max(biases, key=lambda each: abs(biases[each]))
    size, way = fixed(100 * abs(biases[outcome]), 1), "more" if biases[outcome] > 0 else "less"
    return f"Overall, “{outcome}” happened {size} percentage points {way} often than forecast."


def _base_rate(series: SeriesFigures) -> Answer:
    if series.skill is None or series.vs_baseline is None:
        why = "Every scored match had the same outcome" if series.calibration else "This market has no base rate"
        return Answer("Cannot tell", f"{why}, so there is nothing to compare with.")
    return _compared(series.vs_baseline, series.metric, "always forecasting the usual frequencies")


def _market(series: SeriesFigures) -> Answer:
    if series.vs_market is None or not series.vs_market.n:
        return Answer("No prices", "This report has no usable closing prices for these matches.")
    return _compared(series.vs_market, series.metric, "the closing prices")


def _compared(comparison: Comparison, metric: str, other: str) -> Answer:
    measured = margin(comparison, metric, other)
    if comparison.verdict == "undecided":
        return Answer("Undecided", f"{measured} {doubt(comparison)}")
    return Answer("Yes", measured, "good") if comparison.verdict == "better" else Answer("No, worse", measured, "bad")


def _held_up(subject: Subject) -> Answer:
    if subject.lead.track != "prospective":
        return Answer("No live record", "No forecast that the ledger held before kickoff has been scored.")
    if subject.gap:
        return _gap(subject.gap)
    return Answer("No backtest", "There is no scored backtest to compare the live record with.")


def _gap(gap: Gap) -> Answer:
    if gap.verdict == "leaky":
        return Answer(
            "Leaky backtest", "The backtest used data that it could not have had, so it is no yardstick.", "bad"
        )
    if gap.gap is None:
        return Answer("Cannot tell", "The two tracks have too few separate scored matches to compare.")
    moved = f"live {METRICS[gap.metric]} is {relative(gap.gap)} the backtest’s"
    if gap.verdict == "confounded":
        return Answer("Cannot tell", f"The {moved}, but without prices that may only reflect different matches.")
    measured = f"Measured against the market, the {moved}."
    if gap.verdict == "overstated":
        return Answer("No", f"{measured} The backtest flattered it.", "bad")
    if gap.verdict == "understated":
        return Answer("Yes, and more", f"{measured} The backtest undersold it.", "good")
    return Answer("Undecided", sentences(measured, _detectable(gap)))


def _detectable(gap: Gap) -> str:
    if gap.detectable is None:
        return "There are too few matches to detect any gap."
    return f"Only a gap over {fixed(gap.detectable)} could be told from luck so far."


def _enough(subject: Subject) -> Answer:
    scored = subject.lead.counts["scored"]
    if scored < FEWEST:
        return Answer("No", f"With {matches(scored)} scored, the figures are mostly luck.")
    if not (unsettled := _unsettled(subject)):
        return Answer("Yes", f"{matches(scored)} are enough for the verdicts given here.", "good")
    return Answer("In part", f"More is needed for {listed(unsettled)}.")


def _unsettled(subject: Subject) -> list[str]:
    lead = subject.lead
    needs: dict[str, int | None] = {}
    if lead.calibration and (lead.judgement.needed != 0 or lead.judgement.verdict == "doubtful"):
        needs["a precise view of calibration"] = lead.judgement.needed
    for name, comparison in (("the base rate", lead.vs_baseline), ("the market", lead.vs_market)):
        if comparison and comparison.n and comparison.verdict == "undecided":
            needs[f"a verdict on {name}"] = comparison.needed
    if subject.gap and subject.gap.verdict == "undecided":
        needs["a verdict on the backtest"] = None
    return [f"{what} ({more(needed)})" if needed else what for what, needed in needs.items()]
