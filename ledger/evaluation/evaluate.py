"""A report's figures, put together."""

from ledger import stats, times
from ledger.evaluation.figures import About, Calibration, Figures, SeriesFigures
from ledger.evaluation.inquiry import Inquiry
from ledger.evaluation.levels import levels
from ledger.evaluation.selection import Series
from ledger.evaluation.tallies import Tally, tallies
from ledger.markets import ONE
from ledger.records import State
from ledger.store import chain


def evaluate(inquiry: Inquiry, bins: int | None) -> Figures:
    charter, head = chain.charter(inquiry.context.session), chain.head(inquiry.context.session)
    about = About(charter.id, head.number, head.hash, charter.simulated, times.iso(head.recorded_at))
    found = tallies(inquiry)
    return Figures(
        about, tuple(_series(inquiry, s, found[s.id], bins) for s in inquiry.selection.series if s.id in found)
    )


def _series(inquiry: Inquiry, series: Series, tally: Tally, bins: int | None) -> SeriesFigures:
    n = tally.states[State.SCORED]
    bins = bins or stats.default_bins(n)
    calibration = {}
    for position, outcome in enumerate(series.market.calibrated):
        table = stats.reliability(levels(inquiry, series, position, n, bins), stats.equal_width(bins))
        calibration[outcome] = Calibration(table.ece, table.mce, table.ece_floor, table.bins)
    brier, log_loss, rps = (tally.scores[name] / n / ONE if n else None for name in ("brier", "log_loss", "rps"))
    return SeriesFigures(
        *(series.model.name, series.model.version, series.market.name, series.market.definition),
        *(series.track.value, series.private, times.iso(min(tally.kickoffs)), times.iso(max(tally.kickoffs))),
        {"recorded": sum(tally.states.values())} | {str(state): count for state, count in tally.states.items()},
        tally.leaks,
        tally.impossible,
        brier,
        log_loss,
        rps,
        f"{bins} bins of equal width",
        calibration,
    )
