import re
from dataclasses import replace

import matplotlib
import pytest

from ledger import LedgerError
from ledger.report import Report, charts, plots


@pytest.mark.parametrize(("form", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_figures_are_saved(small, tmp_path, form, start):
    saved = Report(small).save_figures(tmp_path / "new", form)
    kinds = ("reliability-over", "corp-over", "market", "trend")
    assert [path.name for path in saved] == [f"01-steady-1-ou2-5-{kind}.{form}" for kind in kinds]
    assert all(path.read_bytes().startswith(start) for path in saved)


def test_file_names_are_safe_and_distinct(small, tmp_path):
    names = ("../up", "..\\UP", "日本", "中国", "x" * 200)
    series = tuple(replace(small.series[0], model=name, slices={}, vs_market=None) for name in names)
    saved = Report(replace(small, series=series, gaps=())).save_figures(tmp_path, "svg")
    assert sorted(saved) == sorted(tmp_path.iterdir())
    assert len(saved) == 2 * len(names)
    assert all(re.fullmatch(r"[a-z0-9-]{1,100}\.svg", path.name) for path in saved)


def test_other_formats_are_refused(small, tmp_path):
    with pytest.raises(LedgerError, match="png or svg"):
        Report(small).save_figures(tmp_path, "gif")


def test_a_drawing_is_marked_and_ignores_the_callers_style(subject):
    chart = charts.charts(replace(subject, gap=replace(subject.gap, private=True)))[0]
    drawn = plots.draw(chart, "svg", simulated=True)
    assert b"simulated, private" in drawn
    assert b"steady" not in drawn
    with matplotlib.rc_context({"figure.facecolor": "black", "savefig.bbox": "tight"}):
        assert plots.draw(chart, "svg", simulated=True) == drawn
        assert matplotlib.rcParams["figure.facecolor"] == "black"


def test_the_tracks_of_a_gap_are_drawn_on_shared_bins(subject):
    home = subject.gap.calibration["home"]
    shared = replace(home, prospective=home.prospective[:2], backtest=home.backtest[:3])
    found = charts.bins(replace(subject, gap=replace(subject.gap, calibration={"home": shared})), "home")
    assert found == {"prospective": shared.prospective, "backtest": shared.backtest}
