"""CSV and its relatives. Arrow reads a regular file; the standard library reads a ragged one."""

import csv
import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ledger.errors import InputError, LedgerError, Problem
from ledger.readers import headers
from ledger.readers.table import COLUMN_LIMIT, Column, Table, check_width

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEAD = 1 << 20


class _Header(NamedTuple):
    separator: str
    line: int
    cells: list[str]

    @property
    def note(self) -> str:
        below = f", header on line {self.line}" if self.line > 1 else ""
        return f"text separated by {_SEPARATORS[self.separator]}{below}"


def read(origin: str, text: bytes, mapping: Mapping[str, str]) -> Table:
    """The table in UTF-8 text."""
    header = _find_header(text, mapping)
    check_width(len(header.cells))
    if table := _read_regular(origin, text, header):
        return table
    return Table.of_rows(origin, header.cells, _rows(origin, text, header), header.note)


def _find_header(text: bytes, mapping: Mapping[str, str]) -> _Header:
    best, likeness = None, (0, 0)
    for header in _candidates(text):
        if (found := headers.likeness(header.cells[: COLUMN_LIMIT + 1], mapping)) > likeness:
            best, likeness = header, found
        if likeness[0] >= 3:
            break
    if best is None:
        raise LedgerError("it has no header. Give a row of column names, then a row for each match.")
    return best


def _candidates(text: bytes) -> Iterator[_Header]:
    """Each of the first lines, split in each way."""
    head = list(islice(_lines(text[:_HEAD], "ignore"), headers.HEADER_SEARCH))
    for start in range(len(head)):
        for separator in _SEPARATORS:
            rows = csv.reader(head[start:], delimiter=separator, skipinitialspace=True)
            with suppress(csv.Error):
                cells = headers.trimmed(next(rows))
                yield _Header(separator, start + rows.line_num, cells)


def _read_regular(origin: str, text: bytes, header: _Header) -> Table | None:
    """The table, provided that each line is one row as wide as the header."""
    lines = _count_lines(text)
    if lines * len(header.cells) > 2 * len(text):  # Arrow would fill every blank line with cells.
        return None
    if b'"' in text and (text.count(b'"') % 2 or f'{header.separator} "'.encode() in text):
        return None
    try:
        cells = _arrow_table(text, header)
    except pa.ArrowInvalid:
        return None
    if header.line + len(cells) != lines:
        return None
    columns = [Column(name, c.combine_chunks()) for name, c in zip(header.cells, cells.columns, strict=True)]
    return Table(origin, columns, np.arange(len(cells)) + header.line + 1, (header.note,))


def _arrow_table(text: bytes, header: _Header) -> pa.Table:
    names = [str(position) for position in range(len(header.cells))]
    return pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(column_names=names, skip_rows=header.line),
        pyarrow.csv.ParseOptions(delimiter=header.separator, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )


def _count_lines(text: bytes) -> int:
    ends = text.count(b"\n") + (text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0)
    return ends + (not text.endswith((b"\n", b"\r")))


def _lines(text: bytes, errors: str = "strict") -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", errors, newline="")


def _rows(origin: str, text: bytes, header: _Header) -> Iterator[tuple[int, list[str]]]:
    body = islice(_lines(text), header.line, None)
    rows = csv.reader(body, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for row in rows:
            yield line, row
            line = header.line + rows.line_num + 1
    except csv.Error as error:
        why = f"the row cannot be split into cells ({error}). Close its quotes, or shorten its longest cell."
        raise InputError(origin, [Problem(line, why)]) from None
