import json

import pandas as pd
import pytest

ROWS = [
    {"date": "2025-08-16", "home": "Ash", "away": "Birch", "p_btts": 0.3},
    {"date": "2025-08-17", "home": "Cedar", "away": "Elm", "p_btts": 0.6},
]
READ = [("Ash v Birch, 2025-08-16", "btts", 0.3, 0.7, 0), ("Cedar v Elm, 2025-08-17", "btts", 0.6, 0.4, 0)]


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split"])
def test_the_shapes_that_pandas_writes(read, orient):
    assert read.rows(pd.DataFrame(ROWS).to_json(orient=orient)) == READ


def test_json_lines_a_wrapper_and_a_generator(read):
    assert read.rows("\n\n".join(map(json.dumps, ROWS))) == READ
    assert read.rows(row for row in ROWS) == READ
    wrapped = json.dumps({"model": "elo@3", "forecasts": ROWS})
    assert read.forecasts(wrapped, model=None).models == [("elo", "3")]


def test_nested_objects_are_flattened(read):
    row = {
        "fixture": {"kickoff": 1755352800000, "home": {"name": "Ash"}, "away": {"name": "Birch"}},
        "probabilities": {"home": 0.5, "draw": 0.3, "away": 0.2},
        "odds": {"home": 1.9},
    }
    assert read.rows(json.dumps(row)) == [("Ash v Birch, 2025-08-16T14:00:00Z", "1x2", 0.5, 0.3, 0.2)]
    assert read.forecasts([row]).reading.ignored == ("odds.home",)


def test_a_problem_is_at_the_line_where_its_object_opens(read):
    rows = [ROWS[0] | {"home": "A{[sh"}, ROWS[1] | {"p_btts": "high"}]
    assert list(read.problems(json.dumps(rows, indent=1))) == [8]
    assert list(read.problems("\n\n".join(map(json.dumps, rows)))) == [3]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{"a": 1}\n{"a": }', 2, "not valid JSON"),
        ('// picks\n[{"a": 1}]', 1, "not valid JSON"),
        ('{"p_btts": 0.1, "p_btts": 0.2}', 0, "twice"),
        ('{"columns": ["p_btts", "p_btts"], "data": [[0.1, 0.2]]}', 0, "twice"),
        ("[" * 100_000, 0, "32 levels"),
        ("[[1, 2]]", 1, "no named cells"),
        ("[]", 0, "no rows"),
        ('{"home": "\\ud800"}', 0, "cannot be read"),
    ],
    ids=range(8),
)
def test_faulty_json(read, text, line, cause):
    assert cause in read.problems(text)[line]
