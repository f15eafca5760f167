"""The table that every format is read into: headers, cells, and the line of each row."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, time
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledger.columns import Flags, Floats, Ints, ints, texts, to_arrow, to_numpy
from ledger.errors import LedgerError
from ledger.readers import arrays
from ledger.readers.coded import Coded
from ledger.text import fold

SIZE_LIMIT = 2 * 10**9
COLUMN_LIMIT = 2000
CELL_LIMIT = 50_000_000
"""For tables read a row at a time: workbooks, JSON, dicts and text that is mostly gaps."""

NOT_GIVEN = ("", "na", "n/a", "nan", "nat", "<na>", "null", "none", "-", "–", "—")
"""What programs and people write, in lower case, for a number or a time that they do not have."""

_NAN = to_arrow(np.array([np.nan]))[0]
_NAN_TEXT, _INFINITY_TEXT = texts(["nan", "inf"])
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$"


class Numbers(NamedTuple):
    """Cells as numbers: NaN where not given, and infinite where unreadable. Some had a `%` sign."""

    values: Floats
    percent: Flags


@dataclass(frozen=True)
class Column:
    """A header and its cells, which are text unless the format has types of its own."""

    header: str
    cells: pa.Array

    @classmethod
    def of(cls, header: str, cells: Iterable[object]) -> Self:
        return cls(header, texts([cell if type(cell) is str else cell_text(cell) for cell in cells]))

    @classmethod
    def of_objects(cls, header: str, cells: Sequence[object]) -> Self:
        """Keeps tables of numbers, such as score grids, as numbers."""
        return cls(header, arrays.packed(cells)) if arrays.has_arrays(cells) else cls.of(header, cells)

    @classmethod
    def coded(cls, header: str, cells: Coded[str]) -> Self:
        return cls(header, texts(cells.values).take(to_arrow(cells.codes)))

    @cached_property
    def text(self) -> Coded[str]:
        """The cells as trimmed text, empty where null."""
        if self.cells.type == arrays.KIND:
            return Coded(["", "[[...]]"], (arrays.sizes(self.cells) > 0).astype(np.int64))
        if len(self.cells) == 1:
            return Coded(_trimmed(self.cells), np.zeros(1, np.int64))
        encoded = self.cells.dictionary_encode(null_encoding="encode")
        return Coded(_trimmed(encoded.dictionary), to_numpy(encoded.indices).astype(np.int64))

    @cached_property
    def numbers(self) -> Numbers:
        if self.cells.type not in (pa.string(), pa.large_string(), pa.float64()):
            return _typed_numbers(self.coded(self.header, self.text).cells)
        try:
            return Numbers(floats(self.cells), np.zeros(len(self.cells), bool))
        except pa.ArrowInvalid:
            return _typed_numbers(self.cells)

    @property
    def arrays(self) -> pa.Array:
        """The cells as tables of numbers, which text gives in JSON."""
        if self.cells.type == arrays.KIND:
            return self.cells
        return arrays.packed(None if text.lower() in NOT_GIVEN else text for text in self.text.rows())

    def take(self, rows: Ints) -> Self:
        return replace(self, cells=self.cells.take(to_arrow(rows)))


@dataclass(frozen=True)
class Table:
    """`lines` has each row's line in its file. The rows at `overlong` lines run past the header."""

    origin: str
    columns: list[Column]
    lines: Ints
    notes: tuple[str, ...]
    overlong: tuple[int, ...] = ()

    @classmethod
    def of_rows(
        cls, origin: str, header: Sequence[str], rows: Iterable[tuple[int, Sequence[object]]], note: str
    ) -> Self:
        """The table of numbered rows, which may be of any length."""
        width = len(header)
        check_width(width)
        lines, kept, overlong = [], [], []
        for line, row in rows:
            if len(row) > width and any(cell_text(cell).strip() for cell in row[width:]):
                overlong.append(line)
            if row:
                lines.append(line)
                kept.append(tuple(row[:width]))
                check_cells(len(kept), width)
        columns = [Column.of(name, (row[n] if n < len(row) else "" for row in kept)) for n, name in enumerate(header)]
        return cls(origin, columns, ints(lines), (note,), tuple(overlong))

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """One table from parts that have the same columns, of text or of arrays."""
        columns = [_stacked(same) for same in zip(*(part.columns for part in parts), strict=True)]
        overlong = tuple(line for part in parts for line in part.overlong)
        return replace(parts[0], columns=columns, lines=np.concatenate([p.lines for p in parts]), overlong=overlong)

    def take(self, rows: Ints) -> Self:
        return replace(self, columns=[column.take(rows) for column in self.columns], lines=self.lines[rows])

    @cached_property
    def named(self) -> dict[str, Column]:
        return {column.header: column for column in self.columns}

    @cached_property
    def folded(self) -> dict[str, Column]:
        """The columns by header, without its case, spacing and punctuation."""
        return {fold(column.header): column for column in self.columns}


def _stacked(same: Sequence[Column]) -> Column:
    if any(column.cells.type == arrays.KIND for column in same):
        return Column(same[0].header, pa.concat_arrays([column.arrays for column in same]))
    return Column(same[0].header, pa.concat_arrays([column.cells.cast(pa.large_string()) for column in same]))


def arrow_file(content: bytes) -> pa.BufferReader:
    """A copy that Arrow owns: a thread of its that lets go of Python's bytes during exit aborts the process."""
    buffer = pa.allocate_buffer(len(content))
    with pa.FixedSizeBufferWriter(buffer) as writer:
        writer.write(content)
    return pa.BufferReader(buffer)


def check_width(columns: int) -> None:
    if columns > COLUMN_LIMIT:
        raise LedgerError(f"it has over {COLUMN_LIMIT:,} columns, the limit. Remove those that are not needed.")


def check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise LedgerError("it holds over 2 GB, the limit for one file. Split it into smaller files.")


def check_cells(rows: int, columns: int) -> None:
    """Empty cells take memory too, so a small file that is mostly gaps can be too large to open."""
    if rows * columns > CELL_LIMIT:
        raise LedgerError(
            f"its rows and columns span over {CELL_LIMIT:,} cells, the limit. "
            "Remove stray cells and unused columns, or split it into smaller files."
        )


def cell_text(cell: object) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return "" if math.isnan(cell) else repr(float(cell)).removesuffix(".0")
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    text = cell.isoformat() if isinstance(cell, date | time) else str(cell)
    return "" if cell is None or text in ("NaT", "<NA>", "nan") else text


def _trimmed(cells: pa.Array) -> list[str]:
    try:
        values = cells.to_pylist()
    except (OverflowError, ValueError):  # A time beyond Python's years, to be refused on its own line.
        values = cells.cast(pa.string()).to_pylist()
    return [cell_text(value).strip() for value in values]


def floats(cells: pa.Array) -> Floats:
    numbers = cells.cast(pa.float64())
    return to_numpy(pc.coalesce(numbers, _NAN) if numbers.null_count else numbers)


def _typed_numbers(cells: pa.Array) -> Numbers:
    """Numbers as people type them: padded, with a decimal comma or a percent sign."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(pc.coalesce(cells.cast(pa.large_string()), _NAN_TEXT)))
    percent = to_numpy(pc.ends_with(text, "%"))
    bare = pc.replace_substring(pc.utf8_rtrim(text, "% \u00a0\u202f"), ",", ".")
    otherwise = pc.if_else(pc.is_in(text, texts(NOT_GIVEN)), _NAN_TEXT, _INFINITY_TEXT)
    return Numbers(floats(pc.if_else(pc.match_substring_regex(bare, _NUMBER), bare, otherwise)), percent)
