"""Whatever a user hands over, opened: its format is told from its content, never from its name."""

import hashlib
import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import pyarrow as pa

from ledger.errors import InputError, LedgerError
from ledger.readers.formats import delimited, frames, objects, workbook
from ledger.readers.options import ReadOptions
from ledger.readers.table import SIZE_LIMIT, Table, check_size

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "str | os.PathLike[str] | Download | pd.DataFrame | Iterable[Mapping[str, Any]]"

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PACKED = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_JSON = re.compile(rb'\s*(?:(?://|#|```).*+\s*){0,9}(\{\s*["}]|\[\s*[\[\]{])')
_WEB_PAGE = re.compile(rb"\s*<(!doctype|html|\?xml)", re.I)
_JSON_LINES = re.compile(rb'(\xef\xbb\xbf)?\{.*\}\s*\n\{"')
_PIECE = 1 << 23


@dataclass(frozen=True)
class Download:
    """A file's bytes, and what messages call it."""

    origin: str
    content: bytes = field(repr=False)


class Document:
    """A file or a table in memory. Each view of it is made when first asked for."""

    def __init__(self, data: Data, options: ReadOptions) -> None:
        self._data, self._options = data, options
        self._content: bytes | None = None
        self._long: Path | None = None
        """A large file of JSON Lines, which is read a piece at a time."""
        if isinstance(data, Download):
            self.origin, self._content = data.origin, data.content
        elif isinstance(data, str | os.PathLike):
            self.origin = "standard input" if data == "-" else os.fspath(data)
            options.report("Reading", 0, 1)
            with self._refusing():
                if data == "-":
                    self._content = _drain(sys.stdin.buffer)
                else:
                    self._open(Path(data))
        else:
            self.origin = "the table" if frames.is_frame(data) else "the rows"

    def _open(self, path: Path) -> None:
        try:
            check_size(size := path.stat().st_size)
            with io.BufferedReader(io.FileIO(path), 1 << 20) as file:
                if size > _PIECE and _JSON_LINES.match(file.peek()):
                    self._long = path
                else:
                    self._content = file.read() if path.is_file() else _drain(file)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise LedgerError(f"it cannot be opened ({cause}). Check the path of the file.") from None

    def _pieces(self, path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            while piece := file.read(_PIECE) + file.readline():
                self._options.report("Reading", file.tell(), path.stat().st_size)
                yield _as_utf8(piece)

    @cached_property
    def sha256(self) -> str:
        """The digest of a file's bytes, or of a table's headers and cells as JSON text."""
        if self._content is not None:
            return hashlib.sha256(self._content).hexdigest()
        if self._long is not None:
            with self._long.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        cells = [[column.header, *column.text.rows()] for column in self.table.columns]
        return hashlib.sha256(json.dumps(cells).encode()).hexdigest()

    @property
    def json(self) -> Any:
        """The value in a JSON file, a list for JSON Lines, and None for anything else."""
        with self._refusing():
            return self._parsed.value if self._parsed else None

    @cached_property
    def table(self) -> Table:
        with self._refusing():
            if self._content is not None:
                return self._file_table(self._content)
            if self._long is not None:
                return objects.read_lines(self.origin, self._pieces(self._long))
            if frames.is_frame(self._data):
                return frames.read_frame(self.origin, self._data)
            return objects.read_dicts(self.origin, self._data)

    def _file_table(self, content: bytes) -> Table:
        if content.startswith(_WORKBOOKS):
            return workbook.read(self.origin, content, self._options)
        if self._text is None:
            return frames.read_parquet(self.origin, content)
        if self._parsed:
            return objects.read_json(self.origin, self._parsed)
        return delimited.read(self.origin, self._text, self._options.mapping)

    @cached_property
    def _text(self) -> bytes | None:
        if self._content is None or self._content.startswith((*_WORKBOOKS, b"PAR1")):
            return None
        return _as_utf8(self._content)

    @cached_property
    def _parsed(self) -> objects.Json | None:
        return objects.parse(self.origin, self._text) if self._text and _JSON.match(self._text) else None

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        """Gives the file's name to whatever stops it being opened."""
        try:
            yield
        except InputError:
            raise
        except LedgerError as error:
            raise InputError(self.origin, str(error)) from None
        except (UnicodeError, pa.ArrowException) as error:
            raise InputError(self.origin, f"it cannot be read ({error}). Save it again as UTF-8 CSV.") from None


def _drain(stream: BinaryIO) -> bytes:
    blocks, size = [], 0
    while size <= SIZE_LIMIT and (block := stream.read(1 << 20)):
        blocks.append(block)
        size += len(block)
    check_size(size)
    return b"".join(blocks)


def _as_utf8(content: bytes) -> bytes:
    from charset_normalizer import from_bytes

    if content.startswith(_PACKED):
        raise LedgerError("it is compressed. Unpack it first.")
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise LedgerError("it is not text, a workbook or Parquet. Save it as UTF-8 CSV.")
    text = (content if match.encoding == "utf_8" else str(match).encode()).removeprefix(b"\xef\xbb\xbf")
    if _WEB_PAGE.match(text):
        raise LedgerError("it is a web page, not a table. Download the file itself, or save it as CSV.")
    return text
