"""Draws charts. No user's text enters a drawing, so none can be read as mathematics or lack a glyph."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import style

from ledger.report import charts
from ledger.report.canvas import INK, Canvas, Panel, Range, Ticks, padded, ticks
from ledger.report.charts import Chart
from ledger.report.phrases import METRICS, TRACKS
from ledger.stats import Bin

# Okabe and Ito's colours, each with its own marker and dash so that they also differ in grey.
_LOOKS: dict[str, dict[str, Any]] = {
    "prospective": {"color": "#0072B2", "marker": "o", "linestyle": "-", "zorder": 4},
    "claimed": {"color": "#009E73", "marker": "^", "linestyle": ":", "zorder": 3},
    "backtest": {"color": "#D55E00", "marker": "s", "linestyle": "--", "markerfacecolor": "white", "zorder": 2},
}
_SETTINGS = {
    "svg.fonttype": "none",
    "svg.hashsalt": "ledger",
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "text.parse_math": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
}
_SAVING: dict[str, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(("Date", "Creator", "Format", "Type"))},
    "png": {"metadata": {"Software": None}, "dpi": 288},
}
_UNIT = (0.0, 1.0)
_PERCENTS = {at: f"{at:.0%}" for at in (0, 0.25, 0.5, 0.75, 1)}
_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 18, 44, 38
_MOST_POINTS = 200


def draw(chart: Chart, format: str, *, simulated: bool) -> bytes:
    """The same chart gives the same bytes, whatever style its caller has set."""
    with style.context(["default", _SETTINGS]):
        canvas, drawn = Canvas(chart.size), io.BytesIO()
        {"reliability": _reliability, "corp": _corp, "market": _market, "trend": _trend}[chart.kind](canvas, chart)
        marks = ["simulated"] * simulated + ["private"] * chart.subject.private
        if marks:
            canvas.sheet.text(
                canvas.width - 4, canvas.height - 14, ", ".join(marks), ha="right", size=7, style="italic"
            )
        canvas.figure.savefig(drawn, format=format, **_SAVING[format])
    return drawn.getvalue()


def _heading(canvas: Canvas, title: str, tracks: Iterable[str]) -> None:
    canvas.sheet.text(_LEFT, canvas.height - 14, title, weight="bold")
    x, y = _LEFT, canvas.height - 29
    for track in tracks:
        canvas.sheet.line([x, x + 12, x + 24], [y] * 3, markevery=[1], **_LOOKS[track])
        canvas.sheet.text(x + 29, y - 4, TRACKS[track])
        x += 42 + 6 * len(TRACKS[track])


def _panel(canvas: Canvas, x: Range, y: Range, bottom: float = _BOTTOM) -> Panel:
    return Panel(canvas, (_LEFT, canvas.width - _RIGHT), (bottom, canvas.height - _TOP), x, y)


def _diagonal(canvas: Canvas, bottom: float = _BOTTOM) -> Panel:
    panel = _panel(canvas, _UNIT, _UNIT, bottom)
    panel.line(_UNIT, _UNIT, color=INK, linewidth=0.7, zorder=1)
    panel.label(y="Happened")
    return panel


def _reliability(canvas: Canvas, chart: Chart) -> None:
    tracks = charts.bins(chart.subject, chart.outcome)
    _heading(canvas, f"Reliability: {chart.outcome}", tracks)
    panel = _diagonal(canvas, _BOTTOM + 50)
    panel.grid(dict.fromkeys(_PERCENTS, ""), _PERCENTS)
    for track, bins in tracks.items():
        x, look = [each.forecast for each in bins], _LOOKS[track]
        intervals = [(each.low, each.high) for each in bins]
        panel.strokes(np.transpose([x, x]), intervals, color=look["color"], linewidth=0.9, alpha=0.55, zorder=1)
        panel.line(x, [each.observed for each in bins], **look)
    _histogram(canvas, tracks)


def _histogram(canvas: Canvas, tracks: dict[str, tuple[Bin, ...]]) -> None:
    most = max(each.n for bins in tracks.values() for each in bins)
    panel = Panel(canvas, (_LEFT, canvas.width - _RIGHT), (_BOTTOM, _BOTTOM + 34), _UNIT, (0, most))
    panel.grid(_PERCENTS, {0: "0", most: f"{most:,}"})
    panel.label("Forecast", "Count")
    for place, (track, bins) in enumerate(tracks.items()):
        shares = 0.08 + 0.84 * np.array([place, place, place + 1, place + 1]) / len(tracks)
        x = np.concatenate([each.lower + (each.upper - each.lower) * shares for each in bins])
        heights, look = np.concatenate([(0, each.n, each.n, 0) for each in bins]), _LOOKS[track]
        fill = look.get("markerfacecolor", look["color"])
        panel.band(x, 0 * x, heights, facecolor=fill, edgecolor=look["color"], linewidth=0.7)


def _corp(canvas: Canvas, chart: Chart) -> None:
    tracks = charts.curves(chart.subject, chart.outcome)
    _heading(canvas, f"CORP: {chart.outcome}", tracks)
    panel = _diagonal(canvas)
    panel.grid(_PERCENTS, _PERCENTS)
    panel.label("Forecast")
    for track, corp in tracks.items():
        _course(panel, track, corp.curve, corp.band)


def _course(panel: Panel, track: str, line: Sequence[Any], band: Sequence[Any]) -> None:
    """A line with a marker at its end, over a band that is edged in the same dash."""
    look = _LOOKS[track]
    tint = {"facecolor": (look["color"], 0.11), "edgecolor": (look["color"], 0.5), "linestyle": look["linestyle"]}
    panel.band(*band, linewidth=0.5, **tint)
    panel.line(*line, markevery=[-1], **look)


def _market(canvas: Canvas, chart: Chart) -> None:
    courses = {
        series.track: _thinned([(p.n, p.total, p.low, p.high) for p in series.vs_market.timeline])
        for series in chart.subject.scored
        if series.vs_market and series.vs_market.timeline
    }
    _heading(canvas, "Against the market: below 0 is ahead", courses)
    every = np.hstack(list(courses.values()))
    panel = _panel(canvas, (0, every[0].max()), padded(np.append(every[1:], 0)))
    panel.grid(ticks(panel.x, whole=True), ticks(panel.y))
    panel.label("Matches", f"Summed {METRICS[chart.subject.lead.metric]} difference")
    panel.line(panel.x, (0, 0), color=INK, linewidth=0.7)
    for track, (n, total, low, high) in courses.items():
        _course(panel, track, (n, total), (n, low, high))


def _thinned(rows: Sequence[Sequence[float]]) -> Any:
    """The columns of evenly spaced rows, with the first and the last."""
    kept = np.unique(np.linspace(0, len(rows) - 1, _MOST_POINTS).round().astype(int))
    return np.array(rows)[kept].T


def _trend(canvas: Canvas, chart: Chart) -> None:
    metric = chart.subject.lead.metric
    tracks = {
        series.track: {int(np.datetime64(each.name, "M").astype(int)): getattr(each, metric) for each in months}
        for series in chart.subject.scored
        if (months := series.slices.get("month"))
    }
    _heading(canvas, "By month: lower is better", tracks)
    numbers = [month for scores in tracks.values() for month in scores]
    months_shown = range(min(numbers), max(numbers) + 1)
    panel = _panel(canvas, padded(numbers), padded([score for scores in tracks.values() for score in scores.values()]))
    panel.grid(_month_ticks(months_shown), ticks(panel.y))
    panel.label("Month", f"Mean {METRICS[metric]}")
    for track, scores in tracks.items():
        panel.line(months_shown, [scores.get(month, np.nan) for month in months_shown], **_LOOKS[track])


def _month_ticks(months: range) -> Ticks:
    return {month: str(np.datetime64(month, "M")) for month in months[:: -(-len(months) // 5)]}
