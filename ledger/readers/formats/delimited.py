"""CSV and its relatives. Arrow reads regular rows; the standard library reads the stretches that are ragged."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ledger.errors import InputError, LedgerError, Problem
from ledger.readers import headers
from ledger.readers.table import COLUMN_LIMIT, Column, Table, arrow_file, check_width

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEAD = 1 << 20
_BLOCK = 1 << 18
_CELL_LINES = 100
_LINE_END = re.compile(rb"\r\n?|\n")


class _Header(NamedTuple):
    separator: str
    line: int
    cells: list[str]

    @property
    def note(self) -> str:
        below = f", header on line {self.line}" if self.line > 1 else ""
        return f"text separated by {_SEPARATORS[self.separator]}{below}"


class _Stretch(NamedTuple):
    """Some `lines` of a file, with so many `before` them. The first `skip` are not rows."""

    text: bytes
    skip: int
    before: int
    lines: int

    @property
    def first(self) -> int:
        return self.before + self.skip + 1


def read(origin: str, text: bytes, mapping: Mapping[str, str]) -> Table:
    """The table in UTF-8 text."""
    header = _find_header(text, mapping)
    check_width(len(header.cells))
    body = _Stretch(text, skip=header.line, before=0, lines=_count_lines(text))
    if body.lines * len(header.cells) > 2 * len(text):  # Mostly gaps, which Arrow would fill with cells.
        return _read_ragged(origin, body, header)
    return _read_regular(origin, body, header) or _read_in_blocks(origin, body, header)


def _read_in_blocks(origin: str, body: _Stretch, header: _Header) -> Table:
    """Keeps the cost of a ragged row to its own block."""
    pa.default_memory_pool().release_unused()
    try:
        parts = [_read_regular(origin, b, header) or _read_ragged(origin, b, header) for b in _blocks(body)]
    except InputError:  # A stray quote can put a block's end inside a cell.
        return _read_ragged(origin, body, header)
    return Table.stacked(parts)


def _blocks(body: _Stretch) -> Iterator[_Stretch]:
    start, before = 0, 0
    while start < len(body.text):
        end = _block_end(body.text, start)
        text = body.text[start:end]
        yield (block := _Stretch(text, 0 if start else body.skip, before, _count_lines(text)))
        start, before = end, before + block.lines


def _block_end(text: bytes, start: int) -> int:
    """A line's end, outside quotes if one is near. The first block is long enough to hold the header."""
    quotes, counted = 0, start
    for found in islice(_LINE_END.finditer(text, start + (_BLOCK if start else _HEAD)), _CELL_LINES):
        quotes += text.count(b'"', counted, found.end())
        counted = found.end()
        if quotes % 2 == 0:
            break
    return counted if counted > start else len(text)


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


def _read_regular(origin: str, stretch: _Stretch, header: _Header) -> Table | None:
    """The table, provided that each line is one row as wide as the header."""
    text = stretch.text
    if b'"' in text and (text.count(b'"') % 2 or f'{header.separator} "'.encode() in text):
        return None
    try:
        cells = _arrow_table(stretch, header)
    except pa.ArrowInvalid:
        return None
    if stretch.skip + len(cells) != stretch.lines:
        return None
    columns = [Column(name, c.combine_chunks()) for name, c in zip(header.cells, cells.columns, strict=True)]
    return Table(origin, columns, np.arange(len(cells)) + stretch.first, (header.note,))


def _read_ragged(origin: str, stretch: _Stretch, header: _Header) -> Table:
    return Table.of_rows(origin, header.cells, _rows(origin, stretch, header), header.note)


def _arrow_table(stretch: _Stretch, header: _Header) -> pa.Table:
    names = [str(position) for position in range(len(header.cells))]
    return pyarrow.csv.read_csv(
        arrow_file(stretch.text),
        pyarrow.csv.ReadOptions(column_names=names, skip_rows=stretch.skip),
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


def _rows(origin: str, stretch: _Stretch, header: _Header) -> Iterator[tuple[int, list[str]]]:
    body = islice(_lines(stretch.text), stretch.skip, None)
    rows = csv.reader(body, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = stretch.first
    try:
        for row in rows:
            yield line, row
            line = stretch.first + rows.line_num
    except csv.Error as error:
        why = f"the row cannot be split into cells ({error}). Close its quotes, or shorten its longest cell."
        raise InputError(origin, [Problem(line, why)]) from None
