"""`Ledger`: one short method for each command, in a module for each kind of work."""

from ledger.api.backtests import Backtesting
from ledger.api.forecasts import Forecasting
from ledger.api.proof import Proving
from ledger.api.reports import Reporting
from ledger.api.results import Settling
from ledger.api.routine import Tending
from ledger.api.sources import Sourcing


class Ledger(Forecasting, Backtesting, Sourcing, Settling, Reporting, Tending, Proving):
    """A ledger in a SQLite file or a Postgres database. Get one from `create` or `open`.

    Each write is one transaction, and returns a `Receipt`. A `LedgerError` leaves the ledger unchanged.
    """
