"""Spreadsheets. A row's line is its number in the sheet."""

import io
import re
import zlib
from functools import partial, reduce
from typing import IO, Any, TypeAlias
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from ledger.errors import LedgerError
from ledger.readers import headers
from ledger.readers.options import ReadOptions
from ledger.readers.table import Table, cell_text, check_cells, check_size, check_width

_Places: TypeAlias = list[tuple[int, int]]

_CELL = re.compile(rb"""<(?:\w+:)?c\s(?=[^<>]*?\br=["']([A-Z]+)(\d{1,9})["'])([^<>]*)(?<!/)>""")
_BLOCK = 1 << 22
_DAMAGE = (BadZipFile, zlib.error, ParseError, OSError, EOFError, KeyError, ValueError, RuntimeError)


def read(origin: str, content: bytes, options: ReadOptions) -> Table:
    name, rows = _sheet(content, options.sheet)
    head = [headers.trimmed(map(cell_text, row)) for row in rows[: headers.HEADER_SEARCH]]
    if not head:
        raise LedgerError(f"its sheet {name!r} is empty. Choose another with --sheet.")
    top = max(range(len(head)), key=lambda row: headers.likeness(head[row], options.mapping))
    return Table.of_rows(origin, head[top], enumerate(rows[top + 1 :], top + 2), f"workbook, sheet {name}")


def _sheet(content: bytes, wanted: str | None) -> tuple[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        errors = _survey(content) if content.startswith(b"PK") else {}
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            load = partial(book.get_sheet_by_name, load_merged_cells=False)
            filled = [name for name in book.sheet_names if wanted or load(name).height]
            name = _choose(filled or book.sheet_names, wanted)
            return name, _with_errors(load(name).to_python(skip_empty_area=False), errors.get(name, []))
    except (CalamineError, *_DAMAGE) as error:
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


def _with_errors(rows: list[list[Any]], errors: _Places) -> list[list[Any]]:
    """Calamine gives a failed formula as an empty cell, which would pass for no forecast."""
    for row, column in errors:
        if 0 < row <= len(rows) and column <= len(rows[row - 1]):
            rows[row - 1][column - 1] = "#ERROR"
    return rows


def _survey(content: bytes) -> dict[str, _Places]:
    """Checks the limits before a sheet is loaded, and finds each sheet's failed formulas."""
    with ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(part.file_size for part in archive.infolist()))
        errors = {}
        for part in archive.namelist():
            if "worksheets/" in part:
                with archive.open(part) as sheet:
                    errors[part.rpartition("/")[2]] = _survey_sheet(sheet)
        files = _sheet_files(archive) if any(errors.values()) else {}
    return {name: errors.get(file, []) for name, file in files.items()}


def _survey_sheet(sheet: IO[bytes]) -> _Places:
    """A sheet is loaded as a full rectangle, so one far cell in a small file could fill the memory."""
    width, height, tail, errors = 0, 0, b"", []
    while block := sheet.read(_BLOCK):
        if cells := _CELL.findall(tail + block):
            width = max(width, *map(_column_number, {letters for letters, _, _ in cells}))
            height = max(height, max(int(row) for _, row, _ in cells))
            errors += [(int(row), _column_number(letters)) for letters, row, tag in cells if b't="e"' in tag]
        check_width(width)
        check_cells(height, width)
        tail = block[-256:]
    return errors


def _sheet_files(archive: ZipFile) -> dict[str, str]:
    """The name of the file that holds each sheet."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return {s.get("name", ""): files.get(link, "") for s in sheets for key, link in s.items() if key.endswith("}id")}


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters[:4], 0)
