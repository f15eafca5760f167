import numpy as np
import pytest

from tests.fictional import LATER, SATURDAY, forecast, grid, log, result, series, settle


def test_a_grid_is_scored_whole_and_its_edge_takes_the_rest(book):
    cells = grid(size=5)
    with book.batch(model="m", no_inputs=True, markets=["score"]) as batch:
        batch.add("Ash", "Birch", SATURDAY, cells)
    assert log(book, forecast((), grid=cells), markets="score").unchanged == 1
    settle(book, result((7, 1)))
    found = series(book)
    assert found["brier"] == pytest.approx(np.square(cells).sum() - 2 * cells[4, 1] + 1)
    assert found["log_loss"] == pytest.approx(-np.log(cells[4, 1]))
    assert (found["rps"], found["skill"], found["calibration"]) == (None, None, {})
    assert book.scores()["outcome"].tolist() == ["7-1"]
    (listed,) = book.forecasts()
    assert np.array(listed.grid) == pytest.approx(cells, abs=1e-9)


def test_grids_are_compared_with_the_fixtures_sides_on_their_common_shape(book):
    small, large = grid(2, 1, 6), grid(1, 1.5)
    log(book, forecast((), grid=small), model="a")
    log(book, forecast((), home="Birch", away="Ash", neutral=True, grid=large.T), model="b")
    settle(book, result((6, 0)))
    found = book.compare("a", "b", market="score", metric="log_loss")
    assert found.difference == pytest.approx(np.log(large[5:, 0].sum() / small[5, 0]), abs=1e-5)


def test_the_audit_and_the_gap_cover_grids(book):
    cells = grid(size=6)
    log(book, forecast((), grid=cells), forecast((), home="Elm", grid=cells), markets="score")
    book.backtest([forecast((), home="Yew", grid=cells)], model="m", markets="score")
    settle(book, result(), result((1, 1), home="Yew"), at=LATER)
    figures = book.report().figures
    live = figures.series[0]
    assert live.audit.worst_case.brier == pytest.approx((live.brier + np.square(cells).sum() - 2 * cells.min() + 1) / 2)
    assert figures.gaps[0].gap == pytest.approx(2 * (cells[1, 1] - cells[2, 0]))
    assert "exact score" in book.report().to_html()


def test_a_list_with_grids_reads_back(run, tmp_path):
    (tmp_path / "in.csv").write_text(f'kickoff,home,away,grid\n{SATURDAY},Ash,Birch,"{grid().tolist()}"\n')
    run("init")
    run("backtest", "in.csv", "--model", "m", "--markets", "1x2,btts,ou2.5,ah-1")
    (tmp_path / "out.csv").write_text(run("list", "--format", "csv").stdout)
    assert "0 backtest forecasts of m@1, 5 unchanged" in run("backtest", "out.csv").stdout
