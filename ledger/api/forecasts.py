"""The methods of `Ledger` that record forecasts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from ledger.api.base import Opened
from ledger.errors import InputError, LedgerError
from ledger.ingest import forecasts, models, reading, snapshots, stamping
from ledger.ingest.batch import Batch
from ledger.ingest.reading import HowToRead
from ledger.ingest.receipts import Receipt
from ledger.ingest.snapshots import Inputs
from ledger.readers import Data
from ledger.records import Model, Track


class Forecasting(Opened):
    def log(
        self,
        data: Data,
        *,
        model: str | None = None,
        inputs: "Inputs | None" = None,
        inputs_hash: str | None = None,
        no_inputs: bool = False,
        private: bool = False,
        recalibrate: str | None = None,
        as_: str | None = None,
        dry_run: bool = False,
        **how: Unpack[HowToRead],
    ) -> Receipt:
        """Records forecasts of matches that have not started, and leaves out the rest.

        `data` is a path, a DataFrame or dicts. What the model was fed comes from `inputs` (paths, bytes or
        DataFrames, which are hashed and never copied), `inputs_hash` or a snapshot column, unless
        `no_inputs` is set. `private` forecasts can never be published. With a method to `recalibrate` by,
        they are also logged recalibrated, as the version `as_`.
        """
        snapshot = snapshots.given(inputs, inputs_hash)
        batch = reading.forecasts(self._book, data, Track.PROSPECTIVE, model, how)
        if not (snapshot or no_inputs or (batch.snapshot >= 0).all()):
            raise InputError(
                batch.reading.origin,
                "say what the model was fed: give --inputs PATH, --inputs-hash HEX, a snapshot in every row, "
                "or --no-inputs.",
            )
        if recalibrate is None and as_ is not None:
            raise LedgerError("--as names a recalibrated version. Give --recalibrate too.")
        with self._book.writing(dry_run=dry_run) as writer:
            if recalibrate is None:
                receipt = forecasts.record(writer, batch, Track.PROSPECTIVE, private=private, snapshot=snapshot)
            else:
                from ledger.backtesting import recalibrating

                wanted = Model.parse(as_) if as_ else None
                receipt = recalibrating.log(writer, batch, recalibrate, wanted, private=private, snapshot=snapshot)
            wants_a_stamp = not dry_run and stamping.chosen(writer.session)
        notes = stamping.after_logging(self._book) if wants_a_stamp else ()
        return self._marked(replace(receipt, notes=receipt.notes + notes), dry_run)

    def backtest(
        self,
        data: Data,
        *,
        model: str | None = None,
        inputs: "Inputs | None" = None,
        inputs_hash: str | None = None,
        private: bool = False,
        dry_run: bool = False,
        **how: Unpack[HowToRead],
    ) -> Receipt:
        """Records forecasts that were made with the result knowable."""
        return self._record(data, Track.BACKTEST, model, snapshots.given(inputs, inputs_hash), private, dry_run, how)

    def history(
        self,
        data: Data,
        *,
        model: str | None = None,
        inputs: "Inputs | None" = None,
        inputs_hash: str | None = None,
        private: bool = False,
        dry_run: bool = False,
        **how: Unpack[HowToRead],
    ) -> Receipt:
        """Records forecasts that were made earlier and kept elsewhere. Each row needs its `made_at`."""
        return self._record(data, Track.CLAIMED, model, snapshots.given(inputs, inputs_hash), private, dry_run, how)

    def batch(
        self,
        *,
        model: str,
        inputs: "Inputs | None" = None,
        inputs_hash: str | None = None,
        no_inputs: bool = False,
        private: bool = False,
        competition: str | None = None,
        tz: str | None = None,
        markets: Sequence[str] | None = None,
        recalibrate: str | None = None,
    ) -> Batch:
        """A `with` block in which to add forecasts one match at a time. Its end logs them as one entry."""
        snapshot = snapshots.given(inputs, inputs_hash)
        how = HowToRead(competition=competition, tz=tz, markets=markets, units="probability")
        log = partial(self.log, model=model, inputs_hash=snapshot, no_inputs=no_inputs, private=private)
        return Batch(lambda rows: log(rows, recalibrate=recalibrate, **how))

    def model(
        self,
        model: str,
        *,
        parameters: Mapping[str, Any] | None = None,
        revision: str | None = None,
        primary: bool = False,
    ) -> Receipt:
        """Records a version's parameters and code revision, or names it the primary one from now on."""
        return self._write(lambda writer: models.record(writer, Model.parse(model), parameters, revision, primary))

    def _record(
        self,
        data: Data,
        track: Track,
        model: str | None,
        snapshot: str | None,
        private: bool,
        dry_run: bool,
        how: HowToRead,
    ) -> Receipt:
        batch = reading.forecasts(self._book, data, track, model, how)
        return self._write(lambda w: forecasts.record(w, batch, track, private=private, snapshot=snapshot), dry_run)
