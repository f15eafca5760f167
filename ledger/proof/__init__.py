"""Checking a ledger against itself, and carrying its record elsewhere."""
