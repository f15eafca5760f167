import pytest

from ledger import LedgerError
from tests.fictional import HOME_WIN, LATER, execute, forecast, log, result, series, settle

SEPTEMBER = "2025-09-06T14:00:00Z"


@pytest.fixture
def filled(book):
    log(
        book, forecast(competition="North", p_btts=0.5), forecast(kickoff=SEPTEMBER, home="Cedar", competition="100%'s")
    )
    log(book, model="m@2")
    settle(book, result(), result((0, 0), SEPTEMBER, "Cedar"), at=LATER)
    return book


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({}, 4),
        ({"model": "m"}, 4),
        ({"model": ["m@2"]}, 1),
        ({"market": "BTTS"}, 1),
        ({"track": "backtest"}, 0),
        ({"competition": "north"}, 3),
        ({"since": "2025-09-06"}, 1),
        ({"until": "2025-09-05", "model": "m@1"}, 2),
    ],
)
def test_the_list_the_frame_and_the_report_agree(filled, filters, count):
    reported = sum(each.counts["scored"] for each in filled.report(**filters).figures.series)
    assert (len(list(filled.forecasts(**filters))), len(filled.scores(**filters)), reported) == (count,) * 3


@pytest.mark.parametrize(
    ("filters", "hint"),
    [
        ({"model": "n"}, "m@1, m@2"),
        ({"competition": "South"}, "North"),
        ({"since": "soon"}, "not a date"),
        ({"at": 99}, "1 to 6"),
    ],
)
def test_a_filter_that_names_nothing_says_what_there_is(filled, filters, hint):
    with pytest.raises(LedgerError, match=hint):
        filled.report(**filters)


def test_the_frame_has_names_and_real_types(filled):
    row = filled.scores(model="m@2").iloc[0]
    assert (row["outcome"], row["brier"], row["kickoff"].isoformat()) == ("home", HOME_WIN, "2025-08-16T14:00:00+00:00")


def test_at_gives_the_figures_as_they_stood(book):
    reports = []
    for write in (lambda: log(book), lambda: settle(book), lambda: settle(book, result((0, 3)), at=LATER)):
        reports.append((write().entry, book.report().to_dict()))
    assert [(entry, book.report(at=entry).to_dict()) for entry, _ in reports] == reports
    assert series(book, at=reports[0][0])["counts"]["pending"] == 1


def test_the_sql_that_is_shown_runs(filled, db):
    for filters in ({}, {"competition": "100%'s"}):
        answers = [execute(db, query) for query in filled.report(**filters).sql().split(";\n")[:-1]]
        assert None not in answers
        assert sum(map(bool, answers)) > 3
