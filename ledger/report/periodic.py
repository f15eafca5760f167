"""What a periodic report says of its period."""

from dataclasses import asdict
from datetime import date

from ledger.evaluation.choices import Choices
from ledger.evaluation.figures import Figures, Period, SeriesFigures
from ledger.report.notes import lost
from ledger.report.phrases import MISSING, estimate, fixed, series_name, signed
from ledger.report.tables import CALL_HEAD, Table, call_cells

_MISSES = 10


def title(period: Period) -> str:
    if period.name.startswith("season"):
        return f"The season from {period.since} to {period.until}"
    return f"{date.fromisoformat(period.since):%B %Y}"


def scores(figures: Figures, period: Period) -> Table:
    whole = {series_name(series): series for series in figures.series}
    rows = [
        (
            *(series_name(series), lost([series]) or MISSING, f"{series.counts['scored']:,}", fixed(series.brier)),
            *(f"{record.counts['scored']:,}", fixed(record.brier), _against_the_market(series)),
        )
        for series in period.series
        for record in [whole[series_name(series)]]
    ]
    head = (
        "Series",
        "Not scored",
        "Matches",
        "Brier",
        "Matches in all",
        "Brier in all",
        "Score minus the market’s (95%)",
    )
    return Table("The period beside the whole record: lower is better. Intervals hold for one look.", head, rows, 2)


def _against_the_market(series: SeriesFigures) -> str:
    found = series.vs_market
    return estimate(found.difference, found.low, found.high, signed) if found else MISSING


def misses(period: Period) -> Table:
    rows = [(series_name(each), *call_cells(each.worst[0])) for each in period.series if each.worst]
    return Table("Each series’ worst miss.", ("Series", *CALL_HEAD), rows[:_MISSES], 5)


def options(figures: Figures) -> str:
    """The filters and choices that are not the defaults, in words."""
    method, usual = asdict(figures.method), vars(Choices())
    given = method.pop("filters") | {name: value for name, value in method.items() if value != usual[name]}
    return "; ".join(f"{name} {value}" for name, value in given.items())


def again(figures: Figures, period: Period) -> str:
    asked = "season" if period.name.startswith("season") else period.name
    others = f", with the same options ({options(figures)})" if options(figures) else ""
    return f"To make this report again: forecast-ledger report --period {asked} --at {figures.ledger.entries}{others}."
