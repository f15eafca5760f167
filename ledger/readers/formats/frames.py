"""Tables whose columns have types: pandas, Polars and Arrow tables, and Parquet files."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledger.errors import LedgerError
from ledger.readers import arrays, headers
from ledger.readers.table import Column, Table, arrow_file, check_size, check_width

_CELL_BYTES = 8
_TEXT = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())


def is_frame(data: object) -> bool:
    return hasattr(data, "iloc") or hasattr(data, "__arrow_c_stream__")


def read_frame(origin: str, frame: Any) -> Table:
    if getattr(frame, "ndim", 2) != 2:
        raise LedgerError("it is a single row or column. Give a DataFrame, or a list of dicts.")
    if not hasattr(frame, "iloc"):
        return _of_arrow(origin, pa.table(frame), "a table")
    check_width(frame.shape[1])
    columns = [column for name, cells in _series(frame) for column in _of_series(name, cells)]
    return _table(origin, columns, len(frame), "a DataFrame")


def read_parquet(origin: str, content: bytes) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(arrow_file(content))
        about = file.metadata
        check_width(about.num_columns)
        check_size(about.num_rows * about.num_columns * _CELL_BYTES)
        check_size(sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))
        text = [field.name for field in file.schema_arrow if field.type in _TEXT]
        table = ParquetFile(arrow_file(content), read_dictionary=text).read()
        table.validate(full=True)
        return _of_arrow(origin, table, "Parquet")
    except (OSError, pa.ArrowException) as error:
        raise LedgerError(f"it is a damaged Parquet file ({error}). Write it again.") from None


def _table(origin: str, columns: list[Column], rows: int, kind: str) -> Table:
    return Table(origin, columns, np.arange(1, rows + 1), (f"{kind}, with rows counted from 1",))


def _of_arrow(origin: str, table: pa.Table, kind: str) -> Table:
    check_width(table.num_columns)
    named = zip(headers.trimmed(table.column_names), table.columns, strict=True)
    return _table(origin, [column for pair in named for column in _flat(*pair)], len(table), kind)


def _series(frame: Any) -> Iterator[tuple[str, Any]]:
    """The columns, after any levels of the index that say something that they do not."""
    names = headers.trimmed(".".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns)
    meanings = set(map(headers.meaning, names))
    for level, name in enumerate(frame.index.names):
        cells = frame.index.get_level_values(level)
        if name is None and cells.dtype.kind == "M" and not meanings & {"kickoff", "date"}:
            yield "date", cells
        elif name is not None and str(name) not in names:
            yield str(name), cells
    yield from zip(names, (cells for _, cells in frame.items()), strict=True)


def _of_series(name: str, cells: Any) -> list[Column]:
    if cells.dtype == "category" and cells.dtype.categories.dtype.kind == "M":  # Arrow 18 would drop their zone.
        cells = cells.astype(cells.dtype.categories.dtype)
    # Arrow would give one zone, or one type, to a column of Python times that has several.
    if cells.dtype == object and any(hasattr(cell, "isoformat") for cell in cells.dropna()[:1]):
        return [Column.of(name, cells)]
    if cells.dtype == object and arrays.has_arrays(cells):
        return [Column(name, arrays.packed(cells.where(cells.notna(), None)))]
    try:
        return list(_flat(name, pa.array(cells, from_pandas=True)))
    except (pa.ArrowException, OverflowError, TypeError):
        return [Column.of(name, cells)]


def _flat(name: str, cells: pa.Array | pa.ChunkedArray) -> Iterator[Column]:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    kind = cells.type
    if pa.types.is_struct(kind):
        for field, inner in zip(kind, cells.flatten(), strict=True):
            yield from _flat(f"{name}.{field.name}", inner)
    elif pa.types.is_dictionary(kind):
        yield from _flat(name, _expanded(cells))
    elif pa.types.is_float32(kind) or pa.types.is_string_view(kind) or pa.types.is_null(kind):
        yield Column(name, cells.cast(pa.large_string()))  # As text, a 32-bit 0.3 stays 0.3.
    elif (tables := arrays.as_kind(cells)) is not None:
        yield Column(name, tables)
    elif pa.types.is_nested(kind) or pa.types.is_float16(kind) or isinstance(kind, pa.BaseExtensionType):
        yield Column.of(name, cells.to_pylist())
    else:
        yield Column(name, cells)


def _expanded(cells: pa.DictionaryArray) -> pa.Array:
    values = cells.dictionary
    if values.type in _TEXT:
        values = values.cast(pa.large_binary() if "binary" in str(values.type) else pa.large_string())
        check_size(pc.sum(pc.binary_length(values).take(cells.indices)).as_py() or 0)
    return values.take(cells.indices)
