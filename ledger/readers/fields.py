"""A table's columns by meaning, and everything found wrong with them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Self, TypeVar

import numpy as np

from ledger.columns import Flags
from ledger.errors import InputError, LedgerError, Problem
from ledger.readers import headers
from ledger.readers.coded import Coded
from ledger.readers.table import Column, Numbers, Table
from ledger.records import Reading
from ledger.text import clean, fold, printable

T = TypeVar("T")
U = TypeVar("U")

IGNORE = "ignore"
_OVERLONG = (
    "the row has more cells than the header. Name every column, and put quotes round a cell that holds "
    "the separator, such as a number with a decimal comma."
)


class Fields:
    """One reading of a table. Problems are gathered as it goes, and raised together by `check`."""

    def __init__(self, table: Table, columns: Mapping[str, Column]) -> None:
        self.origin = table.origin
        self.columns = dict(columns)
        self.lines = table.lines
        self.notes = list(table.notes)
        self.problems: list[Problem] = []
        self.mapped: set[str] = set()
        self.headers = [column.header for column in table.columns if column.header]
        used = {id(column) for column in columns.values()}
        self.ignored = [c.header for c in table.columns if c.header and id(c) not in used]
        self._drop_blank_rows()

    @classmethod
    def recognise(cls, table: Table, wanted: Callable[[str], bool], mapping: Mapping[str, str]) -> Self:
        """Finds the `wanted` columns of a user's own table, by `mapping` and then by the usual headers."""
        mapped = _mapped(table, mapping)
        columns, problems = _by_meaning(table, wanted, mapped)
        fields = cls(table, columns)
        fields.mapped = set(mapped)
        fields.problems += problems + [Problem(line, _OVERLONG) for line in table.overlong]
        return fields

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, meant: str) -> bool:
        return meant in self.columns

    def text(self, meant: str) -> Coded[str]:
        """A column's text, which is empty throughout if the table lacks it."""
        return self.columns[meant].text if meant in self else Coded.constant("", len(self))

    def names(self, meant: str) -> Coded[str]:
        return self.parse(self.text(meant), lambda text: _name(text, f"the {meant} cell"), "?")

    def numbers(self, meant: str) -> Numbers:
        column = self.columns[meant]
        self.refuse(
            np.isinf(column.numbers.values),
            lambda row: f"{column.header} is {quoted(column.text[row])}, which is not a number. Correct it.",
        )
        return column.numbers

    def parse(self, column: Coded[T], convert: Callable[[T], U], stand_in: U) -> Coded[U]:
        """Converts each distinct value. A `LedgerError` becomes a problem on every row that holds it."""
        failures: dict[T, str] = {}

        def attempt(value: T) -> U:
            try:
                return convert(value)
            except LedgerError as error:
                failures[value] = str(error)
                return stand_in

        parsed = column.map(attempt)
        if failures:
            self.refuse(column.where(failures.__contains__), lambda row: failures[column[row]])
        return parsed

    def refuse(self, rows: Flags, why: Callable[[int], str]) -> None:
        for row in rows.nonzero()[0].tolist():
            self.refuse_row(row, why(row))

    def refuse_row(self, row: int, why: str) -> None:
        self.problems.append(Problem(int(self.lines[row]), why))

    def refuse_repeat(self, row: int, earlier: int, what: str) -> None:
        lines = f"lines {self.lines[earlier]} and {self.lines[row]}"
        self.refuse_row(row, f"{lines} give the same {what} with different values. Keep one of them.")

    def refuse_file(self, why: str) -> None:
        self.problems.append(Problem(0, why))

    def lacks(self, what: str, example: str, otherwise: str = "") -> None:
        """Refuses the file for a missing column."""
        found = ", ".join(map(quoted, self.headers[:30]))
        self.refuse_file(
            f"no column gives {what} (the headers are {found}). "
            f"Add one, or name it as in --map THEIRS={example}{otherwise}."
        )

    def ignore(self, meanings: Iterable[str]) -> None:
        self.ignored += [self.columns.pop(meant).header for meant in meanings if meant in self]

    def sound(self) -> Flags:
        """The rows with no problem so far."""
        if not self.problems:
            return np.ones(len(self), bool)
        return ~np.isin(self.lines, [problem.line for problem in self.problems])

    def keep(self, rows: Flags) -> None:
        """Forgets the other rows, and their problems."""
        dropped = set(self.lines[~rows].tolist()) - set(self.lines[rows].tolist()) if self.problems else ()
        self.problems = [problem for problem in self.problems if problem.line not in dropped]
        self.columns = {meant: column.take(np.flatnonzero(rows)) for meant, column in self.columns.items()}
        self.lines = self.lines[rows]

    def check_columns(self) -> None:
        """Stops at a fault in the file as a whole, since its rows cannot then be read."""
        if any(problem.line == 0 for problem in self.problems):
            raise self.refusal()

    def check(self) -> None:
        if self.problems:
            raise self.refusal()

    def refusal(self) -> InputError:
        return InputError(self.origin, set(self.problems))

    def reading(self) -> Reading:
        named = (c.header if c.header == m else f"{c.header} as {m}" for m, c in self.columns.items())
        notes = dict.fromkeys(map(printable, [*self.notes, f"columns: {', '.join(named)}"]))
        return Reading(self.origin, tuple(notes), tuple(map(printable, self.ignored)))

    def _drop_blank_rows(self) -> None:
        blank = np.ones(len(self), bool)
        for column in self.columns.values():
            cells = column.text if blank.all() else column.take(np.flatnonzero(blank)).text
            blank[blank] = cells.where("".__eq__) if "" in cells.values else False
            if not blank.any():
                return
        self.keep(~blank)


def quoted(text: str) -> str:
    """A cell, fit to show in a message."""
    return repr(text if len(text) <= 70 else text[:67] + "...")


def _name(text: str, what: str) -> str:
    if "\ufffd" in text:
        raise LedgerError(f"{what}, {quoted(text)}, lost a letter in an earlier conversion. Type it again.")
    return clean(text, what)


def _mapped(table: Table, mapping: Mapping[str, str]) -> dict[str, str]:
    """The meaning of each header that the user has mapped."""
    meanings: dict[str, str] = {}
    problems = []
    for theirs, ours in mapping.items():
        alike = [theirs] if theirs in table.named else [h for h in table.named if fold(h) == fold(theirs)]
        meant = IGNORE if ours.strip().lower() in ("", IGNORE) else headers.meaning(ours)
        if not alike:
            problems.append(f"--map names {theirs!r}, but the headers are {', '.join(map(quoted, table.named))}.")
        elif not meant:
            problems.append(f"--map {theirs}={ours}: use a plain column, such as home or p_home, or {IGNORE}.")
        else:
            meanings |= dict.fromkeys(alike, meant)
    if problems:
        raise InputError(table.origin, [Problem(0, problem) for problem in problems])
    return meanings


def _by_meaning(
    table: Table, wanted: Callable[[str], bool], mapped: Mapping[str, str]
) -> tuple[dict[str, Column], list[Problem]]:
    columns: dict[str, Column] = {}
    problems = []
    for column in table.columns:
        meant = mapped.get(column.header) or _usual(column.header, mapped.values())
        if meant and wanted(meant) and (first := columns.setdefault(meant, column)) is not column:
            problems.append(Problem(0, two_columns(first, column, meant)))
    return columns, problems


def _usual(header: str, taken: Collection[str]) -> str | None:
    meant = headers.meaning(header)
    return None if meant in taken else meant


def two_columns(first: Column, second: Column, meant: str) -> str:
    remedy = (
        "Rename or remove one."
        if first.header == second.header
        else f"Leave one out, as in --map {quoted(f'{second.header}={IGNORE}')}."
    )
    return f"the columns {quoted(first.header)} and {quoted(second.header)} both mean {meant}. {remedy}"
