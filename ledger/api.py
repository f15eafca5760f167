"""`Ledger`: one short method for each command."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime
from typing import TYPE_CHECKING, Self, Unpack

from ledger import times
from ledger.errors import InputError
from ledger.evaluation import forecasts as listing
from ledger.evaluation.inquiry import Inquiry
from ledger.evaluation.selection import Filters, select
from ledger.identity.names import Alias, Tie
from ledger.ingest import aliases, forecasts, links, reading, results, retractions, rulings, snapshots, sources
from ledger.ingest.batch import Batch
from ledger.ingest.reading import HowToRead
from ledger.ingest.receipts import Receipt
from ledger.ingest.snapshots import Inputs
from ledger.proof import scratch
from ledger.readers import Data
from ledger.records import Forecasts, Model, Score, Track
from ledger.settlement import update
from ledger.settlement.context import Context
from ledger.store import book, chain
from ledger.store.book import Book, Location
from ledger.store.writer import Clock, Writer

if TYPE_CHECKING:
    import pandas as pd

    from ledger.evaluation.choices import ReportOptions
    from ledger.evaluation.figures import Metric, Versus
    from ledger.proof.verification import Verification
    from ledger.report import Report


class Ledger:
    """A ledger in a SQLite file or a Postgres database. Get one from `create` or `open`.

    Each write is one transaction, and returns a `Receipt`. A `LedgerError` leaves the ledger unchanged.
    """

    def __init__(self, opened: Book) -> None:
        self._book = opened

    @classmethod
    def create(
        cls,
        db: Location = "ledger.db",
        *,
        tz: str | None = None,
        quorum: int = 1,
        simulated: bool = False,
        now: datetime | str | None = None,
    ) -> Self:
        """Makes a ledger at a path, or in an empty database at a postgresql:// URL.

        `tz` is the zone of dates and times that name none. `quorum` is how many sources must agree on a
        result. A `simulated` ledger takes its time from `now` and `set_clock`, and says so in every output.
        """
        return cls(Book.create(db, _clock(now), tz=tz, quorum=quorum, simulated=simulated))

    @classmethod
    def open(
        cls, db: Location = "ledger.db", *, now: datetime | str | None = None, confirm_date: date | str | None = None
    ) -> Self:
        """Opens a ledger. `confirm_date` is today's date, needed to write after a year without an entry."""
        return cls(Book.open(db, _clock(now, confirm_date)))

    @staticmethod
    def upgrade(db: Location = "ledger.db") -> bool:
        """Migrates a ledger to this program's format. Says whether there was anything to do."""
        return book.upgrade(db)

    def close(self) -> None:
        self._book.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Ledger {self._book.database.name}{' (simulated)' if self.simulated else ''}>"

    @property
    def name(self) -> str:
        """The path, or the URL without its user and password."""
        return self._book.database.name

    @property
    def simulated(self) -> bool:
        return self._book.charter.simulated

    def set_clock(self, now: datetime | str) -> None:
        """Moves a simulated ledger's clock."""
        clock = _clock(now)
        clock.check(self._book.charter)
        self._book.clock = clock

    # Forecasts.

    def log(
        self,
        data: Data,
        *,
        model: str | None = None,
        inputs: "Inputs | None" = None,
        inputs_hash: str | None = None,
        no_inputs: bool = False,
        private: bool = False,
        dry_run: bool = False,
        **how: Unpack[HowToRead],
    ) -> Receipt:
        """Records forecasts of matches that have not started, and leaves out the rest.

        `data` is a path, a DataFrame or dicts. What the model was fed comes from `inputs` (paths, bytes or
        DataFrames, which are hashed and never copied), `inputs_hash` or a snapshot column, unless
        `no_inputs` is set. `private` forecasts can never be published.
        """
        snapshot = snapshots.given(inputs, inputs_hash)
        batch = reading.forecasts(self._book, data, Track.PROSPECTIVE, model, how)
        if not (snapshot or no_inputs or (batch.snapshot >= 0).all()):
            raise InputError(
                batch.reading.origin,
                "say what the model was fed: give --inputs PATH, --inputs-hash HEX, a snapshot in every row, "
                "or --no-inputs.",
            )
        return self._record(batch, Track.PROSPECTIVE, private, snapshot, dry_run)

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
        snapshot = snapshots.given(inputs, inputs_hash)
        batch = reading.forecasts(self._book, data, Track.BACKTEST, model, how)
        return self._record(batch, Track.BACKTEST, private, snapshot, dry_run)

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
        snapshot = snapshots.given(inputs, inputs_hash)
        batch = reading.forecasts(self._book, data, Track.CLAIMED, model, how)
        return self._record(batch, Track.CLAIMED, private, snapshot, dry_run)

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
    ) -> Batch:
        """A `with` block in which to add forecasts one match at a time. Its end logs them as one entry."""
        snapshot = snapshots.given(inputs, inputs_hash)
        how = HowToRead(competition=competition, tz=tz, units="probability")
        return Batch(
            lambda rows: self.log(rows, model=model, inputs_hash=snapshot, no_inputs=no_inputs, private=private, **how)
        )

    def retract(self, entry: int, *, reason: str) -> Receipt:
        """Withdraws a mistaken entry. A prospective forecast past its deadline only gains a note."""
        return self._write(lambda writer: retractions.record(writer, entry, reason))

    # Results.

    def add_source(self, name: str, *, url: str | None = None) -> Receipt:
        """Authorises a source to report results."""
        return self._write(lambda writer: sources.add(writer, name, url))

    def revoke_source(self, name: str) -> Receipt:
        """Stops a source's further reports, and keeps its past ones."""
        return self._write(lambda writer: sources.revoke(writer, name))

    def sources(self) -> list[sources.Source]:
        with self._book.database.session() as session:
            return sources.listed(session)

    def results(self, *data: Data, source: str, dry_run: bool = False, **how: Unpack[HowToRead]) -> Receipt:
        """Records the fixtures, results and prices in a source's files, and settles what they decide."""
        files = [reading.results(self._book, each, how) for each in data]
        return self._write(lambda writer: results.record(writer, files, source), dry_run)

    def prices(
        self,
        *data: Data,
        source: str,
        closing: bool | None = None,
        bookmaker: str | None = None,
        dry_run: bool = False,
        **how: Unpack[HowToRead],
    ) -> Receipt:
        """Records your own decimal odds. `closing` and `bookmaker` stand in for those columns."""
        files = [reading.prices(self._book, each, how, closing, bookmaker, source) for each in data]
        return self._write(lambda writer: results.record_prices(writer, files, source), dry_run)

    def rule(
        self,
        home: str,
        away: str,
        day: date | str,
        *,
        reason: str,
        score: Score | str | None = None,
        void: bool = False,
        kickoff: datetime | str | None = None,
        half_time: Score | str | None = None,
        winner: str | None = None,
        competition: str | None = None,
    ) -> Receipt:
        """Decides a match for every model at once. A ruling outranks the sources, and every report lists it."""
        instant = None if kickoff is None else times.to_instant(kickoff)
        ruling = rulings.drafted(reason, score, void, instant, half_time, winner or "")
        return self._write(lambda w: rulings.record(w, home, away, times.to_day(day), competition or "", ruling))

    # Which match is meant.

    def alias(self, name: str, known: str, *, competition: bool = False) -> Receipt:
        """Says that two names are one team, or one competition. `retract` undoes it."""
        return self._write(lambda w: aliases.record(w, name, known, Tie.COMPETITION if competition else Tie.TEAM))

    def aliases(self) -> list[Alias]:
        """The aliases in force, whether inferred or made by hand."""
        with self._inquiry({}) as inquiry:
            return inquiry.context.names.aliases

    def link(
        self,
        home: str,
        away: str,
        day: date | str,
        *,
        to: date | str,
        competition: str | None = None,
        to_competition: str | None = None,
    ) -> Receipt:
        """Says that the forecasts listed on `day` are for those teams' match on `to`. `retract` undoes it."""
        days = times.to_day(day), times.to_day(to)
        return self._write(lambda w: links.record(w, home, away, *days, competition or "", to_competition or ""))

    # Reading.

    def forecasts(
        self, *, state: str | None = None, at: int | None = None, **filters: Unpack[Filters]
    ) -> Generator[listing.Forecast, None, None]:
        """Every forecast with its state, in order of kickoff: the `list` command. Finish before you write."""
        with self._inquiry(filters, at) as inquiry:
            yield from listing.listed(inquiry, state)

    def scores(self, **filters: Unpack[Filters]) -> "pd.DataFrame":
        """One row for each scored forecast."""
        with self._inquiry(filters) as inquiry:
            return listing.scores(inquiry)

    def report(self, *, at: int | None = None, **options: "Unpack[ReportOptions]") -> "Report":
        """How good and how well calibrated each series is. `at` gives it as it stood after that entry."""
        from ledger.evaluation import choices, evaluate
        from ledger.report import Report

        filters, chosen = choices.split(options)
        with self._inquiry(filters, at) as inquiry:
            return Report(evaluate.evaluate(inquiry, chosen), inquiry.asked)

    def compare(
        self, a: str, b: str, *, at: int | None = None, metric: "Metric | None" = None, **filters: Unpack[Filters]
    ) -> "Versus":
        """Two model versions on the fixtures that both forecast. A negative difference is good for `a`."""
        from ledger.evaluation import choices, versus

        models = Model.parse(a), Model.parse(b)
        with self._inquiry(filters | Filters(model=list(map(str, models))), at) as inquiry:
            return versus.compare(inquiry, choices.Choices(metric=metric), *models)

    # Upkeep.

    def verify(self) -> "Verification":
        """Checks the chain, every stored row against its hash, and the derived tables against the record."""
        from ledger.proof.verification import verify

        with self._book.database.session() as session:
            return verify(session)

    def rebuild(self) -> None:
        """Works out the derived tables again from the record."""
        with self._book.database.session(write=True) as session:
            update.rebuild(Context(session, self._book.charter.quorum))
            session.commit()

    def _record(self, batch: Forecasts, track: Track, private: bool, snapshot: str | None, dry_run: bool) -> Receipt:
        return self._write(lambda w: forecasts.record(w, batch, track, private=private, snapshot=snapshot), dry_run)

    def _write(self, write: Callable[[Writer], Receipt], dry_run: bool = False) -> Receipt:
        with self._book.writing(dry_run=dry_run) as writer:
            receipt = write(writer)
        return replace(receipt, entry=None if dry_run else receipt.entry, simulated=self.simulated, dry_run=dry_run)

    @contextmanager
    def _inquiry(self, filters: Filters, at: int | None = None) -> Iterator[Inquiry]:
        with self._book.database.session() as present, scratch.as_it_stood(present, at) as session:
            now = self._book.now(session) if at is None else chain.head(session).recorded_at
            context = Context(session, self._book.charter.quorum)
            yield Inquiry(context, select(context, filters), now)


def _clock(now: datetime | str | None, confirm_date: date | str | None = None) -> Clock:
    return Clock(
        None if now is None else times.to_instant(now), None if confirm_date is None else times.to_day(confirm_date)
    )
