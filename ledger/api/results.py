"""The methods of `Ledger` that record results, prices and decisions."""

from datetime import date, datetime
from typing import Unpack

from ledger import times
from ledger.api.base import Opened
from ledger.identity.names import Alias, Tie
from ledger.ingest import aliases, links, reading, results, retractions, rulings
from ledger.ingest.reading import HowToRead
from ledger.ingest.receipts import Receipt
from ledger.readers import Data
from ledger.records import Score


class Settling(Opened):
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

    def retract(self, entry: int, *, reason: str) -> Receipt:
        """Withdraws a mistaken entry. A prospective forecast past its deadline only gains a note."""
        return self._write(lambda writer: retractions.record(writer, entry, reason))
