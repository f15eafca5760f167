"""The files of a site, other than its record."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ledger import times
from ledger.evaluation import forecasts
from ledger.evaluation.figures import About
from ledger.evaluation.forecasts import Forecast
from ledger.evaluation.inquiry import Inquiry
from ledger.proof.verification import NEVER_PROVED
from ledger.report import Report, pages
from ledger.report.tables import Table
from ledger.settlement.verdicts import Finding
from ledger.store import schema
from ledger.store.database import Session
from ledger.store.expressions import in_byte_order
from ledger.text import write_csv
from ledger.witnesses import Stamp

_NAV = (
    ("Report", "index.html"),
    ("Forecasts", "forecasts/index.html"),
    ("Results", "results/index.html"),
    ("How to check", "check.html"),
)
_FORECAST_HEAD = ("Kickoff (UTC)", "Match", "Result", "Series", "Forecast", "Recorded", "State", "Entry")
_RESULT_HEAD = ("Kickoff (UTC)", "Competition", "Match", "Finding", "Score")

_x = schema.fixtures.c
_RESULT_COLUMNS = ("kickoff", "competition", "home", "away", "verdict", "home_goals", "away_goals", "season")
_RESULTS = (
    sa.select(*_x[*_RESULT_COLUMNS], _x.ht_home_goals, _x.ht_away_goals, _x.winner)
    .where(_x.verdict != Finding.OPEN.value)
    .order_by(_x.kickoff, *in_byte_order(_x.home, _x.away, _x.competition))
)


class Pages:
    """Writes into a folder, and keeps the names in `written`."""

    def __init__(self, folder: Path, ledger: About) -> None:
        self.folder, self.ledger = folder, ledger
        self.written: list[str] = []

    def _path(self, name: str) -> Path:
        self.written.append(name)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def write(self, name: str, content: str | bytes) -> None:
        self._path(name).write_bytes(content.encode() if isinstance(content, str) else content)

    def _page(self, name: str, template: str, **values: Any) -> None:
        nav = [(label, "../" * name.count("/") + href) for label, href in _NAV]
        self.write(name, pages.render(f"site/{template}", ledger=self.ledger, nav=nav, **values))

    def _csv(self, name: str, rows: Iterable[Sequence[object]]) -> None:
        with self._path(name).open("w", encoding="utf-8", newline="") as file:
            write_csv(file, rows)

    def _by_month(self, topic: str, lead: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        """A page for each month, and their index. The rows come in order, and start with their kickoff."""
        links = [("All, as CSV", f"../{topic}.csv")]
        for month, these in groupby(rows, lambda row: row[0][:7]):
            table = Table(f"{topic.capitalize()} by kickoff.", head, list(these), len(head) - 1)
            title = f"{topic.capitalize()}, {month}"
            self._page(f"{topic}/{month}.html", "table.html", title=title, lead="", links=[], table=table)
            links.insert(1, (f"{month} ({len(table.rows):,})", f"{month}.html"))
        self._page(f"{topic}/index.html", "table.html", title=topic.capitalize(), lead=lead, links=links, table=None)

    def report(self, report: Report, notice: str, *, plots: bool) -> None:
        self.write("report.json", report.to_json())
        self.write("index.html", pages.html(report.figures, plots=plots, nav=_NAV, notice=notice))

    def forecasts(self, inquiry: Inquiry, withholding: str) -> None:
        self._csv("forecasts.csv", forecasts.csv_rows(forecasts.listed(inquiry)))
        lead = f"Every public forecast, whatever became of it. {withholding}"
        self._by_month("forecasts", lead, _FORECAST_HEAD, map(_forecast_cells, forecasts.listed(inquiry)))

    def results(self, session: Session) -> None:
        def rows() -> Iterator[Sequence[Any]]:
            return ((times.iso(row[0]), *row[1:]) for block in session.blocks(_RESULTS) for row in block)

        self._csv("results.csv", chain([_RESULTS.selected_columns.keys()], rows()))
        lead = "Every decided match, with its score after 90 minutes where that is verified."
        self._by_month("results", lead, _RESULT_HEAD, map(_result_cells, rows()))

    def check(self, site: object, stamps: Sequence[Stamp]) -> None:
        for stamp in stamps:
            self.write(f"stamps/{stamp.entry}.tsr", stamp.token)
            self.write(f"stamps/{stamp.entry}.txt", stamp.checkpoint.message)
        rows = [
            (
                str(each.entry),
                each.authority,
                "yes" if each.trusted else "no",
                times.iso(each.time),
                str(each.checkpoint.entries),
            )
            for each in stamps
        ]
        table = Table("The stamps.", ("Entry", "Authority", "Counted", "Given by", "Covers entries to"), rows, 4)
        self._page("check.html", "check.html", site=site, stamps=table, never=NEVER_PROVED)


def _forecast_cells(each: Forecast) -> Sequence[str]:
    return (
        f"{each.kickoff:%Y-%m-%d %H:%M}",
        f"{each.home} v {each.away}",
        each.result or "",
        f"{each.model}@{each.version} {each.market} {each.track}",
        each.in_brief(),
        f"{each.recorded_at:%Y-%m-%d %H:%M}",
        each.state,
        str(each.entry),
    )


def _result_cells(row: Sequence[Any]) -> Sequence[str]:
    kickoff, competition, home, away, verdict, home_goals, away_goals, *_ = row
    score = "" if home_goals is None else f"{home_goals}-{away_goals}"
    return kickoff[:16].replace("T", " "), competition, f"{home} v {away}", verdict, score
