import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from ledger import LedgerError
from ledger.readers import document
from tests.fictional import forecast, grid

GRIDS = [grid(), grid(0.7, 2.2, 9), None, grid()]


def rows(convert=lambda cells: cells.tolist(), given=GRIDS, **more):
    return [
        forecast((), home=f"Home {n}", grid=None if cells is None else convert(cells), **more)
        for n, cells in enumerate(given)
    ]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


FORMS = {
    "arrays": lambda: rows(np.array),
    "objects": lambda: rows(lambda cells: SimpleNamespace(grid=cells)),
    "percentages": lambda: rows(lambda cells: 100 * cells),
    "frame": lambda: pd.DataFrame(rows(np.array)),
    "frame of lists": lambda: pd.DataFrame(rows()).iloc[:, ::-1],
    "frame with NA": lambda: pd.DataFrame([row if row["grid"] else row | {"grid": pd.NA} for row in rows()]),
    "csv": lambda: pd.DataFrame(rows()).to_csv(),
    "json": lambda: json.dumps(rows()),
    "json lines": lambda: lines(rows()),
    "parquet": lambda: pd.DataFrame(rows()).to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same(read, form):
    assert read.forecasts(FORMS[form]()).grids == read.forecasts(rows()).grids
    found = read.rows(FORMS[form]())
    assert found == read.rows(rows())
    assert [row[1] for row in found] == ["score", "1x2", "btts", "ou2.5"] * 3
    assert found[1][2] == pytest.approx(np.tril(grid(), -1).sum(), abs=1e-7)


def test_long_json_lines_are_read_in_pieces(read, monkeypatch):
    records = [*rows(), forecast(home="Elm"), *rows(competition="North")]
    whole = read.rows(lines(records))
    monkeypatch.setattr(document, "_PIECE", 100)
    assert read.rows(lines(records) + "\n" * 300) == whole
    assert list(read.problems(lines([*records, forecast((1, 1, 1), home="Yew")]))) == [10]
    assert list(read.problems(lines(records) + "{oops\n")) == [10]


def test_one_faulty_array_does_not_condemn_the_others(read):
    assert list(read.problems(rows(np.array, given=[grid(), [0.5, 0.5]]))) == [2]


def test_a_whole_line_is_conditional_on_no_push(read):
    cells = grid()
    (_, (_, name, home, *_)) = read.rows(rows(given=[cells]), markets="dnb")
    assert (name, home) == ("ah0", pytest.approx(np.tril(cells, -1).sum() / (1 - cells.trace()), abs=1e-7))


def test_a_rows_own_columns_outrank_its_grid(read):
    assert [row[2] for row in read.rows(rows(given=[grid()], p_btts=0.25)) if row[1] == "btts"] == [0.25]


def test_a_small_grid_yields_only_what_it_can_settle(read):
    small = rows(given=[np.full((3, 3), 1 / 9)])
    assert [row[1] for row in read.rows(small)] == ["score", "btts"]
    assert "too small to yield ou2.5" in read.problems(small, markets=["ou2.5"])[1]
    with pytest.raises(LedgerError, match="cannot yield ht_1x2"):
        read.rows(small, markets="1x2,ht_1x2")


@pytest.mark.parametrize(
    ("cells", "hint"),
    [
        ([[0.5, 0.2], [0.3]], "not a table"),
        ([0.5, 0.5], "not a table"),
        ("high", "not a table"),
        ([[0.5, 0.2], [0.1, 0.1]], "sums to 90.0%"),
        ([[0.9, 0.2], [-0.1, 0]], "from 0 to 1"),
        ([[0.9, 0.1], [None, 0]], "from 0 to 1"),
        ([[0.5, 0.5]], "1 by 2"),
        (np.full((33, 32), 1 / 1056).tolist(), "1,024 cells"),
    ],
)
def test_refusals(read, cells, hint):
    (only,) = read.problems([*rows(), forecast((), grid=cells)]).items()
    assert only[0] == 5
    assert hint in only[1]
