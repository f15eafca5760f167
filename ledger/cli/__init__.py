"""The `forecast-ledger` command: it parses arguments, calls `Ledger`, and prints.

Modules here import nothing heavier than click until a command runs, which keeps `--help` quick.
"""

from ledger.cli import decisions, files, proof, reading, routine, sources, upkeep
from ledger.cli.root import main

__all__ = ["decisions", "files", "main", "proof", "reading", "routine", "sources", "upkeep"]
