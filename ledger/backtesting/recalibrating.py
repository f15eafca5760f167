"""A version recalibrated: week by week as a backtest, or on all that is known for forecasts still to come."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from ledger import stats
from ledger.backtesting import timing
from ledger.backtesting.parents import Parent, parent
from ledger.columns import MISSING, Floats, Ints
from ledger.errors import LedgerError
from ledger.evaluation.choices import Choices
from ledger.evaluation.selection import Filters, select
from ledger.ingest import forecasts
from ledger.ingest.receipts import Receipt
from ledger.markets import Market, in_three_columns, market
from ledger.records import Forecasts, Listing, Model, Reading, Track
from ledger.report import comparisons, phrases
from ledger.settlement.context import Context
from ledger.settlement.versions import versions
from ledger.stats import CalibrationChange, Calibrator, Comparison, Differences
from ledger.stats.recalibration import METHODS, Method
from ledger.store import schema, shared
from ledger.store.database import Session
from ledger.store.writer import Writer
from ledger.text import counted
from ledger.times import DAY

WARM_UP = 200

_VERDICTS = {
    "better": "Recalibration helps out of sample.",
    "worse": "Recalibration does not help: out of sample it does harm.",
    "undecided": "Recalibration does not help out of sample by more than luck explains.",
}


@dataclass(frozen=True)
class Recalibration:
    """What `recalibrate` recorded, and what it changed out of sample: negative is better.

    `calibration` is None until a recalibrated forecast is scored. `calibrator` is fitted on all that is known now.
    """

    receipt: Receipt
    metric: str
    score: Comparison
    calibration: CalibrationChange | None
    calibrator: Calibrator = field(repr=False)

    @property
    def helps(self) -> bool:
        return self.score.verdict == "better"

    def to_dict(self) -> dict[str, Any]:
        change = {"metric": self.metric, "score": asdict(self.score), "helps": self.helps}
        return self.receipt.to_dict() | change | {"calibration": self.calibration and self.calibration._asdict()}

    def __str__(self) -> str:
        if self.calibration is None:
            return f"{self.receipt}\nNone of them is scored yet, so it is too early to say whether recalibration helps."
        before, after, low, high = self.calibration
        return "\n".join(
            [
                str(self.receipt),
                _VERDICTS[self.score.verdict],
                f"  {comparisons.margin(self.score, self.metric, 'the parent’s')}",
                f"    95% interval of the change: {phrases.span(self.score.low, self.score.high)}",
                f"  Its squared calibration error goes from {phrases.fixed(before)} to {phrases.fixed(after)}.",
                f"    95% interval of the change: {phrases.span(low, high)}",
            ]
        )


def _method(name: str) -> Method:
    if name not in METHODS:
        raise LedgerError(f"{name!r} is not a method of recalibration. Use one of {', '.join(METHODS)}.")
    return name


def _parent(context: Context, model: Model, name: str, track: str | None = None) -> Parent:
    if not market(name).ordered:
        raise LedgerError("A grid cannot be recalibrated. Recalibrate the markets that it yields, such as 1x2.")
    if not (series := select(context, Filters(model=str(model), market=name, track=track)).series):
        raise LedgerError(f"{model} has no {name} forecasts{f' on the {track} track' if track else ''}.")
    return parent(context.session, series)


def _too_few(model: Model, name: str, lessons: Parent) -> LedgerError:
    return LedgerError(
        f"Recalibration starts in the week after {WARM_UP} results, and {model} has {len(lessons.p):,} scored "
        f"{name} forecasts that are not leaks. Record more results, or a longer backtest."
    )


def calibrator(context: Context, model: Model, name: str, method: str) -> Calibrator:
    lessons = _parent(context, model, name).lessons()
    if len(lessons.p) < WARM_UP:
        raise _too_few(model, name, lessons)
    return stats.fit(_method(method), lessons.p, lessons.outcome)


def _derived(session: Session, model: Model, method: str, wanted: Model | None) -> Model:
    """The version to record under, which must hold nothing else."""
    known = versions(session)
    ours = [name for name, each in known.items() if (each.parent, each.method) == (str(model), method)]
    wanted = wanted or (ours[-1] if ours else Model(model.name, f"{model.version}+{method}"))
    if wanted == model or (wanted in known and known[wanted].entries and wanted not in ours):
        raise LedgerError(f"{wanted} already has other forecasts. Name a new version with --as.")
    return wanted


def recalibrate(
    writer: Writer, model: Model, name: str, method: str, wanted: Model | None, track: str | None
) -> Recalibration:
    """Each week's forecasts are recalibrated by the results known when that Monday began, in UTC."""
    how, everything = _method(method), _parent(Context.of(writer), model, name, track)
    derived, lessons = _derived(writer.session, model, method, wanted), everything.lessons()
    known = np.searchsorted(lessons.known_at, timing.week(everything.deadline // DAY) * DAY)
    rows = np.flatnonzero((known >= WARM_UP) & (everything.deadline <= writer.now))
    rows = rows[np.sort(np.unique(everything.listing[rows], return_index=True)[1])]
    if not len(rows):
        raise _too_few(model, name, lessons)
    targets, known = everything.take(rows), known[rows]
    p = stats.walk(how, lessons.p, lessons.outcome, targets.p, known)
    # A forecast made from a leak is one too, which data through its deadline marks.
    through = np.where(targets.leak, targets.deadline, np.maximum(targets.data_through, lessons.known_at[known - 1]))
    batch = _batch(writer.session, derived, market(name), targets, p, through)
    private = bool(everything.private.any())
    receipt = forecasts.record(writer, batch, Track.BACKTEST, private=private, facts=_origin(model, method))
    scored, metric = targets.outcome != MISSING, Choices().metric_of(market(name))
    before, after, outcome = targets.p[scored], p[scored], targets.outcome[scored]
    return Recalibration(
        receipt,
        metric,
        stats.compare(Differences.of(metric, after, before, outcome), watched=False),
        stats.calibration_change(before, after, outcome, stats.default_bins(len(outcome))) if len(outcome) else None,
        stats.fit(how, lessons.p, lessons.outcome),
    )


def _batch(session: Session, model: Model, market: Market, targets: Parent, p: Floats, through: Ints) -> Forecasts:
    listings = shared.by_id(session, schema.listings, targets.listing.tolist())
    ids, snapshot = np.unique(targets.snapshot, return_inverse=True)
    digests = shared.by_id(session, schema.digests, ids[ids != MISSING].tolist())
    zeros, missing = np.zeros(len(p), np.int64), np.full(len(p), MISSING)
    return Forecasts(
        reading=Reading("the recalibrated forecasts"),
        listings=[Listing._make(listings[id_][1:]) for id_ in targets.listing.tolist()],
        models=[model],
        markets=[market],
        snapshots=[digests.get(id_, ("",))[0] for id_ in ids.tolist()],
        grids=[],
        listing=np.arange(len(p)),
        model=zeros,
        market=zeros,
        snapshot=np.where(targets.snapshot == MISSING, MISSING, snapshot),
        made_at=missing,
        data_through=through,
        p=in_three_columns(p),
        grid=missing,
    )


def _origin(model: Model, method: str) -> dict[str, Any]:
    """What an entry's header says of how its forecasts were made."""
    return {"method": {"name": method, "parent": str(model)}}


def log(
    writer: Writer, batch: Forecasts, method: str, wanted: Model | None, *, private: bool, snapshot: str | None
) -> Receipt:
    """Logs the forecasts as they are, so that there is more to learn from, and then recalibrated."""
    if len(batch.models) > 1:
        raise LedgerError("--recalibrate takes one model at a time. Name it with --model.")
    how, model = _method(method), batch.models[0]
    if (known := versions(writer.session).get(model)) and known.parent and known.method == method and not wanted:
        model, wanted = Model.parse(known.parent), model  # It was the recalibrated version that was named.
    derived, batch = _derived(writer.session, model, method, wanted), replace(batch, models=[model])
    receipt = forecasts.record(writer, batch, Track.PROSPECTIVE, private=private, snapshot=snapshot)
    p, through, fitted = batch.p.copy(), batch.data_through.copy(), {}
    for index, each in enumerate(batch.markets):
        rows = batch.market == index
        if (lessons := _lessons(writer, model, each)) is not None:
            fitted[index] = f"{each.name} on {counted(len(lessons.p), 'result')}"
            private |= bool(lessons.private.any())
            given = batch.p[rows, : len(each.outcomes)]
            p[rows] = in_three_columns(stats.fit(how, lessons.p, lessons.outcome)(given / given.sum(axis=1)[:, None]))
            through[rows] = np.maximum(through[rows], min(int(lessons.known_at[-1]), writer.now))
    if not fitted:
        raise LedgerError(f"{model} has no market in this file with {WARM_UP} results. Log it without --recalibrate.")
    batch = replace(batch, models=[derived], p=p, data_through=through).take(np.isin(batch.market, list(fitted)))
    facts = _origin(model, method)
    second = forecasts.record(writer, batch, Track.PROSPECTIVE, private=private, snapshot=snapshot, facts=facts)
    lead = "Also" if second.entry is None or receipt.entry is None else "In the next entry"
    note = f"{lead}: {second.summary}. Fitted {method} for {', '.join(fitted.values())}. First row: {second.first}"
    return replace(receipt, entry=receipt.entry or second.entry, notes=(*receipt.notes, note))


def _lessons(writer: Writer, model: Model, each: Market) -> Parent | None:
    """None if the market cannot be recalibrated, or has too few results."""
    try:
        lessons = _parent(Context.of(writer), model, each.name).lessons()
    except LedgerError:
        return None
    return lessons if len(lessons.p) >= WARM_UP else None
