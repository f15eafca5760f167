"""A track record for football probability forecasts that a sceptic can check."""

from typing import TYPE_CHECKING

from ledger.errors import DatabaseError, InputError, LedgerError

if TYPE_CHECKING:
    from ledger.api import Ledger

__all__ = ["DatabaseError", "InputError", "Ledger", "LedgerError"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `forecast-ledger --help` loads no database or numerical library.
    if name == "Ledger":
        from ledger.api import Ledger

        return Ledger
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
