from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.times import HOUR, to_day, to_instant

LONDON = "Europe/London"


def rows(*kickoffs, header="kickoff"):
    lines = (f"{kickoff};Home {n};Away {n};0.5\n" for n, kickoff in enumerate(kickoffs))
    return f"{header};home;away;p_btts\n" + "".join(lines)


def whens(read, text, **options):
    return [listing.when for listing in read.forecasts(text, **options).listings]


@pytest.mark.parametrize(
    "written",
    [
        *("2025-08-16T14:00:00Z", "2025-08-16 16:00:00+02:00", "2025-08-16T14:00:00.250Z", "20250816T140000Z"),
        *("2025-08-16 15:00", "2025/8/16 15:00", "16/08/25 15:00", "8/16/2025 3:00 PM", "16.08.2025 15.00"),
        *("Sat 16th Aug 2025, 3pm", "August 16, 2025 at 15:00", "16-Aug-25 14:00 UTC", "16 Aug 2025 9:00 -0500"),
        *("1755352800", "1755352800000", "45885.625", "45885,625"),
    ],
)
def test_one_instant_however_written(read, written):
    assert whens(read, rows(written), tz=LONDON) == ["2025-08-16T14:00:00Z"]


@pytest.mark.parametrize("written", ["2025-08-16", "20250816", "45885", "16 Aug 2025", "2025-08-16 00:00:00"])
def test_a_bare_date_is_a_day_in_the_zone(read, written):
    (listing,) = read.forecasts(rows(written), ledger_tz=LONDON).listings
    start = to_instant("2025-08-15T23:00:00Z")
    assert listing[3:6] == (start, start + 24 * HOUR, to_day("2025-08-16"))


def test_a_time_takes_its_day_from_the_ledgers_zone(read):
    (listing,) = read.forecasts(rows("2025-08-16 21:00"), tz="America/Lima", ledger_tz=LONDON).listings
    assert (listing.when, listing.day) == ("2025-08-17T02:00:00Z", to_day("2025-08-17"))


def test_a_date_with_a_time_column(read):
    text = rows(*(f"2025-08-16;{t}" for t in ("15:00", "3 pm", "1500", "0.625", "TBC", "00:00")), header="Date;KO")
    assert whens(read, text, tz=LONDON) == [*["2025-08-16T14:00:00Z"] * 4, "2025-08-16", "2025-08-15T23:00:00Z"]
    assert "both mean" in read.problems(rows("2025-08-16;2025-08-16T14:00Z", header="date;kickoff"))[0]


def test_a_header_may_name_utc(read):
    assert whens(read, rows("2025-08-16 14:00", header="Kickoff (UTC)"), tz=LONDON) == ["2025-08-16T14:00:00Z"]


def test_one_date_order_for_the_file(read):
    assert whens(read, rows("03/10/2021", "13/10/2021")) == ["2021-10-03", "2021-10-13"]
    assert whens(read, rows("03/10/2021", "10/13/2021")) == ["2021-03-10", "2021-10-13"]
    assert whens(read, rows("03/10/2021"), dayfirst=False) == ["2021-03-10"]
    assert whens(read, rows("03/03/2021")) == ["2021-03-03"]
    assert "--dayfirst" in read.problems(rows("03/10/2021"))[0]
    assert "line 3 has the month first" in read.problems(rows("13/10/2021", "10/13/2021"))[0]
    assert "month first" in read.problems(rows("13/10/2021"), dayfirst=False)[2]


@pytest.mark.parametrize(
    ("written", "zone", "cause"),
    [
        ("2025-08-16 15:00", None, "--tz"),
        ("2025-10-26 01:30", LONDON, "01:30 happens twice"),
        ("2025-03-30 01:30", LONDON, "01:30 never happens"),
        ("2025-08-16 15:00 IST", LONDON, "not a date"),
        ("2025-02-30", None, "not a date"),
        ("1.75535E+12", None, "not a date"),
        ("16 Aug", None, "not a date"),
        ("9999-12-31", None, "not a date"),
        ("", None, "empty"),
    ],
)
def test_an_unclear_time_is_refused(read, written, zone, cause):
    assert cause in read.problems(rows(written), tz=zone)[2]


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.integers(10**8 // 60 + 1, 3 * 10**9 // 60),
    st.sampled_from(["%d/%m/%y %H:%M%z", "%a, %d %b %Y %H:%M:%S GMT", "%B %d, %Y %I:%M %p %z", "%Y%m%dT%H%MZ"]),
)
def test_a_formatted_time_reads_back(read, minute, form):
    text = rows(datetime.fromtimestamp(minute * 60, UTC).strftime(form))
    assert read.forecasts(text, dayfirst=True).listings[0].kickoff == minute * 60
