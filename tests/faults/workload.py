"""The writes that a fault interrupts, and the checks that each is wholly present or wholly absent."""

from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from hashlib import sha256
from itertools import count
from typing import NamedTuple

import sqlalchemy as sa

from ledger import Ledger
from ledger.store.database import Database
from tests.fictional import forecast, result

SIZE = 40
"""The matches in a batch. Each batch has a competition, a day and teams of its own."""


class Write(NamedTuple):
    """A batch's `forecasts`, or its `results`, which come as two files and so make two entries."""

    batch: int
    table: str

    def apply(self, book):
        if self.table == "forecasts":
            return book.backtest([forecast(**match) for match in self._matches()], model="m@1")
        rows = [result(**match) for match in self._matches()]
        return book.results(rows[::2], rows[1::2], source="official")

    def following(self, stride=1):
        return Write(self.batch, "results") if self.table == "forecasts" else Write(self.batch + stride, "forecasts")

    def _matches(self):
        kickoff = f"{date(2000, 1, 1) + timedelta(self.batch)}T15:00:00Z"
        teams = (sha256(f"{self.batch} {n}".encode()).hexdigest()[:16] for n in count())
        common = {"competition": f"League {self.batch}", "kickoff": kickoff}
        return [common | {"home": next(teams), "away": next(teams)} for _ in range(SIZE)]


FIRST = Write(0, "forecasts")


def create(db):
    with Ledger.create(db) as book:
        book.add_source("official")


def present(db):
    """The writes in one snapshot, having checked that each is whole, chained and settled."""
    with closing(Database(db)) as database, database.session() as session:

        def batches(rows):
            sizes = dict(session.rows(sa.text(f"SELECT competition, count(*) FROM {rows} GROUP BY competition")))
            assert set(sizes.values()) <= {SIZE}, f"a partial or doubled batch in {rows}: {sizes}"
            return {int(name.split()[-1]) for name in sizes}

        forecasts = batches("forecasts JOIN listings ON id = listing")
        results = batches("results JOIN listings ON id = listing")
        assert batches("scored_forecasts") == results, "the scores are out of step with the record"
        entries = session.value(sa.text("SELECT count(*) FROM entries"))
        assert entries == 2 + len(forecasts) + 2 * len(results), "the chain is out of step with the rows"
    return {Write(batch, "forecasts") for batch in forecasts} | {Write(batch, "results") for batch in results}


def check(db, acknowledged, in_doubt=()):
    """Requires every acknowledged write, and no others but those in doubt. Gives those of them that landed."""
    found = present(db)
    assert not acknowledged - found, f"lost: {acknowledged - found}"
    landed = found - acknowledged
    assert landed <= set(in_doubt), f"recorded although refused: {landed}"
    return landed


def verify(book):
    """Reads as a user does: every batch is listed whole and in one state, and the ledger verifies."""
    listed = Counter((each.competition, each.state) for each in book.forecasts())
    assert set(listed.values()) <= {SIZE}, f"a batch is listed in part: {listed}"
    verification = book.verify()
    assert verification, str(verification)
