"""Backtests that the ledger runs itself, stepping through time so that they cannot look ahead."""
