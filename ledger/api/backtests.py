"""The methods of `Ledger` that step through time, so that they cannot look ahead."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Literal

from ledger import times
from ledger.api.base import Opened
from ledger.evaluation.selection import Filters
from ledger.ingest import forecasts, reading
from ledger.ingest.reading import HowToRead
from ledger.ingest.receipts import Receipt
from ledger.progress import Progress, bar
from ledger.records import Model, Track
from ledger.text import counted

if TYPE_CHECKING:
    from ledger.backtesting.recalibrating import Recalibration
    from ledger.backtesting.walking import Predict
    from ledger.stats import Calibrator


class Backtesting(Opened):
    def recalibrate(
        self,
        model: str,
        *,
        market: str,
        method: str,
        as_: str | None = None,
        track: str | None = None,
        dry_run: bool = False,
    ) -> "Recalibration":
        """Recalibrates a version week by week, and records that as a backtest of the version `as_`.

        `method` is platt, isotonic or temperature. The result says whether it helped out of sample.
        """
        from ledger.backtesting import recalibrating

        parent, wanted = Model.parse(model), Model.parse(as_) if as_ else None
        with self._book.writing(dry_run=dry_run) as writer:
            done = recalibrating.recalibrate(writer, parent, market, method, wanted, track)
        return replace(done, receipt=self._marked(done.receipt, dry_run))

    def calibrator(self, model: str, *, market: str, method: str) -> "Calibrator":
        """A function that recalibrates the version's probabilities, fitted on all that is known now."""
        from ledger.backtesting import recalibrating

        with self._inquiry({}) as inquiry:
            return recalibrating.calibrator(inquiry.context, Model.parse(model), market, method)

    def walk_forward(
        self,
        predict: "Predict",
        *,
        model: str,
        competition: str | Sequence[str] | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        every: Literal["day", "week"] = "week",
        warm_up: int = 1,
        markets: Sequence[str] | None = None,
        private: bool = False,
        resume: bool = True,
        progress: Progress | bool = True,
    ) -> Receipt:
        """Backtests your own model on the matches from `since` to `until`, once `warm_up` results are known.

        `predict(results, fixtures)` gets two DataFrames: the results known by then, and the next fixtures.
        It gives a list with a forecast (as for `Batch.add`) or None for each, or a DataFrame of plain columns.
        Each step is committed as it ends. With `resume`, those that are already recorded are not run again.
        """
        from ledger.backtesting import walking

        version, filters = Model.parse(model), Filters(competition=competition, since=since, until=until)
        with self._inquiry({}) as inquiry:
            walk = walking.Walk(inquiry.context, filters, every, warm_up)
            done = walking.recorded(inquiry.context, version, private) if resume else set()
        receipts, declined, resumed = [], 0, 0
        with bar() if progress is True else nullcontext(progress) as advance:
            for number, step in enumerate(walk):
                if advance:
                    advance(f"Forecasting {times.to_date(step.day)}", number, len(walk))
                if (key := step.key(markets)) in done:
                    resumed += 1
                    continue
                rows = walking.rows(step, predict)
                declined += len(step.listings) - len(rows)
                if rows:
                    how = HowToRead(markets=markets, units="probability")
                    batch = reading.forecasts(self._book, rows, Track.BACKTEST, model, how)
                    facts = {"method": {"name": walking.METHOD, "step": key}}
                    with self._book.writing() as writer:
                        receipt = forecasts.record(
                            writer, batch, Track.BACKTEST, private=private, snapshot=step.snapshot, facts=facts
                        )
                    receipts.append(receipt)
        return self._marked(_summed(receipts, f"{version} in {counted(len(walk), 'step')}", declined, resumed))


def _summed(receipts: list[Receipt], what: str, declined: int, resumed: int) -> Receipt:
    recorded, unchanged = sum(each.recorded for each in receipts), sum(each.unchanged for each in receipts)
    notes = {
        f"The function declined {counted(declined, 'fixture')}.": declined,
        f"Skipped {counted(resumed, 'step')} already recorded. A changed model needs a new version.": resumed,
    }
    return Receipt(
        max((each.entry for each in receipts if each.entry), default=None),
        f"{counted(recorded, 'walk-forward forecast')} of {what}, {unchanged:,} unchanged",
        recorded=recorded,
        unchanged=unchanged,
        left_out=declined,
        rescaled=sum(each.rescaled for each in receipts),
        first=receipts[0].first if receipts else "",
        notes=tuple(note for note, count in notes.items() if count),
    )
