from datetime import date, datetime, timedelta, timezone

import pandas as pd
import pyarrow as pa
import pytest

READ = [
    ("Ash v Birch, 2025-08-16T14:00:00Z", "btts", 0.3, 0.7, 0),
    ("Cedar v Elm, 2025-08-17T16:30:00Z", "btts", 0.6, 0.4, 0),
]


@pytest.fixture
def frame():
    kickoffs = pd.to_datetime(["2025-08-16 15:00", "2025-08-17 17:30"]).tz_localize("Europe/London")
    return pd.DataFrame({"kickoff": kickoffs, "home": ["Ash", "Cedar"], "away": ["Birch", "Elm"], "p_btts": [0.3, 0.6]})


FORMS = {
    "plain": lambda frame: frame,
    "index": lambda frame: frame.set_index(["home", "away"]),
    "unnamed index of times": lambda frame: frame.set_index("kickoff").rename_axis(None),
    "categories": lambda frame: frame.astype({"home": "category", "kickoff": "category"}),
    "32 bits": lambda frame: frame.astype({"p_btts": "float32"}),
    "objects": lambda frame: frame.astype(object),
    "nullable": lambda frame: frame.convert_dtypes().assign(p_over25=pd.NA),
    "mixed types": lambda frame: frame.assign(p_btts=[0.3, "0,6"], notes=[[1], {"a": 2}]),
    "arrow": pa.Table.from_pandas,
    "parquet": lambda frame: frame.to_parquet(),
    "parquet with an index": lambda frame: frame.set_index("kickoff").to_parquet(),
    "records": lambda frame: frame.to_dict("records"),
    "tuples": lambda frame: frame.itertuples(),
}


@pytest.mark.parametrize("form", FORMS)
def test_typed_tables(read, frame, form):
    assert read.rows(FORMS[form](frame)) == READ


def test_midnights_without_a_zone_are_bare_dates(read, frame):
    batch = read.forecasts(frame.assign(kickoff=pd.to_datetime(["2025-08-16", "2025-08-17"])))
    assert [listing.when for listing in batch.listings] == ["2025-08-16", "2025-08-17"]


def test_python_times_keep_their_own_kinds(read, frame):
    mixed = [datetime(2025, 8, 16, 16, tzinfo=timezone(timedelta(hours=2))), date(2025, 8, 17)]
    batch = read.forecasts(frame.assign(kickoff=pd.Series(mixed, dtype=object)))
    assert [listing.when for listing in batch.listings] == ["2025-08-16T14:00:00Z", "2025-08-17"]


def test_rows_are_counted_from_one(read, frame):
    assert list(read.problems(frame.assign(home=["Ash", None]))) == [2]


def test_a_time_beyond_any_calendar(read, frame):
    table = pa.Table.from_pandas(frame).set_column(0, "kickoff", pa.array([0, 10**12], pa.timestamp("s")))
    assert "not a date" in read.problems(table, tz="UTC")[2]


def test_an_empty_frame_and_a_series(read, frame):
    assert "no forecasts" in read.problems(frame[:0])[0]
    assert "DataFrame" in read.problems(frame.iloc[0])[0]


def test_goals_that_pandas_made_floats(read, frame):
    found = read.results(frame.assign(home_goals=[2, None], away_goals=[0, None]))
    assert [result.score for result in found.results] == [(2, 0), None]
