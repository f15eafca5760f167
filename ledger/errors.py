"""The errors that a user can mend. Each message names the cause and the remedy."""

from collections.abc import Iterable
from typing import NamedTuple

PROBLEMS_SHOWN = 50


class LedgerError(Exception):
    """A request was refused, and the ledger is unchanged."""


class DatabaseError(LedgerError):
    """The database is missing, unreachable, not a ledger, or of another format version."""


class Problem(NamedTuple):
    """One thing wrong with a file, at a line counted from 1 (0 for the file as a whole)."""

    line: int
    message: str


class InputError(LedgerError):
    """A file or table was refused whole. `problems` has every fault found, by line."""

    def __init__(self, origin: str, problems: Iterable[Problem] | str) -> None:
        self.origin = origin
        self.problems = [Problem(0, problems)] if isinstance(problems, str) else sorted(problems)
        super().__init__(origin, self.problems)

    def __str__(self) -> str:
        lines = [
            f"{self.origin}, line {line}: {message}" if line else f"{self.origin}: {message}"
            for line, message in self.problems[:PROBLEMS_SHOWN]
        ]
        if len(self.problems) > PROBLEMS_SHOWN:
            lines.append(f"... and {len(self.problems) - PROBLEMS_SHOWN:,} more problems")
        return "\n".join(lines)
