"""A track record for football probability forecasts that a sceptic can check."""

from importlib import import_module
from typing import TYPE_CHECKING

from ledger.errors import DatabaseError, InputError, LedgerError

if TYPE_CHECKING:
    from ledger.api import Ledger
    from ledger.ingest.receipts import Receipt
    from ledger.report import Report

__all__ = ["DatabaseError", "InputError", "Ledger", "LedgerError", "Receipt", "Report"]

# Imported on first use, so that `forecast-ledger --help` loads no database or numerical library.
_HOMES = {"Ledger": "ledger.api", "Receipt": "ledger.ingest.receipts", "Report": "ledger.report"}

if not TYPE_CHECKING:  # Or a type checker would accept any name.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
