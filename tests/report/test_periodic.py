import json
from pathlib import Path

import pytest

from ledger import LedgerError
from tests.fictional import AWAY_WIN, HOME_WIN, forecast, log, result, settle

OCTOBER = {"kickoff": "2025-10-04T14:00:00Z", "home": "Elm"}


def fill(book):
    log(book, forecast(), forecast(**OCTOBER), forecast(kickoff="2025-10-05T14:00:00Z", home="Yew"))
    settle(book, result((0, 1)), result(**OCTOBER), at="2025-10-06T09:00:00Z")
    return book


@pytest.mark.parametrize(
    ("period", "name", "brier"),
    [("month", "2025-10", HOME_WIN), ("2025-08", "2025-08", AWAY_WIN), ("season", "season-2025", 0.68)],
)
def test_the_whole_record_comes_first(book, period, name, brier):
    report = fill(book).report(period=period)
    assert (report.figures.period.name, report.figures.period.series[0].brier) == (name, pytest.approx(brier))
    text = report.to_markdown()
    assert text.index("Brier score 0.6800") < text.index("One period has few matches") < text.index("## Evidence")


def test_last_month_goes_by_the_calendar(new_book):
    assert fill(new_book()).report(period="last-month").figures.period.name == "2025-09"


def test_reports_are_kept_indexed_and_reproduced(new_book, run):
    book = fill(new_book("ledger.db"))
    run("--now", "2025-11-01T00:00:00Z", "report", "--period", "month")
    page = Path("reports/2025-10-at-5.html").read_bytes()
    assert book.checkpoint().head.encode() in page
    settle(book, result((3, 3), **OCTOBER), at="2025-11-02T00:00:00Z")
    run("report", "--period", "month", "--model", "m")
    run("report", "--period", "2025-10", "--at", 5, "--out", "again.html")
    assert Path("again.html").read_bytes() == page
    listed = json.loads(Path("reports/index.json").read_text())
    assert [(each["entries"], each["options"]) for each in listed.values()] == [(6, "model m"), (5, "")]
    assert all(name in Path("reports/index.html").read_text(encoding="utf-8") for name in listed)


def test_refusals(new_book, tmp_path):
    book = new_book()
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(LedgerError, match="not of this ledger"):
        book.report(period="month").archive(tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"
    with pytest.raises(LedgerError, match="such as 2025-08"):
        book.report(period="2025-13")
    with pytest.raises(LedgerError, match="Leave out --since"):
        book.report(period="month", since="2025-01-01")


def test_a_period_that_is_not_over_says_so(new_book):
    book, warning = fill(new_book()), "The record stops on 2025-10-06, before this period’s end."
    assert [warning in book.report(period=each).to_markdown() for each in ("2025-08", "2025-10")] == [False, True]
