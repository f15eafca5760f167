"""Spreadsheets. A row's line is its number in the sheet."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial, reduce
from typing import IO

from ledger.errors import LedgerError
from ledger.readers import headers
from ledger.readers.options import ReadOptions
from ledger.readers.table import Table, cell_text, check_size, check_width

_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d{1,9})["'][^>]*(?<!/)>""")
_CELL_BYTES = 32
_BLOCK = 1 << 22


def read(origin: str, content: bytes, options: ReadOptions) -> Table:
    name, rows = _sheet(content, options.sheet)
    head = [headers.trimmed(map(cell_text, row)) for row in rows[: headers.HEADER_SEARCH]]
    if not head:
        raise LedgerError(f"its sheet {name!r} is empty. Choose another with --sheet.")
    top = max(range(len(head)), key=lambda row: headers.likeness(head[row], options.mapping))
    return Table.of_rows(origin, head[top], enumerate(rows[top + 1 :], top + 2), f"workbook, sheet {name}")


def _sheet(content: bytes, wanted: str | None) -> tuple[str, Sequence[Sequence[object]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(b"PK"):
            _check_unpacked(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            load = partial(book.get_sheet_by_name, load_merged_cells=False)
            filled = [name for name in book.sheet_names if wanted or load(name).height]
            name = _choose(filled or book.sheet_names, wanted)
            return name, load(name).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise LedgerError(
            f"it cannot be opened as a workbook ({error}). Unpack it, or save it again as xlsx or CSV."
        ) from None


def _choose(names: list[str], wanted: str | None) -> str:
    if wanted is None and len(names) == 1:
        return names[0]
    for name in names:
        if wanted is not None and name.strip().casefold() == wanted.strip().casefold():
            return name
    fault = "it has several sheets" if wanted is None else f"it has no sheet {wanted!r}"
    raise LedgerError(f"{fault}. Choose one with --sheet: {', '.join(map(repr, names))}.")


def _check_unpacked(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(part.file_size for part in archive.infolist()))
        for part in archive.namelist():
            if "worksheets/" in part:
                with archive.open(part) as sheet:
                    _check_extent(sheet)


def _check_extent(sheet: IO[bytes]) -> None:
    """A sheet is loaded as a full rectangle, so one far cell in a small file can fill the memory."""
    width, height, tail = 0, 0, b""
    while block := sheet.read(_BLOCK):
        if cells := _CELL.findall(tail + block):
            width = max(width, *map(_column_number, {letters for letters, _ in cells}))
            height = max(height, max(int(row) for _, row in cells))
        check_width(width)
        check_size(width * height * _CELL_BYTES)
        tail = block[-256:]


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters[:4], 0)
