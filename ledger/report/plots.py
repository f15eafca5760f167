"""Reliability diagrams, with the tracks of one model version and market together."""

import base64
import io
from collections.abc import Sequence

from matplotlib import rc_context
from matplotlib.figure import Figure

from ledger.evaluation.figures import SeriesFigures

_STYLES = {"prospective": ("#0072B2", "o-"), "claimed": ("#009E73", "^:"), "backtest": ("#D55E00", "s--")}


def reliability(group: Sequence[SeriesFigures], outcome: str) -> str:
    """The diagram as an SVG data URI."""
    figure = Figure(figsize=(3.4, 3.4))
    figure.subplots_adjust(0.17, 0.14, 0.96, 0.91)
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1), xlabel="Forecast", ylabel="Happened", title=outcome)
    axes.plot([0, 1], [0, 1], color="0.6", linewidth=1)
    for series in group:
        bins, (colour, shape) = series.calibration[outcome].bins, _STYLES[series.track]
        spread = [[b.observed - b.low for b in bins], [b.high - b.observed for b in bins]]
        x, y = [b.forecast for b in bins], [b.observed for b in bins]
        axes.errorbar(x, y, spread, fmt=shape, color=colour, markersize=4, elinewidth=0.7, label=series.track)
    axes.legend(loc="upper left", frameon=False)
    svg = io.BytesIO()
    with rc_context({"svg.hashsalt": "ledger", "svg.fonttype": "none"}):
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
