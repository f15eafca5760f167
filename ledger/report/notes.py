"""Sentences that say what the figures rest on, and what should make a reader wary of them."""

from collections.abc import Iterable, Iterator, Sequence

from ledger.evaluation.figures import Figures, Gap, Method, SeriesFigures
from ledger.report.charts import Chart
from ledger.report.outline import Subject
from ledger.report.phrases import TRACKS, fixed, listed, matches, percent, rough, sentences, served, span
from ledger.report.scrutiny import LOST, alternatives, at_worst
from ledger.text import counted

_STANDING = {
    "prospective": "which the ledger held before kickoff",
    "claimed": "made before kickoff on their author’s word alone",
    "backtest": "made when the results could be known",
}
_ORIGINS = {
    "imported": "It was imported, so the ledger cannot tell what the model saw.",
    "walk_forward": "The ledger ran it walk-forward, and gave the model only the results known before each step.",
}
_COURSES = {
    "market": "The band around the running total against the market is its 95% interval for any number of looks.",
    "trend": "A month has few matches, so its score swings by luck.",
}


def scope(figures: Figures) -> str:
    """Which forecasts the whole report covers."""
    filters = listed(f"{name} {value}" for name, value in figures.method.filters.items())
    within = f"Filters in force: {filters}." if filters else "No filters are in force."
    if not figures.series:
        return f"There are no forecasts to report. {within}"
    recorded = counted(_total(figures.series, "recorded"), "forecast")
    usual, missing = _states(figures.series, ("scored", "pending", "superseded")), lost(figures.series)
    return sentences(
        f"{recorded} recorded: {usual or 'none scored'}.",
        f"Not scored: {missing}." if missing else f"Nothing is {listed(LOST, 'or')}.",
        within,
    )


def lost(series: Sequence[SeriesFigures]) -> str:
    """The forecasts that should have been scored by now, and were not."""
    return _states(series, LOST)


def _states(series: Sequence[SeriesFigures], states: Iterable[str]) -> str:
    return ", ".join(f"{n:,} {state}" for state in states if (n := _total(series, state)))


def _total(series: Sequence[SeriesFigures], state: str) -> int:
    return sum(each.counts.get(state, 0) for each in series)


def period(series: SeriesFigures) -> str:
    first, last = series.first_kickoff[:10], series.last_kickoff[:10]
    return first if first == last else f"{first} to {last}"


def basis(subject: Subject) -> str:
    """What the verdicts rest on."""
    lead = subject.lead
    if not subject.scored:
        return f"{counted(_total(subject.series, 'recorded'), 'forecast')} recorded, and none scored yet."
    scored = counted(lead.counts["scored"], f"scored {TRACKS[lead.track]} forecast")
    standing = "walked forward by the ledger" if lead.made_by == ("walk_forward",) else _STANDING[lead.track]
    return f"{scored}, {standing}; {period(lead)}. Brier score {fixed(lead.brier)}."


def summary(subject: Subject) -> str:
    """The basis and the warnings, short enough for a table."""
    leaks = sum(series.leaks for series in subject.series)
    scored = f"{subject.lead.counts['scored']:,} {TRACKS[subject.lead.track]}"
    return "; ".join(filter(None, (scored, lost(subject.series), counted(leaks, "leak") if leaks else "")))


def warnings(subject: Subject) -> Iterator[str]:
    """What a reader must know before trusting the verdicts."""
    for series in subject.series:
        track = TRACKS[series.track]
        if missing := lost([series]):
            yield sentences(f"Not scored in the {track} record: {missing}.", at_worst(series))
        yield from alternatives(series)
        if series.leaks:
            leaks = counted(series.leaks, f"{track} forecast")
            yield f"Leak: {leaks} used data from after kickoff or after being recorded."
        if series.impossible:
            yield f"{counted(series.impossible, f'{track} forecast')} gave no chance at all to what happened."
    if subject.gap and subject.gap.replay and subject.gap.replay.verdict == "better":
        yield "On the same matches the backtest beat the live forecasts, so it has probably seen something."


def record(series: SeriesFigures) -> str:
    """What became of a series' forecasts."""
    states = _states([series], (state for state in series.counts if state != "recorded"))
    return sentences(
        f"{_label(series)}, {period(series)}: {series.counts['recorded']:,} recorded, of which {states}.",
        _origin(series),
        f"Witnessed by an outside timestamp: {series.witnessed:,}." if series.track == "prospective" else "",
        f"{counted(series.moved, 'forecast')} followed a moved match." if series.moved else "",
    )


def _origin(series: SeriesFigures) -> str:
    if len(series.made_by) > 1:
        return "Part of it was imported, so the ledger cannot tell what that part saw."
    if series.parent and series.made_by:
        return f"Recalibrated from {series.parent}, using only results that were known before each match."
    return "".join(_ORIGINS.get(method, "") for method in series.made_by)


def calibration(series: SeriesFigures) -> str:
    """What the table of calibration leaves out."""
    return sentences(
        f"{_label(series)}: {series.binning}." if series.calibration else "",
        "Forecasts were rounded to 4 decimals for CORP, AUC and the slope." if series.rounded else "",
        _test(series),
        _drift(series),
        _confident(series),
    )


def _label(series: SeriesFigures) -> str:
    return TRACKS[series.track].capitalize()


def _test(series: SeriesFigures) -> str:
    if (p := series.judgement.p_value) is None:
        return ""
    return f"The one-look test of calibration gives p {'< 0.001' if p < 0.001 else '= ' + fixed(p, 3)}."


def _drift(series: SeriesFigures) -> str:
    if (drift := series.drift) is None:
        return ""
    if drift.alarm:
        return sentences(
            f"The drift alarm sounded on {drift.day}.",
            f"The likeliest fault then: {drift.fault}." if drift.fault else "",
        )
    return f"The drift alarm is silent: its evidence is {rough(drift.evidence)}, and it sounds at {drift.threshold:g}."


def _confident(series: SeriesFigures) -> str:
    if (sure := series.confident) is None:
        return ""
    return (
        f"It gave 70% or more to {counted(sure.n, 'outcome')}, on average {percent(sure.forecast)}, and "
        f"{percent(sure.observed)} happened (95% interval {span(sure.low, sure.high, percent)})."
    )


def courses(drawn: Sequence[Chart]) -> str:
    """How to read the plots over time."""
    return sentences(*(_COURSES.get(chart.kind, "") for chart in drawn))


def benchmark(method: Method) -> str:
    whose = method.benchmark or "the first usable of Pinnacle, Betfair Exchange and the market average"
    how = "Shin’s" if method.devig == "shin" else f"the {method.devig}"
    return f"The last prices before kickoff, from {whose}, with the bookmaker’s margin removed by {how} method."


def prices(subject: Subject) -> list[str]:
    """For each track, whose prices stand for the market, and whose the paper bets took."""
    return list(filter(None, map(_prices, subject.scored)))


def _prices(series: SeriesFigures) -> str:
    market, value = series.vs_market, series.value
    return sentences(
        f"{_label(series)} closing prices: {served(market.bookmakers, market.sources)}." if market and market.n else "",
        f"Paper bets took prices from {served(value.bookmakers, value.sources)}." if value and value.bets else "",
    )


def trials(gap: Gap) -> str:
    """The two sides of a gap, and how hard the backtest was searched."""
    tried = f"{counted(gap.versions_tried, 'version')} in {counted(gap.runs_tried, 'run')}"
    return sentences(
        f"This compares {matches(gap.n_prospective)} live with {matches(gap.n_backtest)} in the backtest, "
        "leaving out of the backtest any that are in both.",
        f"The backtest’s matches were tried by {tried}.",
        "The best of several flatters itself, even if all are equally good." if gap.runs_tried > 1 else "",
        f"{counted(gap.leaks, 'backtest forecast')} leaked." if gap.leaks else "",
    )
