"""Looking after a ledger from week to week: what needs attention, and why a match stands as it does."""
